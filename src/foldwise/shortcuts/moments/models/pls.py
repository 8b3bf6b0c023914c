"""Partial least squares. The fit with the most components passes through all the smaller ones."""

from typing import ClassVar

import numpy as np

from foldwise.data import Array
from foldwise.predictions import Output
from foldwise.shortcuts.moments.models.base import Regressor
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

    def solve(self, features: Features, weight: Array, products: Array) -> Array:
        width, counts = features.table.width, self.each("n_components").astype(int)
        spread = np.sqrt(nonzero(diagonal(products) / (weight[:, None] - 1))) ** self.params["scale"]
        products /= spread[:, :, None] * spread[:, None, :]
        gram, cross, squares = products[:, :width, :width], products[:, width:, :width], diagonal(products)
        shape = len(gram), self.targets, -1
        path = self._path(
            gram, cross.reshape(*shape, width), squares[:, width:].reshape(shape), min(counts.max(), width)
        )
        coef = path[:, counts.clip(max=width) - 1].reshape(len(gram), len(counts), -1, width)
        coef *= spread[:, None, width:, None] / spread[:, None, None, :width]
        coef[counts > np.minimum(features.filling.kept.sum(axis=1), weight - 1)[:, None]] = np.nan
        coef[features.filling.sparse | ~features.exact_constants()] = np.nan
        return coef

    def output(self, output: Output, scores: Array, table: Table) -> Array:
        return scores  # float64, whatever the features are

    def _path(self, gram: Array, cross: Array, squares: Array, components: int) -> Array:
        """Sets x components x shuffles x outputs x features. `cross` lacks the second of those axes."""
        sets, shuffles, _, width = cross.shape
        weights, loadings, rotations = np.zeros((3, sets, shuffles, components, width))
        path, left = np.empty((sets, components, *cross.shape[1:])), squares.copy()
        for step in range(components):
            # The target's residuals owe nothing to earlier weights, but rounding would bring those back.
            cross = cross - cross @ weights.mT @ weights
            spent = (left <= _SPENT * squares)[:, :, None].any(axis=-1, keepdims=True)
            weight = np.where(spent, np.nan, self._direction(cross))
            rotation = weight - weight @ loadings.mT @ rotations
            image = (rotation[:, :, 0] @ gram)[:, :, None]
            variance = image @ rotation.mT
            # With the features' rank used up, a direction either has no variance or is not a new one.
            variance[variance <= _SPENT * (rotation**2 @ diagonal(gram)[:, None, :, None])] = np.nan
            variance[rotation @ rotation.mT < 0.99] = np.nan
            gains = cross @ weight.mT / variance
            cross = cross - gains * image
            left -= (gains**2 * variance)[..., 0]
            path[:, step] = gains * rotation
            for kept, new in ((weights, weight), (loadings, image / variance), (rotations, rotation)):
                kept[:, :, step] = new[:, :, 0]
        return np.cumsum(path, axis=1)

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
