import pickle

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as with_samplers
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.linear_model import SGDRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor
from xgboost.callback import EarlyStopping

import foldwise as fw
from tests.fitting.spies import GROUP, LABELS, ROLES, VALUES, SpyStep, X, logged, obeys, study

ONCE = {"cv": fw.kfold(3, repeats=1), "test": None}
WORDS = np.array(["no", "yes"])[LABELS]
STOPPERS = {
    "histogram": HistGradientBoostingClassifier(early_stopping=True, max_iter=5),
    "lightgbm": LGBMClassifier(n_estimators=5, early_stopping_round=2, verbose=-1),
    "xgboost": XGBClassifier(n_estimators=5, early_stopping_rounds=2),
    "callback": XGBRegressor(n_estimators=5, callbacks=[EarlyStopping(rounds=2)]),
}


def stopping_pairs():
    """Each fitted step's rows, with the first other rows that went through it."""
    firsts = {}
    for seen in logged("transform"):
        if not np.array_equal(seen.rows, seen.fitted):
            firsts.setdefault(id(seen.fitted), (seen.fitted, seen.rows))
    return list(firsts.values())


@pytest.mark.parametrize("roles", ROLES)
@pytest.mark.parametrize("name", STOPPERS)
def test_stopping_rows_obey_the_study_and_shape_no_preprocessing(name, roles, capsys):
    model = make_pipeline(SpyStep(), STOPPERS[name])
    held = study(WORDS if is_classifier(model) else VALUES, **ROLES[roles])
    result = held.test(model)
    ((fitted, stopped),) = stopping_pairs()
    assert obeys(fitted, stopped, ROLES[roles])
    assert not np.isin(stopped, held.test_rows).any()
    assert not any("obey" in note for note in result.notes)
    assert len(pickle.loads(pickle.dumps(result.model)).predict(X)) == len(X)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("roles", [{}, ROLES["group"]])
def test_a_search_may_switch_stopping_on(roles):
    model = make_pipeline(SpyStep(), XGBClassifier(n_estimators=5))
    search = GridSearchCV(model, {"xgbclassifier__early_stopping_rounds": [2]}, cv=2, error_score="raise")
    assert study(WORDS, **roles).test(search).model.best_estimator_[-1].best_iteration < 5
    assert len(stopping_pairs()) == 3
    assert all(obeys(*pair, roles) for pair in stopping_pairs())


@pytest.mark.parametrize("stopping", [True, "auto"])
def test_boosting_stops_on_groups_of_equal_rows(stopping):
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(120), 110)
    features, y = rng.normal(size=(120, 5))[group], rng.normal(size=120)[group]
    model = HistGradientBoostingRegressor(early_stopping=stopping, max_iter=40)
    fitted = study(y, features, group=group).test(model).model
    assert fitted.do_early_stopping_
    assert fitted.n_iter_ < 20
    assert fitted.early_stopping == stopping
    assert model.fit(features, y).n_iter_ == 40


def test_stopping_on_whole_groups_lowers_the_error_on_noise():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(120), 100)
    features, y = rng.normal(size=(120, 5))[group], rng.normal(size=120)[group]
    grouped, model = (
        study(y, features, group=group, test=None),
        HistGradientBoostingRegressor(early_stopping=True),
    )
    unaware = study(y, features, cv=list(grouped.plan), test=None)
    assert grouped.run(model, "mse")["mse"].value < 1.5 < unaware.run(model, "mse")["mse"].value


def test_auto_does_not_stop_on_few_rows():
    fitted = study(VALUES, group=GROUP).test(HistGradientBoostingRegressor(max_iter=15)).model
    assert (fitted.do_early_stopping_, fitted.n_iter_) == (False, 15)


def test_without_groups_or_time_histogram_boosting_draws_its_own_rows():
    plain, model = study(VALUES), HistGradientBoostingRegressor(early_stopping=True, random_state=3)
    train = np.setdiff1d(np.arange(len(X)), plain.test_rows)
    assert np.array_equal(plain.test(model).model.predict(X), model.fit(X[train], VALUES[train]).predict(X))


@pytest.mark.parametrize(
    "booster",
    [XGBRegressor(early_stopping_rounds=5, max_depth=3), LGBMRegressor(early_stopping_round=5, verbose=-1)],
)
@pytest.mark.parametrize("scaled_target", [False, True])
def test_stopping_rows_are_scaled_like_the_rest(booster, scaled_target):
    features = pd.DataFrame(np.random.default_rng(0).normal(100, 1, size=(1500, 2)), columns=["a", "b"])
    last = TransformedTargetRegressor(booster, transformer=StandardScaler()) if scaled_target else booster
    model = make_pipeline(StandardScaler().set_output(transform="pandas"), last)
    assert study(3 * features["a"], features).test(model)["r2"].value > 0.98


def test_stopping_on_noise_finds_nothing():
    rng = np.random.default_rng(0)
    noise = study(rng.integers(2, size=600), rng.normal(size=(600, 5)), **ONCE)
    assert noise.run(XGBClassifier(early_stopping_rounds=10, max_depth=2))["roc_auc"].value < 0.56


def test_samplers_leave_the_stopping_rows_alone():
    rare = (np.arange(len(X)) % 5 == 0).astype(int)
    result = study(rare, group=GROUP).test(with_samplers(SMOTE(), SpyStep(), STOPPERS["histogram"]))
    ((resampled, stopped),) = stopping_pairs()
    assert len(resampled) > len(X)
    assert np.isin(np.flatnonzero(np.isin(GROUP, GROUP[stopped])), stopped).all()
    assert len(stopped) == 6 * len(set(GROUP[stopped]))
    assert not any("obey" in note for note in result.notes)


@pytest.mark.parametrize("name", ["histogram", "lightgbm", "xgboost"])
def test_a_class_that_only_the_stopping_rows_have(name):
    time = np.arange(len(X))
    y = np.where(time > 185, "late", WORDS)
    assert study(y, time=time).test(STOPPERS[name]).model.classes_.tolist() == ["no", "yes"]


@pytest.mark.parametrize(
    "model",
    [
        MLPRegressor(hidden_layer_sizes=2, early_stopping=True, max_iter=2),
        SGDRegressor(early_stopping=True),
        GradientBoostingRegressor(n_estimators=3, n_iter_no_change=2),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_hidden_random_split_is_noted(model):
    assert (
        f"The stopping rows of {type(model).__name__} may not obey the study's time order: it draws them "
        "itself. Switch off its early stopping and tune its iterations."
    ) in study(VALUES, **ROLES["time"]).test(make_pipeline(StandardScaler(), model)).notes
