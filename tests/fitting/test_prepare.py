import pickle

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier, XGBRegressor

from foldwise import threads
from foldwise.data import Data, Groups, Truth
from foldwise.errors import InputError
from foldwise.fitting import fit, offered, prepare, steers
from foldwise.fitting.jobs import within_budget
from tests.fitting.spies import GROUP, LABELS, VALUES, X, study

TRUTH = Truth("classification", LABELS, np.arange(2), 1)
PLAIN = Data(X, LABELS, TRUTH, seed=7)
GROUPED = Data(X, LABELS, TRUTH, group=Groups(GROUP), seed=7)


def test_every_unset_seed_is_set_in_a_copy():
    grid = {"model": [RandomForestClassifier(), RandomForestClassifier(random_state=1)]}
    search = GridSearchCV(Pipeline([("model", XGBClassifier())]), grid, cv=KFold(shuffle=True))
    before = pickle.dumps(search)
    ready = prepare(search, PLAIN)
    seeded = [ready.cv, ready.estimator[0], *ready.param_grid["model"]]
    assert [part.random_state for part in seeded] == [7, 7, 7, 1]
    assert pickle.dumps(search) == before
    assert prepare(RidgeCV(cv=KFold()), PLAIN).cv.random_state is None


def test_a_frozen_model_is_never_touched():
    forest = RandomForestClassifier(2, n_jobs=-1).fit(X, LABELS)
    before = pickle.dumps(forest)
    study(time=np.arange(len(X))).test(CalibratedClassifierCV(FrozenEstimator(forest)))
    assert pickle.dumps(forest) == before


class Bare:
    def fit(self, X, y):
        return self


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Ridge, "The model is the class Ridge. Pass an instance: Ridge()."),
        ("trees", 'The model is the text "trees". Pass a scikit-learn estimator, such as Ridge(), or a'),
        (None, "The model is None. Pass a scikit-learn estimator"),
        ([Ridge()], "The model is a list. Pass a scikit-learn estimator"),
        ({"a": Ridge()}, "The model is a dict. For several models, use study.compare."),
        (Bare(), "Bare cannot be copied for each fold: "),
        (StandardScaler(), "StandardScaler has no predict method. End it with a model that predicts."),
        (GridSearchCV(Ridge(), {}, refit=False), "GridSearchCV has no predict method. Set refit=True."),
        (lambda X, y: y, "The function <lambda> cannot be called with one fold. Write it as def model(fold)"),
        (
            RidgeCV(cv=GroupKFold()),
            "RidgeCV has cv=GroupKFold, and the study has no groups. Give the study a group, or set cv to a",
        ),
    ],
)
def test_what_is_no_model_is_refused(model, message):
    with pytest.raises(InputError) as error:
        study(VALUES).run(model)
    assert str(error.value).startswith(message)


def test_offered_outputs():
    assert offered(LogisticRegression(), TRUTH) == ("predict", "predict_proba", "decision_function")
    assert offered(make_pipeline(StandardScaler(), SVC()), TRUTH) == ("predict", "decision_function")
    assert offered(SVC(decision_function_shape="ovo"), Truth("classification", LABELS, np.arange(3))) == (
        "predict",
    )


@pytest.mark.parametrize(
    ("model", "plain", "grouped"),
    [
        (make_pipeline(StandardScaler(), Ridge()), False, False),
        (make_pipeline(StandardScaler(), RidgeCV()), False, True),
        (HistGradientBoostingClassifier(), False, False),
        (HistGradientBoostingClassifier(early_stopping=True), False, True),
        (XGBClassifier(), False, False),
        (XGBClassifier(early_stopping_rounds=2), True, True),
        (LGBMRegressor(early_stopping_rounds=2), True, True),
    ],
)
def test_steers(model, plain, grouped):
    assert (steers(model, PLAIN), steers(model, GROUPED)) == (plain, grouped)


def test_without_a_seed_a_model_is_fitted_as_given():
    class Mock:
        __slots__ = ("given",)

        def fit(self, *given):
            self.given = given

    assert len(fit(Mock(), Data(X, None), np.arange(5)).model.given) == 1
    with pytest.raises(ValueError, match="Invalid classes"):
        fit(XGBClassifier(), Data(X, LABELS + 1), np.arange(50))


def test_a_precomputed_kernel_is_cut_on_both_sides():
    ours = study(features=X[:, 1:] @ X[:, 1:].T).test(SVC(kernel="precomputed"))
    assert ours["accuracy"].value == study(features=X[:, 1:]).test(SVC(kernel="linear"))["accuracy"].value


def test_nested_jobs_share_the_budget():
    search = GridSearchCV(RandomForestRegressor(n_jobs=-1), {}, n_jobs=2)
    with threads.grant(6), within_budget(search, fitting=True):
        assert (search.n_jobs, search.estimator.n_jobs) == (2, 3)
    assert (search.n_jobs, search.estimator.n_jobs) == (2, -1)


@pytest.mark.parametrize(
    "model",
    [
        LGBMRegressor(n_estimators=2, verbose=-1),
        XGBRegressor(n_estimators=2),
        RandomForestRegressor(2, n_jobs=-1),
    ],
)
def test_fitted_clones_keep_to_the_budget_and_get_their_own_jobs_back(model):
    with threads.grant(1):
        search = fit(GridSearchCV(model, {}, cv=2), Data(X, VALUES, seed=0), np.arange(50)).model
        with within_budget(search, fitting=False):
            assert search.best_estimator_.get_params()["n_jobs"] == 1
    assert search.best_estimator_.get_params()["n_jobs"] == model.n_jobs
    assert b"foldwise" not in pickle.dumps(search)
