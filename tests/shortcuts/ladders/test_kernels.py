import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.svm import SVC, SVR

from foldwise.engine import Engine
from tests.shortcuts.ladders.tables import assert_declined, table
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

# A kernel's last digit can send the solver another way, to within `tol`. Held tight, it hides no fault.
TIGHT = {"tol": 1e-6}
KERNELS = [{}, {"gamma": "auto"}, {"gamma": 0.7}, {"kernel": "linear"}, {"kernel": "poly", "coef0": 1}]


def costs(model, X, y, cv=2, **roles):
    return make_request(model, X, y, grid={"C": [0.1, 1, 3]}, cv=cv, **roles)


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@pytest.mark.parametrize(("kind", "classes"), [(SVC, 2), (SVC, 3), (SVR, None)])
def test_kernels(kind, classes, kernel):
    assert_exact(costs(kind(**kernel, **TIGHT), *table(classes)), "shared kernel", tolerance=1e-5)


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@pytest.mark.parametrize("container", [pd.DataFrame, sparse.csr_matrix, sparse.csr_array])
def test_containers(container, kernel):
    X, y = table(2)
    assert_exact(costs(SVC(**kernel, **TIGHT), container(X * (X > 0)), y), "shared kernel", tolerance=1e-5)


def test_the_default_tolerance():
    assert_exact(costs(SVC(), *table(2, rows=400)), "shared kernel", tolerance=1e-3)


def test_class_weights_and_epsilon_share_a_kernel():
    grid = {"class_weight": [None, "balanced", {0: 3}]}
    assert_exact(
        make_request(SVC(break_ties=True, **TIGHT), *table(3), grid=grid), "shared kernel", tolerance=1e-5
    )
    assert_exact(
        make_request(SVR(**TIGHT), *table(), grid={"epsilon": [0.1, 1]}), "shared kernel", tolerance=1e-5
    )


def test_threads_share_a_kernel():
    request = costs(SVR(), *table(), cv=[(np.arange(60), np.arange(60, 90))])
    alone, together = (Engine(cores).run(request).values["predict"] for cores in (1, 2))
    assert np.array_equal(alone, together)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"kernel": "sigmoid"}, "not rbf, poly or linear"),
        ({"max_iter": 5}, "may stop short"),
        ({"kernel": "poly", "coef0": -1}, "may stop short"),
        ({"probability": True, "random_state": 0}, "probability is set"),
        ({"gamma": "wide"}, "gamma"),
    ],
)
def test_declined_settings(settings, reason):
    assert_declined(costs(SVC(**settings), *table(2)), reason)


def test_declined_tables():
    X, y = table(2)
    assert_declined(costs(SVC(), X + 1e6, y), "too far from the origin")
    assert_declined(costs(SVC(), X, y, weight=np.arange(90.0) % 3), "weight of 0")
    with sklearn.config_context(working_memory=0.01):
        assert_declined(costs(SVC(), X, y), "working_memory")
    X[0, 0] = np.nan
    assert assert_declined(costs(SVC(), X, y), "NaN").failures


def test_a_large_kernel_is_built_only_for_many_support_vectors():
    X, y = table(2, rows=1_200)
    cv = [(np.arange(1_100), np.arange(1_100, 1_200))]
    assert_exact(costs(SVC(**TIGHT), X, y, cv), "shared kernel", tolerance=1e-5)
    assert_declined(costs(SVC(), X + 30 * y[:, None], y, cv), "too few support vectors")


def test_a_bad_cost_gets_the_models_own_error():
    found = assert_like_refit(make_request(SVC(), *table(2), grid={"C": [1, -1]}, cv=2))
    assert set(found.failures) == {(1, 0), (1, 1)}
