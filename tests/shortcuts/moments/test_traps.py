"""What breaks exactness, and what must be left to the real model."""

import warnings
from inspect import signature

import numpy as np
import pytest
from scipy import sparse
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from foldwise.engine import Engine
from foldwise.plan import Partition
from foldwise.shortcuts import Refit
from foldwise.shortcuts.moments.models import MODELS as CLAIMED
from foldwise.shortcuts.moments.table.recipe import STEPS
from tests.shortcuts.moments.cases import MODELS, SHORTCUTS, numbers, one_out, target
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request, sklearn_class

OURS = (*SHORTCUTS, Refit())
THIRDS = Partition(np.arange(90) // 30, 3)
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=list(MODELS))
pytestmark = pytest.mark.filterwarnings("ignore")


def request_for(model, X, y=None, *, scale=True, **options):
    y = target(model, numbers(len(X))) if y is None else y
    model = make_pipeline(StandardScaler(), model) if scale else model
    return make_request(model, X, y, **{"cv": THIRDS, "training": "none", **options})


def served(request):
    return assert_like_refit(request, shortcuts=OURS).served["moments"]


@every_model
def test_a_column_mean_of_a_billion(model):
    X = numbers() + np.array([1e9, 0, 0, -1e9, 0])
    assert served(request_for(model, X)) == 3
    assert served(request_for(model, X, scale=False)) == 0  # the real model loses digits here


@pytest.mark.parametrize(
    ("X", "model", "reason"),
    [
        (numbers() + 1e9, Ridge(), "moments: a column lies so far from 0 that the real model loses digits"),
        (
            numbers(30, 80),
            Ridge(1e-14),
            "wide ridge: alpha is too small for the precision of so many columns",
        ),
    ],
    ids=["far", "wide"],
)
def test_lost_digits_are_declined_before_the_products_are_taken(X, model, reason):
    assert reason in assert_like_refit(request_for(model, X, scale=False, cv=2), shortcuts=OURS).declined


def test_an_outlier_in_the_first_row():
    X = numbers()
    X[0] = [1e12, 0, 0, 0, 0]
    request = request_for(
        Ridge(), X, cv=[(np.arange(1, 60), np.arange(60, 90)), (np.arange(60), np.array([70, 71]))]
    )
    assert served(request) == 2


def test_training_rows_far_from_most_others():
    X = numbers()
    X[12:, 0] += 1e13
    served(request_for(Ridge(), X, cv=[(np.arange(9), np.arange(9, 12))]))


@pytest.mark.parametrize(("condition", "cells"), [(1e2, 3), (1e5, 0), (1e6, 0), (np.inf, 3)])
def test_near_collinear_least_squares(condition, cells):
    X = numbers()
    X[:, 4] = X[:, 0] + X[:, 4] / condition
    assert served(request_for(LinearRegression(), X)) == cells


def test_lasso_on_a_target_that_follows_the_gap_between_near_copies():
    X = numbers(columns=8)
    y = target(Lasso(), X) + X[:, 1]
    X[:, 1], X[:, 2] = X[:, 0] + X[:, 1] / 1e8, X[:, 0] - X[:, 2] / 1e8
    assert_exact(make_request(Lasso(0.01), X, y, cv=3), "moments", tolerance=1e-12)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(), LDA(), PLSRegression(5)], ids=str)
def test_columns_in_very_different_units(model):
    grid = {"alpha": np.logspace(-6, 2, 5)} if isinstance(model, Ridge) else None
    X = numbers(columns=10) * np.logspace(-2, 2, 10)
    assert served(request_for(model, X, scale=False, grid=grid)) >= 3


def test_least_squares_drops_a_column_that_is_too_small():
    assert served(request_for(LinearRegression(), numbers() * [1, 1, 1e-9, 1, 1], scale=False)) == 3


@every_model
@pytest.mark.parametrize("value", [0, 0.1])
def test_a_column_that_is_constant_in_one_training_set(model, value):
    X = numbers()
    X[:60, 2] = value
    fragile = isinstance(model, GaussianNB) or (value and isinstance(model, LDA | PLSRegression))
    assert served(request_for(model, X)) == (2 if fragile else 3)


def test_the_scalers_own_rule_for_nearly_constant_columns():
    X = numbers()
    X[:, 2] = 1 + np.finfo(float).eps * (np.arange(90) % 2)
    assert served(request_for(Ridge(), X)) == 3


@pytest.mark.parametrize("name", ["ridge", "least squares", "lasso", "pls"])
@pytest.mark.parametrize("cv", [THIRDS, one_out(90)], ids=["folds", "leave-one-out"])
def test_a_folds_targets_never_touch_its_predictions(name, cv):
    X, rows = numbers(), cv.validation(1)
    y = target(MODELS[name], X)
    spoilt = np.where(np.isin(np.arange(90), rows), 1e12, y)
    before, after = (Engine(1, OURS).run(request_for(MODELS[name], X, each, cv=cv)) for each in (y, spoilt))
    assert after.served["moments"] == len(cv)
    np.testing.assert_allclose(
        after.values["predict"][0, rows], before.values["predict"][0, rows], rtol=1e-13
    )


@every_model
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_values_that_the_model_refuses(model, value):
    X = numbers()
    X[70, 1] = value
    request = request_for(model, X, cv=[(np.arange(60), np.array([70])), (np.arange(59), np.array([71]))])
    fast = assert_like_refit(request, shortcuts=OURS)
    assert (len(fast.failures), fast.served["moments"]) == (1, 1)
    assert len(assert_like_refit(request_for(model, X), shortcuts=OURS).failures) == 3


def test_a_column_with_nothing_to_impute_from():
    X = numbers()
    X[:60, 1] = np.nan
    assert served(request_for(make_pipeline(SimpleImputer(), Ridge()), X, scale=False)) == 2


@pytest.mark.parametrize("model", [LDA(), GaussianNB()], ids=str)
def test_a_class_that_a_fold_lacks(model):
    assert served(request_for(model, numbers(), np.where(np.arange(90) < 9, 2, np.arange(90) % 2))) == 2


@pytest.mark.parametrize("model", [LDA(), GaussianNB()], ids=str)
def test_a_tie_between_classes(model):
    X, y = np.array([[0.1], [0.3], [0.5], [0.7], [0.4]]), [0, 0, 1, 1, 0]
    assert served(request_for(model, X, y, cv=[(np.arange(4), np.array([4]))])) == 0


def test_pls_with_more_components_than_the_rank():
    X = numbers()
    X[:, 2] = 7
    request = request_for(PLSRegression(scale=False), X, scale=False, grid={"n_components": [4, 5]})
    assert served(request) == 3


def test_lda_fails_as_it_would_with_no_variance_at_all():
    assert len(assert_like_refit(request_for(LDA(), np.zeros((90, 2))), shortcuts=OURS).failures) == 3


def test_a_constant_target_is_left_to_warn():
    assert served(request_for(PLSRegression(), numbers(), np.full(90, 0.1))) == 0


def test_lasso_warns_as_it_would_when_it_does_not_converge():
    request, said = request_for(Lasso(1e-3, max_iter=2), numbers()), []
    assert_exact(request, "moments")
    for shortcuts in (SHORTCUTS, (Refit(),)):
        with warnings.catch_warnings(record=True, action="always") as caught:
            Engine(1, shortcuts).run(request)
        said.append([str(each.message) for each in caught if each.category is ConvergenceWarning])
    assert said[0] == said[1] != []


class Doubled(Ridge):
    def predict(self, X):
        return 2 * super().predict(X)


class Idle(StandardScaler):
    def transform(self, X):
        return X


@pytest.mark.parametrize(
    "model",
    [
        Doubled(),
        make_pipeline(Idle(), Ridge()),
        make_pipeline(MinMaxScaler(clip=True), Ridge()),
        make_pipeline(MinMaxScaler((1, 0)), Ridge()),
        Ridge(-1),
        Ridge("1"),
        Ridge(positive=True),
        Ridge(solver="lsqr"),
        Lasso(0),
        Lasso(selection="random", random_state=0),
        PLSRegression(6),
        PLSRegression(2.0),
        LDA(n_components=3),
        LDA(shrinkage=0.5),
        LDA(solver="lsqr", shrinkage="auto"),
        LDA(priors=[0.5, 0.5]),
        GaussianNB(priors=[0.5, 0.5, 0.5]),
    ],
    ids=str,
)
def test_models_that_are_left_alone(model):
    assert served(request_for(model, numbers(), scale=False)) == 0


@pytest.mark.parametrize(("model", "weight"), [(LDA(), 1), (LinearRegression(), -1), (Ridge(), 0)], ids=str)
def test_weights_that_the_model_refuses(model, weight):
    assert served(request_for(model, numbers(), weight=np.full(90, weight))) == 0


def test_sparse_features_are_declined():
    request = make_request(Ridge(), sparse.csr_array(numbers()), target(Ridge(), numbers()), cv=2)
    assert assert_like_refit(request, shortcuts=OURS).declined == {
        "moments: the features are not a dense table"
    }


def test_an_unknown_parameter_is_declined(monkeypatch):
    monkeypatch.delitem(CLAIMED["sklearn.Ridge"].kinds["sklearn.Ridge"], "tol")
    (reason,) = assert_like_refit(request_for(Ridge(), numbers()), shortcuts=OURS).declined
    assert "Ridge has parameters that it does not know" in reason


@pytest.mark.parametrize("kind", [*CLAIMED, *STEPS])
def test_every_parameter_of_scikit_learn_is_known(kind):
    rules = STEPS.get(kind) or CLAIMED[kind].kinds[kind]
    assert set(rules) == set(signature(sklearn_class(kind)).parameters)
