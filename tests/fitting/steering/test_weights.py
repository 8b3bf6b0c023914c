import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline as with_samplers
from imblearn.under_sampling import NearMiss, RandomUnderSampler
from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingRegressor, StackingClassifier, StackingRegressor, VotingRegressor
from sklearn.feature_selection import RFE, RFECV
from sklearn.linear_model import LarsCV, Ridge
from sklearn.model_selection import GridSearchCV, KFold, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.multioutput import MultiOutputRegressor, RegressorChain
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

import foldwise as fw
from foldwise import model_selection
from foldwise.errors import InputError
from tests.fitting.spies import (
    GROUP,
    LABELS,
    VALUES,
    WEIGHT,
    SpyClassifier,
    SpyRegressor,
    SpyStep,
    X,
    logged,
    study,
)

CLASSIFIER, REGRESSOR = make_pipeline(SpyStep(), SpyClassifier()), make_pipeline(SpyStep(), SpyRegressor())
MODELS = {
    "bare": SpyRegressor(),
    "nested": make_pipeline(SpyStep(), REGRESSOR),
    "search": GridSearchCV(REGRESSOR, {"spyregressor__knob": [0]}, cv=2),
    "our search": model_selection.GridSearchCV(REGRESSOR, {"spyregressor__knob": [0, 1]}, cv=2),
    "search last": make_pipeline(SpyStep(), GridSearchCV(SpyRegressor(), {"knob": [0]}, cv=2)),
    "target": TransformedTargetRegressor(REGRESSOR, transformer=StandardScaler()),
    "vote": VotingRegressor([("a", REGRESSOR), ("b", SpyRegressor())]),
    "stack": StackingClassifier([("a", CLASSIFIER)], cv=2),
    "calibration": CalibratedClassifierCV(CLASSIFIER, cv=2),
    "threshold": TunedThresholdClassifierCV(CLASSIFIER, cv=2, thresholds=5),
    "elimination": RFE(SpyRegressor()),
    "elimination with folds": RFECV(SpyRegressor(), cv=2),
    "one against the rest": OneVsRestClassifier(CLASSIFIER),
    "one against one": OneVsOneClassifier(CLASSIFIER),
    "outputs": MultiOutputRegressor(REGRESSOR),
    "outputs chained": RegressorChain(REGRESSOR),
    "samplers": with_samplers(RandomOverSampler(), SpyStep(), RandomUnderSampler(), SpyClassifier()),
    "near miss": with_samplers(NearMiss(), SpyClassifier()),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_each_row_has_its_weight_in_the_last_step_only(name, routing):
    y = (np.arange(len(X)) % 3 == 0).astype(int) if is_classifier(MODELS[name]) else VALUES
    y = np.arange(len(X)) % 3 if name == "one against one" else y
    with config_context(enable_metadata_routing=routing):
        study(np.column_stack([y, -y]) if "outputs" in name else y, weight=WEIGHT).test(MODELS[name])
    assert logged("fit")
    assert all(np.array_equal(seen.weight, WEIGHT[seen.rows]) for seen in logged("fit"))
    assert all(seen.weight is None for seen in logged("prepare"))


def test_the_weighted_majority():
    y, weight = np.tile([0, 0, 0, 1], 2), np.tile([1, 1, 1, 9], 2)
    halves = study(y, X[:8], weight=weight, cv=KFold(2), test=None)
    assert halves.run(DummyClassifier(strategy="most_frequent"), "accuracy")["accuracy"].value == 0.75


@pytest.mark.parametrize("roles", [{}, {"group": GROUP}])
def test_a_search_scores_with_the_weights(roles):
    rare = (np.arange(len(X)) % 4 == 0).astype(int)
    model = make_pipeline(StandardScaler(), DummyClassifier(strategy="constant", constant=0))
    search = GridSearchCV(model, {"dummyclassifier__constant": [0, 1]})
    fitted = study(rare, weight=1 + 8 * rare, **roles).test(search).model
    assert fitted.best_score_ == pytest.approx(0.75, abs=0.03)
    assert fitted.predict(X).all()


def test_a_threshold_is_tuned_with_the_weights():
    model = TunedThresholdClassifierCV(SpyClassifier(), scoring="accuracy", cv=2, thresholds=9)
    shares = [
        study(weight=weight).test(model).model.predict(X).mean() for weight in 1 + 50 * np.eye(2)[:, LABELS]
    ]
    assert shares[0] < 0.2 < 0.8 < shares[1]


@pytest.mark.parametrize(
    "model",
    [BaggingRegressor(KNeighborsRegressor(), random_state=0), StackingRegressor([("a", Ridge())])],
)
def test_ensembles_are_weighted_as_scikit_learn_weights_them(model):
    weighted = study(VALUES, weight=WEIGHT)
    fitted, train = weighted.test(model).model, np.setdiff1d(np.arange(len(X)), weighted.test_rows)
    model.fit(X[train], VALUES[train], sample_weight=WEIGHT[train])
    assert np.array_equal(fitted.predict(X), model.predict(X))


def test_stopping_rows_are_weighted():
    ignored = np.arange(len(X)) % 2 == 0
    weighted = study(np.where(ignored, 1000, VALUES), weight=np.where(ignored, 1e-12, 1))
    assert weighted.test(XGBRegressor(early_stopping_rounds=2)).model.best_score < 3


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (
            OneVsRestClassifier(make_pipeline(SpyStep(), KNeighborsClassifier())),
            "The study has weights, and KNeighborsClassifier cannot be fitted with them. "
            "Use a model whose fit takes sample_weight, or leave out weight.",
        ),
        (
            with_samplers(SpyStep(), SMOTE(), SpyClassifier()),
            "The study has weights, and SMOTE makes up rows that have none. Use a sampler that picks among "
            "the rows, such as RandomOverSampler, or leave out weight.",
        ),
    ],
)
def test_weights_that_would_be_lost_are_refused_before_any_fit(model, message):
    with pytest.raises(InputError) as error:
        study(weight=WEIGHT).run(model)
    assert str(error.value) == message
    assert not logged("prepare")


def test_keywords_that_are_only_for_routing_take_no_weights():
    with pytest.raises(InputError, match="LarsCV cannot be fitted with them"):
        study(VALUES, weight=WEIGHT).run(LarsCV())


def test_oversampling_inside_the_folds_finds_nothing_in_noise():
    rng = np.random.default_rng(0)
    noise = study(np.arange(300) < 30, rng.normal(size=(300, 5)), cv=fw.kfold(5, repeats=1), test=None)
    model = with_samplers(RandomOverSampler(), KNeighborsClassifier())
    assert noise.run(model)["roc_auc"].value == pytest.approx(0.5, abs=0.12)


def test_weights_at_the_scikit_learn_door_set_no_stopping_rows_aside():
    model = XGBRegressor(n_estimators=2, early_stopping_rounds=1)
    with pytest.raises(ValueError, match="validation dataset for early stopping"):
        model_selection.cross_val_score(
            model, X, VALUES, params={"sample_weight": WEIGHT}, error_score="raise"
        )
