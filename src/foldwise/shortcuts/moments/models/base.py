"""What a kind of last step brings: its parameters, a fit from moments, and its outputs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from foldwise.data import Array
from foldwise.predictions import Output
from foldwise.shortcuts.moments.steps.features import Features
from foldwise.shortcuts.moments.sums.moments import Moments
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.rules import Params, Rules

# Arrays of sets x candidates x anything. NaN in the first marks a fit that is left to the real model.
Fitted: TypeAlias = tuple[Array, ...]


class Model(ABC):
    """A linear model, unless it says otherwise."""

    kinds: ClassVar[dict[str, Rules]]  # by `Step.label`
    varied: ClassVar[tuple[str, ...]] = ()  # the parameters in which the candidates of a family may differ
    outputs: ClassVar[tuple[Output, ...]] = ("predict",)
    classifies = False
    weighs = True  # whether it takes row weights
    sparse = False  # whether it follows the real model on sparse one-hot output
    diagonal = False  # whether it needs no products of two different columns
    cheap = False  # whether one real fit costs less than those products, on many columns

    def __init__(self, settings: Sequence[Params], targets: int) -> None:
        """Its candidates are each setting on each of `targets` copies of the target, shuffled or not."""
        self.settings, self.params, self.targets = settings, settings[0], targets

    def each(self, name: str) -> Array:
        return np.array([params[name] for params in self.settings], float)

    @abstractmethod
    def fit(self, features: Features, moments: Moments) -> Fitted:
        """The moments are finite, and those of the features less their offsets, then of the targets."""

    def scores(self, table: Table, rows: Array, fitted: Fitted) -> Array:
        """Sets x candidates x outputs or classes x rows."""
        coef, intercept = fitted
        values = table.times(rows, coef.reshape(len(coef), -1, coef.shape[-1]))
        values += intercept.reshape(len(coef), -1, 1)
        return values.reshape(*intercept.shape, -1)

    def trusted(self, scores: Array) -> Array:
        """Sets x candidates. A row that the real model would refuse has a score that is not finite."""
        return np.asarray(np.isfinite(scores).all(axis=(2, 3)))

    def output(self, output: Output, scores: Array, table: Table) -> Array:
        """Laid out like the scores."""
        return scores.astype(table.dtype, copy=False)


class Products(NamedTuple):
    """What a regression is fitted on, for each set. They are centred if the model has an intercept."""

    weight: Array
    gram: Array  # sets x features x features
    cross: Array  # sets x features x columns of the targets
    squares: Array  # sets x columns of the targets


class Regressor(Model):
    def fit(self, features: Features, moments: Moments) -> Fitted:
        width, centres = features.table.width, self.params.get("fit_intercept", True)
        weight, mean, squares, cross = moments[0].arrays
        if not centres:
            whole = mean + np.pad(features.offset, ((0, 0), (0, mean.shape[1] - width)))
            squares += weight[:, None] * whole**2
            cross += weight[:, None, None] * whole[:, :width, None] * whole[:, None, :]
        coef = self.solve(
            features, Products(weight, cross[..., :width], cross[..., width:], squares[:, width:])
        )
        if centres:
            intercept = mean[:, None, width:] - (coef @ mean[:, None, :width, None])[..., 0]
        else:
            intercept = (coef @ features.offset[:, None, :, None])[..., 0]
        shape = len(coef), len(self.settings) * self.targets, -1
        return linear(features, coef.reshape(*shape, width), intercept.reshape(shape))

    @abstractmethod
    def solve(self, features: Features, products: Products) -> Array:
        """Coefficients as sets x settings x columns of the targets x features. Uses up the products."""


class Classifier(Model):
    classifies = True

    def trusted(self, scores: Array) -> Array:
        """Rounding would settle a tie between classes, and would show in the differences of huge scores."""
        top = scores.max(axis=2, keepdims=True)
        close = (scores >= top - 1e-11 * (1 + np.abs(top))).sum(axis=(2, 3))
        clear = (close == scores.shape[3]) & (np.abs(top).max(axis=(2, 3)) < 1e6)
        return np.asarray(super().trusted(scores) & clear)

    def output(self, output: Output, scores: Array, table: Table) -> Array:
        if output == "predict":
            best, top = np.zeros(scores[:, :, 0].shape, np.intp), scores[:, :, 0]
            for position in range(1, scores.shape[2]):
                np.maximum(best, position * (scores[:, :, position] > top), out=best)
                top = np.maximum(top, scores[:, :, position])
            return best[:, :, None]
        if output == "predict_proba":
            scores = np.exp(scores - scores.max(axis=2, keepdims=True))
            scores /= scores.sum(axis=2, keepdims=True)
        elif scores.shape[2] == 2:
            scores = scores[:, :, 1:] - scores[:, :, :1]
        return super().output(output, scores, table)

    def priors(self, moments: Moments) -> Array:
        """Sets x classes; NaN where a class is missing, or the given ones do not match the classes."""
        given, weight = self.params["priors"], moments.weight.T
        if given is None:
            given = weight / weight.sum(axis=1, keepdims=True)
        elif len(given) != weight.shape[1]:
            given = np.nan
        return np.where(weight > 1e-7, np.asarray(given, float), np.nan)


def linear(features: Features, coef: Array, intercept: Array) -> Fitted:
    """A linear function of the features less their offsets, as one of the table's columns."""
    scaled = coef.reshape(len(coef), -1, coef.shape[-1]) * features.scale[:, None]
    return features.filling.pull_back(scaled).reshape(coef.shape), intercept


def worst_condition(table: Table) -> float:
    """Of the cross-products. Up to here, rounding moves predictions by less than is promised."""
    return 1e4 if table.has_float32 else 1e8
