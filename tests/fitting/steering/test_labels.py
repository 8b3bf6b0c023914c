import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRFClassifier

from foldwise import FitError
from tests.fitting.spies import LABELS, SpyClassifier, study

CODES = np.arange(60) % 3
FEATURES = CODES[:, None].astype(float)
XGB = XGBClassifier(n_estimators=5)


@pytest.mark.parametrize(
    "y",
    [
        np.array(["b", "c", "a"])[CODES],
        pd.Series(np.array(["b", "c", "a"])[CODES], dtype="category"),
        np.where(CODES == 0, -1, 1),
        CODES == 0,
        CODES * 10 + 1,
    ],
)
@pytest.mark.parametrize(
    "model",
    [
        XGB,
        XGBRFClassifier(n_estimators=5),
        GridSearchCV(make_pipeline(StandardScaler(), XGB), {"xgbclassifier__max_depth": [2]}, cv=2),
    ],
)
def test_xgboost_takes_and_predicts_the_users_labels(model, y):
    result = study(y, FEATURES).test(model)
    assert result["accuracy"].value == 1
    fitted = pickle.loads(pickle.dumps(result.model))
    assert isinstance(fitted, type(model))
    assert list(map(str, fitted.predict(FEATURES))) == list(map(str, y))
    assert fitted.classes_.tolist() == sorted(set(y))


def test_a_returned_xgboost_can_be_fitted_again():
    fitted = study(np.array(["b", "c", "a"])[CODES], FEATURES).test(XGB).model
    assert clone(fitted).get_params()["n_estimators"] == 5
    assert fitted.fit(FEATURES, CODES + 7).predict(FEATURES[:3]).tolist() == [7, 8, 9]


def test_labels_are_encoded_only_on_demand():
    assert type(study(CODES, FEATURES).test(XGB).model) is XGBClassifier
    assert study(np.array(["no", "yes"])[LABELS]).test(SpyClassifier()).model.classes_.tolist() == [
        "no",
        "yes",
    ]


@pytest.mark.parametrize("model", [XGB, LogisticRegression()])
def test_a_class_absent_from_training(model):
    split = [(np.flatnonzero(CODES != 1)[6:], np.arange(6))]
    rows = study(CODES, FEATURES, cv=split, test=None).run(model, "accuracy").predictions
    assert (rows["p_1"] == 0).all()
    known = rows[rows["truth"] != 1]
    assert known["prediction"].tolist() == [0, 2, 0, 2]


@pytest.mark.parametrize("only", [0, 1])
@pytest.mark.parametrize(
    "model",
    [
        XGB,
        LGBMClassifier(n_estimators=2, verbose=-1),
        HistGradientBoostingClassifier(max_iter=2),
        DecisionTreeClassifier(),
    ],
)
def test_a_training_fold_with_one_class(model, only):
    y = np.arange(60) % 2
    split = [(np.flatnonzero(y == only)[5:], np.arange(6))]
    rows = study(y, FEATURES, cv=split, test=None).run(model, "accuracy").predictions
    assert (rows["prediction"] == only).all()
    assert (rows[f"p_{only}"] == 1).all()


@pytest.mark.parametrize(
    "model",
    [
        XGB,
        RandomForestClassifier(5),
        MultiOutputClassifier(XGB),
        OneVsRestClassifier(DecisionTreeClassifier()),
        ClassifierChain(DecisionTreeClassifier()),
    ],
)
def test_multilabel(model):
    y = np.column_stack([CODES == 0, CODES > 0, CODES == 2]).astype(int)
    result = study(y, FEATURES, cv=KFold(2), test=None).run(model, ["accuracy", "roc_auc"])
    assert (result["accuracy"].value, result["roc_auc"].value) == (1, 1)


def test_a_label_that_is_no_class_is_an_error():
    class Unsure(SpyClassifier):
        def predict(self, X):
            return np.full(len(X), 9)

    with pytest.raises(FitError, match='predict returned "9", which is no class'):
        study().run(Unsure())


def test_several_outputs():
    y = np.column_stack([CODES * 1.5, CODES * -20.1])
    assert study(y, FEATURES).test(make_pipeline(StandardScaler(), Ridge(1e-6)))["r2"].value > 0.999


class Encoding(ClassifierMixin, BaseEstimator):
    """Keeps its own codes, and not the labels, as `classes_`."""

    def fit(self, X, y):
        self.inner_ = LogisticRegression().fit(X, y)
        self.classes_ = np.arange(len(self.inner_.classes_))
        return self

    def predict(self, X):
        return self.inner_.predict(X)

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)


def test_classes_that_are_no_labels_do_not_move_the_columns():
    own, plain = (
        study(CODES + 1, FEATURES, cv=3, test=None).run(model, ["log_loss"])["log_loss"].value
        for model in (Encoding(), LogisticRegression())
    )
    assert own == pytest.approx(plain)
