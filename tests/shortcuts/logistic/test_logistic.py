from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.engine import Engine
from foldwise.plan import Partition
from foldwise.shortcuts.logistic import batch, lbfgs, loss, settings, shortcut
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request, sklearn_class

GRID = {"model__C": [0.01, 1]}


def table(classes=2, rows=120, columns=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    return X, (X @ rng.normal(size=(columns, classes)) / 2 + rng.gumbel(size=(rows, classes))).argmax(axis=1)


def scaled(scaler=None, **params):
    return Pipeline([("scale", scaler or StandardScaler()), ("model", LogisticRegression(**params))])


def served(request):
    return assert_like_refit(request).served["logistic"]


@given(
    seed=st.integers(0, 10_000),
    classes=st.sampled_from([2, 3, 4]),
    scaler=st.sampled_from(
        ["passthrough", StandardScaler(), StandardScaler(with_std=False), StandardScaler(with_mean=False)]
    ),
    class_weight=st.sampled_from([None, "balanced", {"a": 3, "b": 0.5}]),
    intercept=st.booleans(),
    weighted=st.booleans(),
    training=st.sampled_from(["none", "sample", "all"]),
)
def test_it_gives_the_numbers_of_refitting(
    seed, classes, scaler, class_weight, intercept, weighted, training
):
    X, y = table(classes, rows=200, seed=seed)
    weight = np.random.default_rng(seed).integers(0, 4, len(y)) / 2 if weighted else None
    model = scaled(scaler, class_weight=class_weight, fit_intercept=intercept)
    labels = np.array(list("abcd"))[y]
    request = make_request(model, X + 0.5, labels, grid=GRID, cv=3, training=training, weight=weight)
    assert_exact(request, "logistic")


@pytest.mark.parametrize(
    "container",
    [
        np.asfortranarray,
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: (X * 2).astype(int),
        pd.DataFrame,
        pl.DataFrame,
        lambda X: pa.table(dict(zip("abcd", X.T, strict=True))),
        lambda X: sparse.csr_matrix(X * (X > 0)),
        lambda X: sparse.coo_array(X > 0.3),
    ],
)
@pytest.mark.parametrize("classes", [2, 3])
def test_any_kind_of_table(container, classes):
    X, y = table(classes)
    X = container(X)
    model = scaled(StandardScaler(with_mean=not sparse.issparse(X), copy=False))
    before = repr(X.toarray() if sparse.issparse(X) else X)
    assert_exact(make_request(model, X, y, grid=GRID, cv=3), "logistic")
    assert repr(X.toarray() if sparse.issparse(X) else X) == before


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
def test_float32_is_refitted_to_the_bit_behind_one_scaler_a_fold(container):
    X, y = table()
    request = make_request(scaled(), container(X.astype(np.float32)), y, grid=GRID, cv=3)
    found = assert_exact(request, "prefixes", tolerance=0)
    assert any("float32" in reason for reason in found.declined)


def test_tolerances_and_no_penalty_are_followed():
    grid = {"C": [0.1, np.inf], "tol": [1e-2, 1e-6]}
    assert_exact(make_request(LogisticRegression(), *table(3), grid=grid, cv=2), "logistic")


@pytest.mark.parametrize(
    "cv",
    [
        [(np.random.default_rng(i).integers(0, 100, 300), np.arange(90, 120)[::-1]) for i in range(3)],
        [(np.arange(end), np.arange(end, end + 20)) for end in (40, 60, 80)],
        [(np.arange(start, start + 25), np.arange(start + 25, start + 30)) for start in (0, 30, 60)],
        [(np.arange(60), np.arange(60, 90)), (np.arange(60), np.arange(90, 120))],
        Partition(np.where(np.arange(120) < 25, np.arange(120), -1), 25),
    ],
    ids=["repeated and overlapping", "expanding", "sliding", "equal training rows", "leave one out"],
)
def test_any_splits(cv):
    assert_exact(make_request(scaled(), *table(), grid=GRID, cv=cv), "logistic")


def test_many_tiles_and_blocks_agree(monkeypatch):
    monkeypatch.setattr(shortcut, "_PLENTY", 3)
    monkeypatch.setattr(shortcut, "_WORTH_A_CORE", 1)
    monkeypatch.setattr(loss, "_SCORES", 1)
    X, y = table(rows=700)
    request = make_request(scaled(class_weight="balanced"), X, y, grid={"model__C": [0.1, 1, 2, 3]}, cv=3)
    assert len(shortcut.Logistic().tiles(request)) == 6
    assert_exact(request, "logistic")


@pytest.mark.parametrize("classes", [2, 3])
def test_permuted_targets(classes):
    request = make_request(scaled(class_weight="balanced"), *table(classes), cv=3)
    orders = [partial(np.copy, np.random.default_rng(seed).permutation(120)) for seed in range(3)]
    (plain,) = request.candidates
    assert_exact(
        replace(request, candidates=(plain, *(plain.vary({}, order) for order in orders))), "logistic"
    )


def test_a_folds_own_targets_do_not_reach_its_predictions():
    X, y = table(columns=30)
    request = make_request(scaled(), X, y, grid=GRID, training="none", outputs=("decision_function",))
    changed = y.copy()
    changed[request.scored[0]] ^= 1
    before, after = (
        assert_exact(replace(request, data=make_request(scaled(), X, labels).data), "logistic").values[
            "decision_function"
        ][:, : len(request.scored[0])]
        for labels in (y, changed)
    )
    np.testing.assert_allclose(before, after, rtol=0, atol=1e-11)


def test_the_oracle_tells_the_optimum_from_the_solvers_own_answer(monkeypatch):
    solve = batch.minimise
    monkeypatch.setattr(batch, "minimise", lambda loss, width, tol, most: solve(loss, width, tol / 100, most))
    with pytest.raises(AssertionError, match="Not equal"):
        assert_like_refit(make_request(scaled(), *table()))


def test_a_huge_mean_costs_no_more_digits_than_in_scikit_learn():
    X, y = table()
    assert_exact(make_request(scaled(), X + 1e9, y, outputs=("predict_proba",)), "logistic", tolerance=1e-6)


@pytest.mark.parametrize("centred", [True, False])
def test_columns_that_are_constant_in_a_training_set(centred):
    X, y = table()
    X[:, 0], X[:, 1], X[:, 2] = 0.1, 0, 0.7
    X[5, 1:3] = 3
    assert_exact(make_request(scaled(StandardScaler(with_mean=centred)), X, y), "logistic")


def test_an_outlier_or_a_barely_varying_column_is_left_to_the_real_scaler():
    X, y = table()
    X[0, 0] = 1e12
    assert served(make_request(scaled(), X, y)) == 4
    X[:, 0] = 1 + 1e-15 * X[:, 1]
    assert served(make_request(scaled(), X, y)) == 0


def test_a_fold_without_a_class_is_refitted():
    X, y = table()
    y[0] = 2
    assert served(make_request(scaled(), X, y)) == 4


def test_rows_on_the_boundary_are_refitted():
    X, y = table()
    X[0] = 0
    assert served(make_request(LogisticRegression(fit_intercept=False), X, y, training="none")) == 4


def test_unscaled_features_are_refitted():
    X, y = table()
    found = assert_like_refit(make_request(LogisticRegression(max_iter=1000), X * [1, 1, 1, 100], y))
    assert found.served["refit"] == 5
    assert any("far from scaled" in reason for reason in found.declined)


def test_a_fit_that_runs_out_of_iterations_warns_as_in_scikit_learn():
    X, y = table()
    cv = [(np.arange(100), np.arange(100, 120))]
    needed = int(scaled().fit(X[:100], y[:100])[-1].n_iter_[0])
    request = make_request(scaled(), X, y, cv=cv, grid={"model__max_iter": [0, needed, 100]})
    with pytest.warns(ConvergenceWarning, match="failed to converge"):
        assert served(request) == 1


def test_a_long_path_is_served_only_while_rounding_does_not_steer_it(monkeypatch):
    X, y = load_breast_cancer(return_X_y=True)
    grid, cv = {"model__C": [100, 1e4]}, [(np.arange(569), np.arange(569))]
    request = make_request(scaled(max_iter=1000), X, y, grid=grid, cv=cv, training="none")
    assert scaled(C=100).fit(X, y)[-1].n_iter_[0] > lbfgs._TRUSTED
    assert served(request) == 1
    monkeypatch.setattr(lbfgs, "_TRUSTED", 1000)
    with pytest.raises(AssertionError, match="Not equal"):
        assert_like_refit(request, tolerance=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_too_large_for_their_exponentials(classes):
    X, y = table(classes)
    X[:2] = [[3000], [-3000]]
    cv = [(np.arange(2, 120), np.arange(4)), (np.arange(2, 100), np.arange(4))]
    request = make_request(LogisticRegression(), X, y, grid={"C": [0.1, 1]}, cv=cv)
    assert_exact(request, "logistic")
    found = np.array([[[2000.0, -2000]], [[-2000, 2000]], [[0, 0]]]).transpose(1, 0, 2)[:, : 2 * classes - 3]
    measure = loss._binomial if classes == 2 else loss._multinomial
    value = measure(found.copy(), np.zeros((1, 2), np.uint8), np.ones((1, 2)))
    np.testing.assert_allclose(value, 2000 if classes == 2 else 4000)


def test_slow_fits_are_tried_in_lockstep_once(monkeypatch):
    tried, solve = [], batch.minimise
    monkeypatch.setattr(batch, "minimise", lambda *given: (tried.append(1), solve(*given))[1])
    monkeypatch.setattr(batch, "_MOST_STEPS", 2)
    assert served(make_request(scaled(), *table(), grid=GRID)) == 0
    assert len(tried) == 1


@pytest.mark.parametrize(
    "params",
    [
        {"C": 0},
        {"C": "1"},
        {"tol": -1},
        {"max_iter": 1.5},
        {"dual": True},
        {"l1_ratio": 1},
        {"random_state": -1},
        {"intercept_scaling": 0},
        {"class_weight": {7: 1}},
        {"class_weight": "equal"},
    ],
    ids=str,
)
def test_bad_parameters_fail_as_in_scikit_learn(params):
    assert len(assert_like_refit(make_request(scaled(**params), *table(), cv=3)).failures) == 3


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X, y: (np.where(X > 2, np.nan, X), y),
        lambda X, y: (np.where(X > 2, np.inf, X), y),
        lambda X, y: (X, y + 0.5),
        lambda X, y: (X, y.astype(object)),
        lambda X, y: (X, y * 0),
        lambda X, y: (sparse.csr_array(X), y),
        lambda X, y: (pd.DataFrame(X, columns=[0, "b", "c", "d"]), y),
    ],
)
def test_bad_data_fails_as_in_scikit_learn(spoil):
    assert len(assert_like_refit(make_request(scaled(), *spoil(*table()), grid=GRID, cv=3)).failures) == 6


def test_a_missing_value_in_a_scored_row_fails_and_in_an_unused_row_does_not():
    X, y = table()
    X[119, 0] = np.nan
    for end, failures in ((119, 0), (120, 2)):
        request = make_request(scaled(), X, y, grid=GRID, cv=[(np.arange(90), np.arange(90, end))])
        found = assert_like_refit(request)
        assert (len(found.failures), found.served["logistic"]) == (failures, 2 - failures)


@pytest.mark.parametrize("params", [{"penalty": "l2"}, {"n_jobs": 1}, {"l1_ratio": None}], ids=str)
def test_deprecated_settings_warn_as_in_scikit_learn(params):
    with pytest.warns(FutureWarning):
        assert Engine(1).run(make_request(scaled(**params), *table(), cv=3)).served["logistic"] == 0


def test_subclasses_and_other_solvers_are_declined():
    own = [type(kind.__name__, (kind,), {}) for kind in (LogisticRegression, StandardScaler)]
    for model in (own[0](), scaled(own[1]()), scaled(solver="newton-cholesky")):
        assert served(make_request(model, *table(), cv=3)) == 0


def test_an_unknown_parameter_is_declined(monkeypatch):
    monkeypatch.delitem(settings.RULES["sklearn.LogisticRegression"], "dual")
    assert served(make_request(scaled(), *table(), cv=3)) == 0


def test_every_parameter_is_known():
    for kind, rules in settings.RULES.items():
        assert sklearn_class(kind)().get_params().keys() == rules.keys()
