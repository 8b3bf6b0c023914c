"""Sources of tables for which a fitted model's score on new rows is known.

Made-up worlds give it with next to no error of its own: the noise is integrated out, and the features are
evenly spread quasi-random points.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import ndtr, ndtri, softmax
from scipy.stats import qmc
from sklearn import metrics


class Table(NamedTuple):
    X: object
    y: object
    roles: dict
    truth: object  # from a fitted model and a metric's name to its score on new rows


def normal_points(columns):
    return ndtri(qmc.Sobol(columns, seed=0).random(2**13))


@dataclass(frozen=True)
class Linear:
    """A linear signal of variance 1, and noise of variance 1."""

    columns: int = 10
    useful: int | None = None
    tails: float = np.inf  # the noise is Student's t with these degrees of freedom
    group: int = 1  # rows that share half the variance of their features and their noise
    memory: float = 0.0  # the correlation of each row's features and noise with those of the row before
    drift: float = 0.0  # how far the first slope moves over the table, at a steady pace
    wander: float = 0.0  # the same for a random walk, as a standard deviation

    def draw(self, rng, rows):
        X, noise, roles = rng.normal(size=(rows, self.columns)), rng.normal(size=rows), {}
        if np.isfinite(self.tails):
            noise = rng.standard_t(self.tails, rows) * np.sqrt(1 - 2 / self.tails)
        if self.group > 1:
            roles["group"] = group = np.arange(rows) // self.group
            X, noise = ((own + rng.normal(size=own.shape)[group]) / np.sqrt(2) for own in (X, noise))
        if self.memory or self.drift or self.wander:
            roles["time"] = np.arange(rows)
            X, noise = self._remembered(X), self._remembered(noise)
        # New rows are those of the next period, which is as long as a fold.
        steps = self.drift / rows + self.wander / np.sqrt(rows) * rng.normal(size=rows + rows // 6)
        shifts, later = np.split(steps.cumsum(), [rows])
        return Table(X, self.signal(X, shifts) + noise, roles, partial(self.truth, later))

    def signal(self, X, shifts):
        useful = self.useful or self.columns
        return X[:, :useful].sum(axis=1) / np.sqrt(useful) + shifts * X[:, 0]

    def truth(self, shifts, model, name):
        X, when = self.points[:, 1:], ndtr(self.points[:, 0])
        signal = self.signal(X, shifts[(when * len(shifts)).astype(int)])
        error = np.mean((signal - model.predict(X)) ** 2) + 1
        return {"rmse": np.sqrt(error), "r2": 1 - error / (signal.var() + 1)}[name]

    @cached_property
    def points(self):
        return normal_points(self.columns + 1)

    def _remembered(self, shocks):
        scale = np.sqrt(1 - self.memory**2)
        return lfilter([scale], [1, -self.memory], shocks, axis=0, zi=(1 - scale) * shocks[:1])[0]


@dataclass(frozen=True)
class Signs(Linear):
    """Two classes: whether the linear target is above 0."""

    def draw(self, rng, rows):
        table = super().draw(rng, rows)
        return table._replace(y=(table.y > 0).astype(int))

    def truth(self, shifts, model, name):
        chance = ndtr(self.signal(self.points[:, 1:], 0))
        return expected_score(model, name, self.points[:, 1:], np.column_stack([1 - chance, chance]))


@dataclass(frozen=True)
class Clouds:
    """A round Gaussian cloud for each class, all `distance` apart."""

    distance: float
    shares: tuple[float, ...] = (0.5, 0.5)
    columns: int = 5

    def draw(self, rng, rows):
        y = rng.choice(len(self.shares), rows, p=self.shares)
        return Table(rng.normal(size=(rows, self.columns)) + self.centres[y], y, {}, self.truth)

    def truth(self, model, name):
        return expected_score(model, name, *self.points)

    @property
    def centres(self):
        return np.eye(len(self.shares), self.columns) * self.distance / np.sqrt(2)

    @cached_property
    def points(self):
        """Rows, and each class's chance for them."""
        normal = normal_points(self.columns + 1)
        X = normal[:, 1:] + self.centres[np.cumsum(self.shares).searchsorted(ndtr(normal[:, 0]))]
        return X, softmax(X @ self.centres.T + np.log(self.shares), axis=1)


@dataclass(frozen=True)
class Housing:
    """Samples of the California housing table, with the truth measured on all its other rows."""

    path: str

    def draw(self, rng, rows):
        X, y = self.table
        drawn = rng.permutation(len(y)) < rows
        return Table(X[drawn], y[drawn], {}, partial(self.truth, X[~drawn], y[~drawn]))

    def truth(self, X, y, model, name):
        score = {"rmse": metrics.root_mean_squared_error, "r2": metrics.r2_score}[name]
        return score(y, model.predict(X))

    @cached_property
    def table(self):
        numbers = pd.read_csv(self.path).select_dtypes("number").dropna()
        y = numbers.pop("median_house_value")
        return numbers.to_numpy(), y.to_numpy()


def expected_score(model, name, X, chances):
    """Each row counts once for each class, weighted by its chance of being of that class."""
    if name == "accuracy":
        return chances[np.arange(len(X)), model.predict(X)].mean()
    if name == "balanced_accuracy":
        hits = chances * (model.predict(X)[:, None] == np.arange(chances.shape[1]))
        return np.mean(hits.sum(axis=0) / chances.sum(axis=0))
    if name == "f1":
        called = model.predict(X)
        return 2 * (chances[:, 1] @ called) / (chances[:, 1].sum() + called.sum())
    probabilities = model.predict_proba(X)
    if name == "log_loss":
        return -np.mean((chances * np.log(probabilities.clip(np.finfo(float).eps))).sum(axis=1))
    negative, positive = chances[np.argsort(-probabilities[:, 1])].T
    if name == "roc_auc":
        return negative @ (positive.cumsum() - positive / 2) / (negative.sum() * positive.sum())
    return positive @ (positive.cumsum() / np.arange(1, len(X) + 1)) / positive.sum()
