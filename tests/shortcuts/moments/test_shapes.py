"""Many columns, many splits and many rows."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.engine import Engine
from foldwise.plan import Partition
from foldwise.predictions import Tile
from foldwise.procedures.tuning.nested import nested
from foldwise.shortcuts import Refit, base
from foldwise.shortcuts.moments import family, fits, tall
from foldwise.shortcuts.moments.sums.measure import Measurer
from foldwise.shortcuts.moments.table import table
from tests.shortcuts.moments.cases import MODELS, SHORTCUTS, numbers, one_out, plans, target
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

ALPHAS = {"ridge__alpha": [1e-6, 1, 10, 100, 1e4]}


@pytest.fixture
def passes(monkeypatch):
    made, measure = [], Measurer.__call__
    monkeypatch.setattr(
        Measurer, "__call__", lambda self, blocks: made.append(blocks) or measure(self, blocks)
    )
    return made


@pytest.mark.parametrize("weight", [None, np.arange(40) % 4 + 0.5], ids=["plain", "weighted"])
@pytest.mark.parametrize("intercept", [True, False])
def test_wide_ridge(weight, intercept):
    X = numbers(40, 100)
    X[::5, 3], X[:, 4] = np.nan, 0.1
    model = make_pipeline(
        SimpleImputer(), StandardScaler(with_mean=intercept), Ridge(fit_intercept=intercept)
    )
    y = target(model, X, outputs=2)
    assert_exact(make_request(model, X, y, grid=ALPHAS, cv=2, weight=weight), "wide ridge")


def test_ridge_with_no_room_for_blocks(monkeypatch):
    monkeypatch.setattr(family, "room", lambda request, size: 0)
    model, X = make_pipeline(Ridge()), numbers()
    assert_exact(make_request(model, X, target(model, X), grid=ALPHAS, cv=2), "wide ridge")


def test_too_many_columns_are_declined():
    X = numbers(40, 100)
    fast = assert_like_refit(make_request(Lasso(), X, target(Lasso(), X), cv=2))
    assert "moments: 100 columns are too many for their cross-products to pay" in fast.declined


@pytest.mark.parametrize(
    ("model", "grid"),
    [(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 300]}), (LinearRegression(), {})],
)
def test_leave_one_out_with_rows_that_sway_the_fit(model, grid):
    X = numbers(60, 6)
    X[3, 0], X[:, 1], X[:, 2] = 500, np.arange(60) == 9, 0.1
    labels = np.append([-1, -1], np.arange(58))
    request = make_request(model, X, target(model, X, outputs=2), grid=grid, cv=Partition(labels, 58))
    assert_exact(request, "moments")


@pytest.mark.parametrize("name", ["ridge", "lda"])
def test_little_room_and_small_tiles_change_nothing(name, monkeypatch):
    X = numbers(150)
    request = make_request(MODELS[name], X, target(MODELS[name], X), cv=75)
    request = request.slice(Tile(np.arange(1), np.arange(70)))
    roomy = Engine(1).run(request)
    monkeypatch.setattr(fits, "room", lambda request, size: 4)
    monkeypatch.setattr(base, "TILE_BYTES", 1000)
    for many in (1024, 2):
        monkeypatch.setattr(tall, "_MANY_SPLITS", many)
        cramped = Engine(1, SHORTCUTS).run(request)
        for output, values in roomy.values.items():
            np.testing.assert_allclose(cramped.values[output], values, atol=1e-10)


def test_the_true_target_and_its_shuffles_share_one_pass(passes):
    X = numbers()
    request = make_request(Ridge(), X, target(Ridge(), X), cv=2)
    (true,) = request.candidates
    shuffled = [true.vary({}, partial(np.roll, np.arange(90), shift)) for shift in range(1, 200)]
    assert Engine(1).run(replace(request, candidates=(true, *shuffled))).served == {"moments": 400}
    assert len(passes) == 1


def test_the_winners_of_nested_folds_share_one_pass(passes):
    X, inner = numbers(), plans(90)["nested"]
    outer = Partition(np.argmin([each.labels for each in inner.rounds], axis=0), 3)
    request = make_request(Ridge(), X, target(Ridge(), X), grid={"alpha": [1, 1e2, 1e4]}, cv=outer)

    def winners(engine):
        return nested(
            engine, request, inner, lambda tile, part: part.seconds, lambda tried, span: 2 - span.start // 2
        ).predictions

    fast, plain = winners(Engine(1)), winners(Engine(1, (Refit(),)))
    np.testing.assert_allclose(fast.values["predict"], plain.values["predict"], rtol=1e-10)
    assert (len(passes), fast.served) == (2, {"moments": 3})


def test_long_blocks_on_any_number_of_threads():
    X = numbers(40_000, 30)
    request = make_request(Ridge(), X, target(Ridge(), X), cv=2)
    alone = assert_exact(request, "moments")
    assert np.array_equal(Engine(3).run(request).values["predict"], alone.values["predict"])


def traced(request, **options):
    tracemalloc.start()
    try:
        return Engine(1, SHORTCUTS).run(request, **options).served, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("cv", [10, one_out(200_000)], ids=["folds", "leave-one-out"])
def test_memory_stays_below_half_the_data(cv):
    X = np.random.default_rng(0).random((200_000, 40))
    request = make_request(make_pipeline(StandardScaler(), Ridge()), X, X[:, 0], cv=cv, training="none")
    served, peak = traced(request)
    assert served["moments"] == len(request.splits)
    assert peak < X.nbytes / 2


def test_a_scored_grid_stays_below_half_the_data():
    X = np.random.default_rng(0).random((400_000, 20))
    request = make_request(Ridge(), X, X[:, 0], grid={"alpha": np.arange(1.0, 11)}, training="none")
    served, peak = traced(request, score=lambda tile, part: part.seconds)
    assert served == {"moments": 50}
    assert peak < X.nbytes / 2


@pytest.mark.parametrize("name", ["ridge", "lda", "bayes"])
def test_the_folds_of_a_column_major_table_are_read_abreast(name, monkeypatch):
    monkeypatch.setattr(table, "_GATHERED", 200)
    monkeypatch.setattr(table, "_SHORTEST", 8)
    shapes, take = [], table.Table._take
    monkeypatch.setattr(
        table.Table, "_take", lambda self, rows: shapes.append(rows.shape) or take(self, rows)
    )
    X = np.asfortranarray(numbers(703))
    assert_exact(make_request(MODELS[name], X, target(MODELS[name], X), cv=7), "moments")
    assert np.median([len(shape) == 2 and shape[0] for shape in shapes]) > 1


@pytest.mark.parametrize(("alphas", "served"), [([0.1], "refit"), ([0.1, 0.2, 0.3], "moments")])
def test_a_cheap_model_on_few_rows_a_column_takes_several_candidates_to_repay(alphas, served):
    X = np.random.default_rng(0).normal(size=(400, 70))
    request = make_request(MODELS["lasso"], X, X[:, 0], grid={"alpha": alphas}, cv=2)
    assert assert_like_refit(request).served == {served: 2 * len(alphas)}
