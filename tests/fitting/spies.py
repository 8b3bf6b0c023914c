"""Estimators that record what they see. Column 0 of the features is the row's position."""

from itertools import takewhile
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin

import foldwise as fw

ROWS = 240
_rng = np.random.default_rng(0)
GROUP = _rng.permutation(np.arange(ROWS) // 6)
TIME = _rng.permutation(np.arange(ROWS) // 4)
WEIGHT = 1 + np.arange(ROWS) / 100
LABELS = _rng.permutation(np.arange(ROWS) % 2)
VALUES = _rng.normal(size=ROWS)
X = np.column_stack([np.arange(ROWS), _rng.normal(size=(ROWS, 2))])
HORIZON = 2
ROLES = {
    "group": {"group": GROUP},
    "time": {"time": TIME, "horizon": HORIZON},
    "both": {"group": GROUP, "time": TIME, "horizon": HORIZON},
}


class Seen(NamedTuple):
    kind: str  # fit, predict, prepare or transform
    fitted: np.ndarray
    rows: np.ndarray
    weight: np.ndarray | None = None


LOG, TEST = [], []


def ids(features):
    return np.asarray(features)[:, 0].round().astype(int)


def logged(kind):
    return [seen for seen in LOG if seen.kind == kind]


def study(y=LABELS, features=X, **roles):
    LOG.clear()
    made = fw.Study(features, y, **{"test": 0.2, "infer": False, "n_jobs": 1, **roles})
    TEST[:] = made.test_rows
    return made


def obeys(fitted, scored, roles):
    apart = "group" not in roles or not set(GROUP[fitted]) & set(GROUP[scored])
    return apart and ("time" not in roles or TIME[fitted].max() + HORIZON <= TIME[scored].min())


def in_blocks(fitted, scored, roles):
    """Like `obeys`, but training may also come after the block of time that is scored."""
    apart = "group" not in roles or not set(GROUP[fitted]) & set(GROUP[scored])
    inside = (TIME[fitted] + HORIZON > TIME[scored].min()) & (TIME[fitted] < TIME[scored].max() + HORIZON)
    return apart and ("time" not in roles or "group" in roles or not inside.any())


def held_out():
    """Each pair of a model's training rows and the rows that it predicted, up to the end of the fit.

    What follows is the finished model's work: the test set, and then the rows of the training score.
    """
    assert not any(np.isin(seen.fitted, TEST).any() for seen in LOG)
    inside = takewhile(lambda seen: not np.isin(seen.rows, TEST).any(), logged("predict"))
    return [(seen.fitted, seen.rows) for seen in inside]


class Spy(BaseEstimator):
    def __init__(self, knob=0):
        self.knob = knob

    def fit(self, X, y, sample_weight=None):
        self.rows_, self.classes_ = ids(X), np.unique(y)
        self.coef_ = np.arange(np.shape(X)[1], 0, -1)  # so that a selector keeps column 0
        LOG.append(Seen("fit", self.rows_, self.rows_, sample_weight))
        return self

    def noise(self, X):
        LOG.append(Seen("predict", self.rows_, ids(X)))
        return (ids(X) * 37 % 101 + 1) / 103


class SpyClassifier(ClassifierMixin, Spy):
    def predict(self, X):
        return self.classes_[(self.noise(X) > 0.5).astype(int)]

    def predict_proba(self, X):
        second = self.noise(X)
        return np.column_stack([1 - second, second])


class SpyRegressor(RegressorMixin, Spy):
    def predict(self, X):
        return self.noise(X)


class SpyStep(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None, sample_weight=None):
        self.rows_ = ids(X)
        LOG.append(Seen("prepare", self.rows_, self.rows_, sample_weight))
        return self

    def transform(self, X):
        LOG.append(Seen("transform", self.rows_, ids(X)))
        return X


class SpyFolds(SpyStep):
    """A step with folds of its own, which it logs as predictions."""

    def __init__(self, cv=3):
        self.cv = cv

    def fit(self, X, y=None):
        from sklearn.model_selection import check_cv

        LOG.extend(Seen("predict", ids(X)[a], ids(X)[b]) for a, b in check_cv(self.cv).split(X, y))
        return super().fit(X)
