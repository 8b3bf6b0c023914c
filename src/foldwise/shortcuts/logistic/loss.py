"""The penalised log loss of many models at once: two matrix products a block of rows serve them all."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from foldwise.data import Array
from foldwise.shortcuts.logistic.design import Design

_SCORES, _VALUES = 2**15, 2**17  # in a block of rows, so that the passes over it stay in the cache
_FEW = 6  # vectors, up to which BLAS takes longer to rearrange a matrix than to multiply each by it
_LARGEST = 500  # score, for its exponential to be far from overflow


@dataclass(frozen=True, eq=False)
class LogLoss:
    """A problem is one candidate on one fold. Its unknowns are, for each score, the coefficients of the
    scaled columns and then the intercept. Two classes have one score, and more have one each.
    """

    design: Design
    labels: Array  # targets x trained rows; there are several targets where they are permuted
    weight: Array | None  # of the trained rows
    fold: Array  # of each problem, as are the next three
    target: Array
    class_weight: Array  # problems x classes, such that a problem's row weights add up to 1
    penalty: Array
    intercept: bool

    @property
    def shape(self) -> tuple[int, int]:
        classes = self.class_weight.shape[1]
        return 1 if classes == 2 else classes, self.design.X.shape[1] + 1

    def __call__(self, problems: Array, unknowns: Array) -> tuple[Array, Array]:
        slopes, intercepts = self.unscaled(problems, unknowns)
        value, by_slope, by_intercept = (
            np.zeros(len(problems)),
            np.zeros(slopes.shape),
            np.zeros(intercepts.shape),
        )
        class_weight = self.class_weight[problems]
        # Where all classes weigh the same, the sums are weighted in place of each row.
        common = class_weight[:, 0] if self._even else np.ones(len(problems))
        for rows, X in self._blocks:
            labels = self.labels[self.target[problems] if len(self.labels) > 1 else slice(None), rows]
            weights = self.design.counts[self.fold[problems], rows].astype(float)
            if self.weight is not None:
                weights *= self.weight[rows]
            if not self._even:
                weights *= np.take_along_axis(class_weight, labels, axis=1)
            errors = scores(X, slopes, intercepts)
            value += (_binomial if errors.shape[1] == 1 else _multinomial)(errors, labels, weights)
            by_slope += _product(errors, X)
            by_intercept += errors.sum(axis=2, keepdims=True)
        shift, stretch = self._scaler(problems)
        penalty, coefficients = self.penalty[problems], unknowns.reshape(-1, *self.shape)[..., :-1]
        gradient = np.concatenate(
            [(by_slope - by_intercept * shift) * stretch, by_intercept * self.intercept], axis=2
        )
        gradient *= common[:, None, None]
        gradient[..., :-1] += penalty[:, None, None] * coefficients
        value = value * common + penalty / 2 * np.vecdot(coefficients, coefficients).sum(axis=1)
        return value, gradient.reshape(unknowns.shape)

    def unscaled(self, problems: Array, unknowns: Array) -> tuple[Array, Array]:
        """The same models as slopes and intercepts on the design's own columns."""
        shift, stretch = self._scaler(problems)
        unknowns = unknowns.reshape(-1, *self.shape)
        slopes = unknowns[..., :-1] * stretch
        return slopes, unknowns[..., -1:] - np.vecdot(slopes, shift)[..., None]

    def _scaler(self, problems: Array) -> tuple[Array, Array]:
        folds = self.fold[problems] if len(self.design.counts) > 1 else slice(None)
        return self.design.shift[folds, None], self.design.stretch[folds, None]

    @cached_property
    def _even(self) -> bool:
        return bool((self.class_weight == self.class_weight[:, :1]).all())

    @cached_property
    def _blocks(self) -> list[tuple[slice, Any]]:
        X, size = self.design.X, self.labels.shape[1]
        height = max(_SCORES // (len(self.fold) * self.shape[0]), 256)
        if sparse.issparse(X):  # each block costs a pass over the unknowns, so it must hold many more values
            height = max(height, 32 * X.shape[1] * X.shape[0] // max(X.nnz, 1))
        else:
            height = min(height, max(_VALUES // X.shape[1], 64))
        runs = [slice(start, min(start + height, size)) for start in range(0, size, height)]
        return [(rows, X[rows]) for rows in runs]


def scores(X: Any, slopes: Array, intercepts: Array) -> Array:
    """Models x scores x rows."""
    found = _product(slopes, X.T)
    found += intercepts
    return found


def _product(vectors: Array, matrix: Any) -> Array:
    flat = vectors.reshape(-1, matrix.shape[0])
    one_by_one = len(flat) <= _FEW and not sparse.issparse(matrix)
    product = (flat[:, None] if one_by_one else flat) @ matrix
    return np.ascontiguousarray(product).reshape(*vectors.shape[:2], -1)


def _binomial(found: Array, labels: Array, weights: Array) -> Array:
    """Each model's loss. The scores are replaced by the loss's derivatives in them."""
    against, signs = found[:, 0], 1 - 2 * labels.astype(float)
    against *= signs
    value = np.zeros(len(found))
    if against.max() > _LARGEST:  # up there, log(1 + exp(score)) is the score itself
        value += np.vecdot(np.maximum(against - _LARGEST, 0), weights)
        np.minimum(against, _LARGEST, out=against)
    odds = np.exp(against, out=against)
    totals = odds + 1
    odds /= totals
    odds *= weights
    odds *= signs
    value += np.vecdot(np.log(totals, out=totals), weights)
    return value


def _multinomial(found: Array, labels: Array, weights: Array) -> Array:
    """As `_binomial`. A row's scores add up to 0, so its exponentials cannot all vanish."""
    models, classes, rows = found.shape
    flat = found.reshape(-1)
    true = (labels.astype(np.intp) * rows + np.arange(rows)) + np.arange(models)[:, None] * (classes * rows)
    if flat.max() > _LARGEST:
        found -= found.max(axis=1, keepdims=True)
    own = flat.take(true)
    totals = np.exp(found, out=found).sum(axis=1)
    found *= (weights / totals)[:, None]
    flat[true] -= weights
    value: Array = np.vecdot(np.log(totals) - own, weights)
    return value
