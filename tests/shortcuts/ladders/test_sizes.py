from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import Ridge
from xgboost import XGBClassifier, XGBRegressor

from foldwise.data import Groups, Truth
from foldwise.engine import Engine
from tests.shortcuts.ladders.tables import assert_declined, table
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

SEED = {"random_state": 0}
LIGHT = {"verbose": -1, "min_child_samples": 3, "n_jobs": 1}
CLASSIFIERS = [
    (RandomForestClassifier(class_weight="balanced_subsample", **SEED), "forest sizes"),
    (ExtraTreesClassifier(**SEED), "forest sizes"),
    (GradientBoostingClassifier(subsample=0.8, **SEED), "boosting sizes"),
    (HistGradientBoostingClassifier(min_samples_leaf=3, max_features=0.5, **SEED), "boosting sizes"),
    (LGBMClassifier(subsample=0.8, subsample_freq=1, colsample_bytree=0.7, **LIGHT), "LightGBM sizes"),
    (XGBClassifier(subsample=0.8, colsample_bynode=0.7, num_parallel_tree=2, n_jobs=1), "XGBoost sizes"),
]
REGRESSORS = [
    (RandomForestRegressor(max_samples=0.5, **SEED), "forest sizes"),
    (ExtraTreesRegressor(**SEED), "forest sizes"),
    (GradientBoostingRegressor(loss="huber", **SEED), "boosting sizes"),
    (HistGradientBoostingRegressor(loss="absolute_error", min_samples_leaf=3), "boosting sizes"),
    (LGBMRegressor(objective="l1", **LIGHT), "LightGBM sizes"),
    (XGBRegressor(objective="reg:absoluteerror", n_jobs=1), "XGBoost sizes"),
]


def named(value):
    return type(value).__name__ if hasattr(value, "fit") else ""


def sizes(model, X, y, counts=(4, 1, 2), cv=2, **options):
    name = "max_iter" if "max_iter" in model.get_params() else "n_estimators"
    return make_request(model, X, y, grid={name: list(counts)}, cv=cv, **options)


@pytest.mark.parametrize(("model", "ladder"), CLASSIFIERS, ids=named)
def test_three_named_classes(model, ladder):
    X, y = table(3)
    assert_exact(sizes(model, X, np.array(["c", "a", "b"])[y]), ladder, tolerance=0)


@pytest.mark.parametrize(("model", "ladder"), CLASSIFIERS, ids=named)
def test_a_class_that_a_fold_never_saw_and_a_lone_row(model, ladder):
    X, y = table(3)
    cv = [(np.flatnonzero(y != 1), np.flatnonzero(y == 1)[:1])]
    assert_exact(sizes(model, X, y, cv=cv, training="none"), ladder, tolerance=0)


@pytest.mark.parametrize(("model", "ladder"), REGRESSORS, ids=named)
def test_regressors(model, ladder):
    assert_exact(sizes(model, *table()), ladder, tolerance=0)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, sparse.csr_matrix, np.ndarray.tolist])
@pytest.mark.parametrize(("model", "ladder"), CLASSIFIERS[1:3], ids=named)
def test_containers(model, ladder, container):
    X, y = table(2)
    assert_exact(sizes(model, container(X), y), ladder, tolerance=0)


@pytest.mark.parametrize(
    ("model", "ladder"),
    [*CLASSIFIERS[3:5], (XGBClassifier(enable_categorical=True, n_jobs=1), "XGBoost sizes")],
    ids=named,
)
def test_categories_and_missing_values(model, ladder):
    X, y = table(2)
    frame = pd.DataFrame(
        {"a": np.where(X[:, 3] > 1, np.nan, X[:, 0]), "b": pd.Categorical(X[:, 1].round().astype(int))}
    )
    assert_exact(sizes(model, frame, y), ladder, tolerance=0)


@pytest.mark.parametrize(("value", "fails"), [(np.nan, False), (np.inf, True)])
def test_a_forest_refuses_the_rows_that_it_would_refuse(value, fails):
    X, y = table()
    X[-1, 0] = value
    found = assert_like_refit(
        sizes(RandomForestRegressor(**SEED), X, y, cv=[(np.arange(80), np.arange(80, 90))])
    )
    assert bool(found.failures) == fails


@pytest.mark.parametrize(
    ("model", "ladder"), [REGRESSORS[0], (XGBRegressor(n_jobs=1), "XGBoost sizes")], ids=named
)
def test_several_outputs(model, ladder):
    X, y = table()
    assert_exact(sizes(model, X, np.column_stack([y, X[:, 3]])), ladder, tolerance=0)


@pytest.mark.parametrize(("model", "ladder"), [CLASSIFIERS[1], CLASSIFIERS[5]], ids=named)
def test_several_labels(model, ladder):
    X, y = table(2)
    labels = np.column_stack([y, X[:, 3] > 0, X[:, 2] > 1])
    request = sizes(model, X, y)
    data = replace(request.data, y=labels, truth=Truth("multilabel", labels))
    assert_exact(replace(request, data=data), ladder, tolerance=0)


@pytest.mark.parametrize(
    "model",
    [
        GradientBoostingRegressor(n_iter_no_change=1, learning_rate=0.7, **SEED),
        HistGradientBoostingRegressor(early_stopping=True, n_iter_no_change=1, learning_rate=0.7, **SEED),
    ],
    ids=named,
)
@pytest.mark.parametrize("group", [None, Groups(np.arange(90) // 3)])
def test_sizes_on_both_sides_of_an_early_stop(model, group):
    found = assert_exact(
        sizes(model, *table(), counts=(1, 30, 40), group=group), "boosting sizes", tolerance=0
    )
    short, stopped, longest = found.values["predict"]
    assert np.array_equal(stopped, longest)
    assert not np.array_equal(short, longest)


def test_lightgbm_rounds_that_leave_no_tree():
    X, y = table()
    X[:, 1:] = X[:, 1:] * 1e-3 + np.arange(90)[:, None] % 2
    model = LGBMRegressor(min_split_gain=8, learning_rate=0.3, **LIGHT)
    assert_exact(sizes(model, X, y, counts=(2, 20, 30)), "LightGBM sizes", tolerance=0)
    found = assert_like_refit(sizes(model.set_params(colsample_bytree=0.25), X, y, counts=(3, 6, 30)))
    assert found.served == {"LightGBM sizes": 2, "refit": 4}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (RandomForestRegressor(oob_score=True, **SEED), "oob_score is set"),
        (RandomForestRegressor(warm_start=True, **SEED), "warm_start is set"),
        (RandomForestRegressor(random_state=np.random.RandomState(0)), "is a generator"),
        (RandomForestRegressor(max_depth=-1, **SEED), "max_depth"),
        (GradientBoostingRegressor(init=Ridge(), **SEED), "init or scoring"),
        (LGBMRegressor(boosting_type="dart", **LIGHT), "only plain boosting"),
        (LGBMRegressor(boosting="dart", **LIGHT), "does not know: boosting"),
        (LGBMRegressor(num_iterations=3, **LIGHT), "does not know: num_iterations"),
        (LGBMRegressor(early_stopping_round=1, **LIGHT), "does not know: early_stopping_round"),
        (LGBMRegressor(objective=lambda y, raw: (raw - y, np.ones(len(y))), **LIGHT), "objective is code"),
        (XGBRegressor(booster="dart", n_jobs=1), "only plain boosting"),
        (XGBRegressor(booster="gblinear", n_jobs=1), "only plain boosting"),
        (XGBRegressor(early_stopping_rounds=1, n_jobs=1), "early_stopping_rounds is set"),
    ],
    ids=named,
)
def test_declined(model, reason):
    assert_declined(sizes(model, *table(), counts=(1, 2)), reason)


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (RandomForestRegressor(), 90),
        (GradientBoostingRegressor(), 90),
        (HistGradientBoostingRegressor(max_features=0.5), 90),
        (HistGradientBoostingRegressor(early_stopping=True), 90),
        (HistGradientBoostingRegressor(), 20_002),
    ],
    ids=named,
)
def test_unseeded_models_that_draw_are_refitted(model, rows):
    found = Engine(1).run(sizes(model, *table(rows=rows), counts=(1, 2)))
    assert found.served == {"refit": 4}
    assert any("without a random_state" in reason for reason in found.declined)
