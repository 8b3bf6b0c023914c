"""Models that leave a trace of each fit in a file, which the store does not track."""

import os
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.linear_model import LogisticRegression


def log_fit(log, *what):
    with open(log, "a") as file:
        file.write(f"{what}\n")


def fits(log):
    """Those since the last call."""
    lines = Path(log).read_text().splitlines() if os.path.exists(log) else []
    Path(log).write_text("")
    return lines


class Logged(RegressorMixin, BaseEstimator):
    """Ridge regression. It is interrupted once the log has `stop` lines, if a file beside the log says so."""

    def __init__(self, log=None, alpha=1.0, pause=0.0):
        self.log, self.alpha, self.pause = log, alpha, pause

    def fit(self, X, y):
        stop = Path(f"{self.log}.stop")
        if stop.exists() and len(Path(self.log).read_text().splitlines()) >= int(stop.read_text()):
            stop.unlink()
            raise KeyboardInterrupt
        log_fit(self.log, self.alpha, len(X), float(y.sum()))
        time.sleep(self.pause)
        X = np.asarray(X)
        self.coef_ = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ y)
        return self

    def predict(self, X):
        return np.asarray(X) @ self.coef_


def interrupt_after(log, count):
    Path(log).write_text("")
    Path(f"{log}.stop").write_text(str(count))


class LoggedClasses(ClassifierMixin, BaseEstimator):
    def __init__(self, log=None, C=1.0):
        self.log, self.C = log, C

    def fit(self, X, y):
        log_fit(self.log, self.C)
        self.model_ = LogisticRegression(C=self.C).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)

    def predict_proba(self, X):
        return self.model_.predict_proba(X)


def assert_same(one, other):
    """To the last bit."""
    assert one.predictions.equals(other.predictions)
    assert repr(one.estimates) == repr(other.estimates)
    if one.tuning:
        np.testing.assert_array_equal(one.tuning.inner_scores, other.tuning.inner_scores)
