"""Partial least squares. The fit with the most components passes through all the smaller ones."""

from typing import ClassVar

import numpy as np

from foldwise.data import Array
from foldwise.predictions import Output
from foldwise.shortcuts.moments.models.base import Products, Regressor
from foldwise.shortcuts.moments.models.solvers import diagonal
from foldwise.shortcuts.moments.steps.features import Features
from foldwise.shortcuts.moments.sums.moments import nonzero
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.rules import Rules, amount, count, flag

_SPENT = 1e-8  # the share of a variance below which what is left of it has too few digits


class PartialLeastSquares(Regressor):
    kinds: ClassVar[dict[str, Rules]] = {
        "sklearn.PLSRegression": {
            "n_components": count,
            "scale": flag,
            "max_iter": lambda value: count(value) and value > 1,
            "tol": amount,
            "copy": flag,
        }
    }
    varied = ("n_components",)
    weighs = False
    cheap = True

    def solve(self, features: Features, products: Products) -> Array:
        (weight, gram, cross, squares), counts = products, self.each("n_components").astype(int)
        sets, width, _ = cross.shape
        x_spread, y_spread = (
            np.sqrt(nonzero(each / (weight[:, None] - 1))) ** self.params["scale"]
            for each in (diagonal(gram), squares)
        )
        cross = (cross.mT / y_spread[:, :, None] / x_spread[:, None]).reshape(sets, self.targets, -1, width)
        gram /= x_spread[:, :, None] * x_spread[:, None]
        squares = (squares / y_spread**2).reshape(cross.shape[:3])
        path = self._path(gram, cross, squares, min(counts.max(), width))
        coef = path[:, counts.clip(max=width) - 1].reshape(sets, len(counts), -1, width)
        coef *= y_spread[:, None, :, None] / x_spread[:, None, None]
        coef[counts > np.minimum(features.filling.kept.sum(axis=1), weight - 1)[:, None]] = np.nan
        coef[features.filling.sparse | ~features.exact_constants()] = np.nan
        return coef

    def output(self, output: Output, scores: Array, table: Table) -> Array:
        return scores  # float64, whatever the features are

    def _path(self, gram: Array, cross: Array, squares: Array, components: int) -> Array:
        """Sets x components x shuffles x outputs x features. `cross` lacks the second of those axes."""
        sets, shuffles, outputs, width = cross.shape
        weights, loadings, rotations = np.zeros((3, sets, shuffles, components, width))
        gains, variances = np.empty((sets, shuffles, components, outputs)), np.empty(weights.shape[:3])
        for step in range(components):
            # The target's residuals owe nothing to earlier weights, but rounding would bring those back.
            cross = cross - cross @ weights.mT @ weights
            weight = self._direction(cross)
            rotation = weight - weight @ loadings.mT @ rotations
            image = (rotation[:, :, 0] @ gram)[:, :, None]
            variance = image @ rotation.mT
            gain = cross @ weight.mT / variance
            cross -= gain * image
            at = np.s_[:, :, step : step + 1]
            weights[at], loadings[at], rotations[at] = weight, image / variance, rotation
            gains[at], variances[at] = gain.mT, variance[..., 0]
        explained = gains**2 * variances[..., None]
        left = squares[:, :, None] - (np.cumsum(explained, axis=2) - explained)
        # With the features' rank used up, a direction either has no variance or is not a new one.
        sound = (left > _SPENT * squares[:, :, None]).all(axis=3) & (np.vecdot(rotations, rotations) >= 0.99)
        sound &= variances > _SPENT * np.vecdot(rotations**2, diagonal(gram)[:, None, None])
        gains[~sound] = np.nan
        return np.cumsum(gains[..., None] * rotations[:, :, :, None], axis=2).swapaxes(1, 2)

    def _direction(self, cross: Array) -> Array:
        """The real model's power iteration: from the first output, and with its rule for stopping."""
        weight = _unit(cross[:, :, :1])
        if cross.shape[2] == 1:
            return weight
        moving = np.ones(weight[..., :1].shape, bool)
        for _ in range(self.params["max_iter"] - 2):
            stepped = np.where(moving, _unit(weight @ cross.mT @ cross), weight)
            moving &= ((stepped - weight) ** 2).sum(axis=-1, keepdims=True) >= self.params["tol"]
            weight = stepped
            if not moving.any():
                break
        return np.where(moving, np.nan, weight)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(vectors @ vectors.mT))
