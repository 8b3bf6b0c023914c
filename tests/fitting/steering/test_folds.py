import pickle

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline as with_samplers
from imblearn.under_sampling import InstanceHardnessThreshold, RandomUnderSampler
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import BaggingClassifier, StackingClassifier, StackingRegressor, VotingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.linear_model import LassoCV, LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    HalvingGridSearchCV,
    KFold,
    RandomizedSearchCV,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    TunedThresholdClassifierCV,
    cross_val_predict,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.svm import SVC
from skrub import TableVectorizer

import foldwise as fw
from foldwise import model_selection
from foldwise.fitting.parts import walk
from tests.fitting.spies import (
    GROUP,
    LABELS,
    ROLES,
    VALUES,
    SpyClassifier,
    SpyFolds,
    SpyRegressor,
    X,
    held_out,
    in_blocks,
    obeys,
    study,
)

KNOB = {"knob": [0, 1]}


def folded():
    return make_pipeline(SpyFolds(2), SpyClassifier())


FORWARD = {
    "grid": GridSearchCV(SpyClassifier(), KNOB),
    "random": RandomizedSearchCV(SpyClassifier(), KNOB, n_iter=2, cv=3),
    "halving": HalvingGridSearchCV(
        folded(), {"spyclassifier__knob": [0, 1]}, cv=2, min_resources=150, return_train_score=False
    ),
    "ours": model_selection.GridSearchCV(folded(), {"spyclassifier__knob": [0, 1]}, cv=2),
    "calibration": CalibratedClassifierCV(folded(), cv=2),
    "threshold": TunedThresholdClassifierCV(folded(), cv=2, thresholds=5),
    "threshold on a share": TunedThresholdClassifierCV(SpyClassifier(), cv=0.3, thresholds=5),
    "elimination": RFECV(folded(), cv=2, importance_getter="named_steps.spyclassifier.coef_"),
    "columns": make_pipeline(make_column_transformer((SpyFolds(), [0, 1])), SpyClassifier()),
    "union": make_pipeline(make_union(SpyFolds(), StandardScaler()), SpyClassifier()),
    "vote": VotingClassifier([("a", folded()), ("b", "drop")], voting="soft"),
    "one against the rest": OneVsRestClassifier(folded()),
    "target": TransformedTargetRegressor(GridSearchCV(SpyRegressor(), KNOB), transformer=StandardScaler()),
    "three deep": GridSearchCV(CalibratedClassifierCV(folded(), cv=2), {"method": ["sigmoid"]}, cv=2),
    "from a grid": GridSearchCV(
        Pipeline([("step", "passthrough"), ("model", SpyClassifier())]), {"step": [SpyFolds(2)]}, cv=2
    ),
    "in threads": GridSearchCV(folded(), {"spyclassifier__knob": [0, 1]}, cv=2, n_jobs=2),
    "undersampled": with_samplers(RandomUnderSampler(), SpyFolds(), SpyClassifier()),
    "oversampled": with_samplers(RandomOverSampler(), GridSearchCV(SpyClassifier(), KNOB, cv=3)),
}
BLOCKS = {
    "stack": StackingClassifier([("a", folded()), ("b", SpyClassifier())], cv=3),
    "regression stack": StackingRegressor([("a", SpyRegressor())]),
    "one calibrator": CalibratedClassifierCV(folded(), ensemble=False, cv=3),
    "stack in a search": GridSearchCV(
        StackingClassifier([("a", folded())], cv=2), {"passthrough": [False]}, cv=2
    ),
}


def final(model, **roles):
    return study(LABELS if is_classifier(model) else VALUES, **roles).test(model)


@pytest.mark.parametrize("roles", ["group", "time"])
@pytest.mark.parametrize("name", [*FORWARD, *BLOCKS])
def test_no_inner_fit_sees_what_scores_it(name, roles):
    result = final((FORWARD | BLOCKS)[name], **ROLES[roles], n_jobs=2 if name == "in threads" else 1)
    pairs = held_out()
    assert pairs
    assert all((obeys if name in FORWARD else in_blocks)(*pair, ROLES[roles]) for pair in pairs)
    assert not [note for note in result.notes if "obey" in note]
    assert b"_Hook" not in pickle.dumps(result.model)


@pytest.mark.parametrize("name", ["grid", "calibration", "stack"])
def test_groups_and_time_together(name):
    final((FORWARD | BLOCKS)[name], **ROLES["both"])
    assert len(held_out()) > 2
    assert all((obeys if name in FORWARD else in_blocks)(*pair, ROLES["both"]) for pair in held_out())


def test_the_spy_catches_folds_that_are_not_steered():
    result = final(GridSearchCV(SpyClassifier(), KNOB, cv=ShuffleSplit(3)), group=GROUP)
    assert not all(obeys(*pair, ROLES["group"]) for pair in held_out())
    assert (
        "The folds inside GridSearchCV may not obey the study's groups: it was given folds of its own. "
        "Set its cv to a number."
    ) in result.notes


@pytest.mark.parametrize("roles", ROLES.values())
@pytest.mark.parametrize("cv", [KFold(3, shuffle=True), RepeatedStratifiedKFold(n_splits=3, n_repeats=2)])
def test_a_plain_k_fold_counts_as_its_number(cv, roles):
    result = final(GridSearchCV(SpyClassifier(), KNOB, cv=cv), **roles)
    assert held_out() and all(obeys(*pair, roles) for pair in held_out())
    assert (result.model.n_splits_, type(result.model.cv)) == (3, type(cv))
    assert any(note.endswith("so the study made those folds.") for note in result.notes)


def test_metadata_routing_changes_nothing():
    with config_context(enable_metadata_routing=True):
        final(BLOCKS["stack in a search"], group=GROUP)
    assert all(obeys(*pair, ROLES["group"]) for pair in held_out())


def test_forward_selection():
    selector = SequentialFeatureSelector(folded(), n_features_to_select=1, cv=2)
    twice = np.column_stack([X[:, 0], X[:, 0]])
    final(make_pipeline(selector, SpyClassifier()), features=twice, group=GROUP)
    assert len(held_out()) > 8
    assert all(obeys(*pair, ROLES["group"]) for pair in held_out())


def test_a_splitter_that_needs_groups_gets_them():
    result = final(GridSearchCV(SpyClassifier(), KNOB, cv=GroupKFold(4)), group=GROUP)
    assert all(obeys(*pair, ROLES["group"]) for pair in held_out())
    assert (result.model.n_splits_, type(result.model.cv)) == (4, GroupKFold)


class OwnStack(RegressorMixin, BaseEstimator):
    def __init__(self, cv=3):
        self.cv = cv

    def fit(self, X, y):
        self.mean_ = cross_val_predict(SpyRegressor(), X, y, cv=self.cv).mean()
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


def test_an_unknown_step_that_needs_a_partition_gets_blocks_of_time():
    final(OwnStack(), **ROLES["time"])
    assert len(held_out()) == 3
    assert all(in_blocks(*pair, ROLES["time"]) for pair in held_out())


@pytest.mark.parametrize(
    ("model", "name", "reason"),
    [
        (with_samplers(SMOTE(), SpyFolds(), SpyClassifier()), "SpyFolds", "an earlier step changes the rows"),
        (BaggingClassifier(folded(), n_estimators=2), "SpyFolds", "an earlier step changes the rows"),
        (RidgeCV(store_cv_results=True), "RidgeCV", "its settings need leave-one-out"),
        (
            with_samplers(InstanceHardnessThreshold(estimator=LogisticRegression()), SpyClassifier()),
            "InstanceHardnessThreshold",
            "it draws them itself",
        ),
        (SVC(probability=True), "SVC", "it draws them itself"),
    ],
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_folds_that_cannot_be_steered_are_noted(model, name, reason):
    start = f"The folds inside {name} may not obey the study's groups: {reason}"
    assert any(note.startswith(start) for note in final(model, group=GROUP).notes)
    assert not any("obey" in note for note in final(model).notes)


@pytest.mark.parametrize("model", [RidgeCV(), LassoCV(alphas=5), GridSearchCV(Ridge(), {"alpha": [1, 99]})])
def test_without_groups_or_time_nothing_changes(model):
    plain = study(VALUES)
    fitted = plain.test(model).model
    train = np.setdiff1d(np.arange(len(X)), plain.test_rows)
    assert np.array_equal(fitted.predict(X), model.fit(X[train], VALUES[train]).predict(X))


def test_a_returned_model_has_the_users_settings():
    inner = make_pipeline(TargetEncoder(target_type="continuous"), StackingRegressor([("a", RidgeCV())]))
    search = GridSearchCV(inner, {"stackingregressor__cv": [2]}, cv=2, n_jobs=-1)
    model = pickle.loads(pickle.dumps(final(search, group=GROUP).model))
    encoder, stack = (step for _, step in model.best_estimator_.steps)
    assert (model.cv, model.n_jobs, encoder.cv, stack.cv, stack.final_estimator) == (2, -1, 5, 2, None)
    assert (stack.estimators_[0].cv, stack.estimators_[0].scoring) == (None, None)
    assert not any("fit" in vars(part) for part in walk(model, fitted=True))
    assert model.fit(X[:50], VALUES[:50]).predict(X).shape == VALUES.shape


def test_a_step_that_was_never_fitted_keeps_no_training_rows():
    model = make_pipeline(TableVectorizer(high_cardinality=TargetEncoder()), LogisticRegression())
    fitted = final(model, features=pd.DataFrame(X, columns=["a", "b", "c"]), group=GROUP).model
    assert b"foldwise" not in pickle.dumps(fitted)


def subjects(count=40):
    """Five near-identical rows for each subject, and a coin-flip label: the true accuracy is 0.5."""
    rng = np.random.default_rng(1)
    subject = rng.permutation(np.repeat(np.arange(count), 5))
    features = rng.normal(size=(count, 5))[subject] + rng.normal(scale=0.01, size=(count * 5, 5))
    return features, rng.permutation(np.arange(count) % 2)[subject], subject


def test_a_search_inside_grouped_folds_is_not_flattered():
    features, y, subject = subjects()
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]})
    assert study(y, features, group=subject).test(search).model.best_score_ < 0.7
    assert search.fit(features, y).best_score_ > 0.95


def test_a_target_encoder_does_not_learn_the_subject():
    _, y, subject = subjects()
    model = make_pipeline(TargetEncoder(), LogisticRegression())
    assert abs(study(y, subject[:, None], group=subject).test(model).model[-1].coef_.item()) < 1
    assert model.fit(subject[:, None], y)[-1].coef_.item() > 4


def test_a_target_encoder_follows_the_seed():
    _, y, subject = subjects()
    model = make_pipeline(TargetEncoder(), LogisticRegression())
    first, second = (study(y, subject[:, None]).test(model).model for _ in range(2))
    assert first[-1].coef_ == second[-1].coef_
    assert first[0].cv == 5


def test_a_threshold_claims_no_gain_that_new_subjects_lack():
    features, y, subject = subjects()
    model = TunedThresholdClassifierCV(KNeighborsClassifier(3), thresholds=10)
    assert study(y, features, group=subject).test(model).model.best_score_ < 0.7
    assert model.fit(features, y).best_score_ > 0.95


@pytest.mark.parametrize(
    "model",
    [CalibratedClassifierCV(KNeighborsClassifier(1)), StackingClassifier([("a", KNeighborsClassifier(1))])],
)
def test_calibration_and_stacking_learn_that_the_model_knows_nothing(model):
    features, y, subject = subjects()
    folds = {"cv": fw.kfold(3, repeats=1), "test": None}
    assert study(y, features, group=subject, **folds).run(model)["log_loss"].value < 0.85
    assert study(y, features, **folds).run(model)["log_loss"].value < 0.2


def test_training_rows_of_one_group_are_noted():
    halves = study(group=GROUP % 2, cv=2, test=None)
    assert (
        "The folds inside GridSearchCV may not obey the study's groups: its training rows have too few "
        "groups or moments."
    ) in halves.run(GridSearchCV(SpyClassifier(), KNOB)).notes
