import pickle
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.random_projection import GaussianRandomProjection
from sklearn.tree import DecisionTreeRegressor

from foldwise import threads
from foldwise.data import Groups
from foldwise.engine import Engine
from foldwise.shortcuts import SHORTCUTS
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

DEPTHS = {"model__max_depth": [2, 4]}


class Counted(BaseEstimator):
    """Has no fit_transform, and works in place."""

    fits: ClassVar[Counter] = Counter()

    def __init__(self, name="first", power=1):
        self.name, self.power = name, power

    def fit(self, X, y):
        self.fits[self.name] += 1
        return self

    def transform(self, X):
        X **= self.power
        return X


class Spy(RegressorMixin, BaseEstimator):
    """Predicts a digest of what it was given, and then spoils it."""

    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y):
        self.seen_ = self.digest(X)
        if isinstance(X, np.ndarray) and X.flags.writeable:
            X[:] = 0
        return self

    def predict(self, X):
        return np.full(X.shape[0], hash((self.seen_, self.digest(X))) % 1000.0)

    def digest(self, X):
        return repr((type(X), getattr(X, "dtypes", None), getattr(X, "strides", None), X))


def table(rows=90):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 5))
    return X, X @ rng.normal(size=5) + rng.normal(size=rows)


def piped(*steps, model=None, **params):
    last = DecisionTreeRegressor(random_state=0) if model is None else model
    return Pipeline([*zip("abc", steps, strict=False), ("model", last)], **params)


def count_fits(request):
    Counted.fits.clear()
    Engine(1).run(request)
    fits = dict(Counted.fits)
    assert_exact(request, "prefixes")
    return fits


def test_a_grid_over_a_middle_step_shares_what_comes_before_it():
    X, y = table()
    grid = {"b__power": [2, 3, 4], **DEPTHS}
    request = make_request(piped(Counted(power=3), Counted("second")), X, y, grid=grid, cv=3)
    assert count_fits(request) == {"first": 3, "second": 9}
    np.testing.assert_array_equal(X, table()[0])


def test_a_grid_may_swap_or_skip_steps():
    grid = {
        "b": ["passthrough", None, PCA(2), Counted("second", 2)],
        "model": [Ridge(), KNeighborsRegressor()],
    }
    request = make_request(piped(Counted(), StandardScaler()), *table(), grid=grid, cv=2)
    assert count_fits(request) == {"first": 2, "second": 2}


def test_equal_training_sets_are_fitted_once_and_rows_may_repeat():
    train = np.random.default_rng(0).integers(0, 60, 80)
    cv = [(train, np.arange(50, 70)), (np.arange(30, 90)[::-1], np.arange(40)), (train, np.arange(70, 90))]
    assert count_fits(make_request(piped(Counted()), *table(), grid=DEPTHS, cv=cv, training="all")) == {
        "first": 2
    }


@pytest.mark.parametrize(
    "step",
    [
        FunctionTransformer(),
        FunctionTransformer(np.asfortranarray),
        FunctionTransformer(lambda X: np.asarray(X, np.float32)),
        FunctionTransformer(lambda X: sparse.csc_array(np.asarray(X))),
        FunctionTransformer(lambda X: pd.DataFrame(np.asarray(X)).round().astype("category")),
        StandardScaler().set_output(transform="polars"),
    ],
)
@pytest.mark.parametrize("container", [np.array, pd.DataFrame, pl.DataFrame, pa.table])
def test_steps_get_the_objects_that_refitting_gives_them(container, step):
    X, y = table(12)
    X = X if container is np.array else container(dict(zip("pqrst", X.T, strict=True)))
    found = assert_exact(
        make_request(piped(step, model=Spy()), X, y, grid={"model__level": [0, 1]}, cv=2), "prefixes"
    )
    assert not found.failures


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_last_step_goes_on_to_another_shortcut_with_the_weights(output, dtype):
    X, y = table()
    frame = pd.DataFrame(X.astype(dtype)).add_prefix("x").assign(kind=np.resize(list("uvw"), len(y)))
    encoder = OneHotEncoder(sparse_output=False, dtype=dtype)
    columns = make_column_transformer((encoder, ["kind"]), remainder=StandardScaler()).set_output(
        transform=output
    )
    model, weight = piped(columns, model=LogisticRegression()), np.arange(len(y)) % 3 + 0.5
    request = make_request(model, frame, y > 0, grid={"model__C": [0.01, 0.1]}, cv=2, weight=weight)
    found = assert_exact(request, "prefixes")
    assert found.served["logistic"] == 4 or dtype is np.float32


def test_a_last_step_that_a_shortcut_knows_is_not_refitted():
    grid = {"model__n_neighbors": [1, 3, 5]}
    found = assert_exact(
        make_request(piped(PCA(3), model=KNeighborsRegressor()), *table(), grid=grid), "prefixes"
    )
    assert found.served["refit"] == 0


def test_one_candidate_transforms_its_scored_rows_once_for_all_outputs():
    X, y = table()
    request = make_request(piped(PCA(3), model=LogisticRegression()), X, y > 0, cv=2)
    assert_exact(request, "prefixes")
    assert not Engine(1).run(replace(request, outputs=("predict",))).served["prefixes"]


@pytest.mark.parametrize(
    "roles", [{}, {"group": Groups(np.arange(90) // 3), "weight": np.arange(90) % 4 + 1.0}]
)
def test_a_target_encoder_cross_fits_on_the_studys_folds(roles):
    X, y = table()
    model = piped(TargetEncoder(), model=Ridge())
    request = make_request(model, (X * 2).round(), y, grid={"model__alpha": [1, 9]}, cv=2, **roles)
    assert not assert_exact(request, "prefixes").failures


def test_stopping_rows_stay_out_of_the_steps_before():
    model = piped(
        PCA(3), model=HistGradientBoostingRegressor(early_stopping=True, max_iter=3, random_state=0)
    )
    request = make_request(model, *table(), grid=DEPTHS, cv=2, group=Groups(np.arange(90) // 3))
    assert not assert_like_refit(request).served["prefixes"]


@pytest.mark.parametrize(
    "step",
    [
        GaussianRandomProjection(2),
        PCA(1, svd_solver="randomized", n_oversamples=1, iterated_power=0),
        FunctionTransformer(lambda X: X + np.random.normal(size=X.shape)),  # noqa: NPY002
        make_column_transformer((TargetEncoder(), [0, 1])),
    ],
    ids=["random_state", "some solvers", "a function", "shuffled folds"],
)
def test_an_unseeded_step_draws_anew_for_each_candidate(step):
    X, y = table()
    model = piped(Counted(), step, model=Ridge())
    request = make_request(model, X.round(), y, grid={"model__alpha": [1, 1, 1]}, cv=2)
    Counted.fits.clear()
    found = Engine(1).run(replace(request, data=replace(request.data, seed=None)))
    assert len(np.unique(found.values["predict"].round(6), axis=0)) == 3
    assert Counted.fits == {"first": 2}


def test_permuted_targets_share_only_the_steps_that_ignore_the_target(monkeypatch):
    request = make_request(piped(PCA(4), SelectKBest(f_regression, k=2)), *table(), cv=2)
    orders = [partial(np.copy, np.random.default_rng(seed).permutation(90)) for seed in range(3)]
    request = replace(request, candidates=tuple(request.candidates[0].vary({}, order) for order in orders))
    assert_exact(request, "prefixes")
    fits, real = [], PCA.fit_transform
    monkeypatch.setattr(PCA, "fit_transform", lambda *given: (fits.append(1), real(*given))[1])
    Engine(1).run(request)
    assert len(fits) == 2


def test_a_folds_own_targets_do_not_reach_its_predictions():
    X, y = table()
    model = piped(SelectKBest(f_regression, k=2))
    request = make_request(model, X, y, grid=DEPTHS, training="none")
    rows, changed = request.scored[0], y.copy()
    changed[rows] = 1000 * X[rows, 4]
    before, after = (
        assert_exact(replace(request, data=make_request(model, X, target).data), "prefixes").values["predict"]
        for target in (y, changed)
    )
    np.testing.assert_array_equal(before[:, : len(rows)], after[:, : len(rows)])


def test_failures_are_those_of_refitting():
    grid = {"b__n_components": [2, 50], "model__max_depth": [2, -1]}
    found = assert_like_refit(make_request(piped(StandardScaler(), PCA()), *table(), grid=grid, cv=2))
    assert Counter(str(failure.error)[:15] for failure in found.failures.values()) == {
        "n_components=50": 4,
        "The 'max_depth'": 2,
    }


@pytest.mark.parametrize(
    "model",
    [
        piped(PCA(3), verbose=True),
        piped(PCA(3), memory=3),
        piped(PCA(3), "drop"),
        piped(PCA(3), FunctionTransformer(lambda X: X[1:])),
        Pipeline([("a", PCA(3)), ("a", PCA(2)), ("model", DecisionTreeRegressor())]),
        type("Own", (Pipeline,), {})(piped(PCA(3)).steps),
    ],
    ids=["verbose", "bad memory", "bad step", "drops rows", "equal names", "subclass"],
)
def test_unusual_pipelines_are_refitted(model):
    assert not assert_like_refit(make_request(model, *table(), grid=DEPTHS, cv=2)).served["prefixes"]


def test_a_precomputed_kernel_is_refitted():
    X, y = table()
    model = piped(FunctionTransformer(), model=KernelRidge(kernel="precomputed"))
    request = make_request(model, X @ X.T, y, grid={"model__alpha": [1, 2]}, cv=2)
    assert not assert_like_refit(request).served["prefixes"]


def test_jobs_can_go_to_another_process():
    X, y = table()
    request = make_request(
        piped(PCA(3), model=LogisticRegression()), X, y > 0, grid={"model__C": [1, 2]}, cv=2
    )

    def shipped(request, jobs, done):
        for job in jobs:
            copy, tile = pickle.loads(pickle.dumps((job, request.slice(job.tile))))
            done(job, tile, copy.run(tile))

    assert Engine(1, execute=shipped).run(request).served == {"prefixes": 4, "logistic": 4}


def test_real_fits_of_one_split_are_shared_out_among_the_cores():
    cv = [(np.arange(60), np.arange(60, 90))]
    request = make_request(piped(PCA(3)), *table(), grid={"model__max_depth": [1, 2, 3, 4]}, cv=cv)
    with threads.grant(2):
        assert [len(tile.candidates) for tile in SHORTCUTS[-2].tiles(request)] == [2, 2]
