"""Least squares, which takes the shortest solution where columns depend on each other."""

from typing import ClassVar

import numpy as np

from foldwise.data import Array
from foldwise.shortcuts.moments.models.base import Products, Regressor, worst_condition
from foldwise.shortcuts.moments.models.solvers import diagonal, solve_shifted
from foldwise.shortcuts.moments.steps.features import Features
from foldwise.shortcuts.rules import Rules, among, amount, flag, optional, whole

_NOISE = 1e-14  # the share of the largest eigenvalue that rounding makes of a zero


class LeastSquares(Regressor):
    kinds: ClassVar[dict[str, Rules]] = {
        "sklearn.LinearRegression": {
            "fit_intercept": flag,
            "copy_X": flag,
            "tol": amount,
            "n_jobs": optional(whole),
            "positive": among(False),
        }
    }

    def solve(self, features: Features, products: Products) -> Array:
        gram, cross, worst = products.gram, products.cross, worst_condition(features.table)
        # The real solver drops the directions whose eigenvalue is below this share of the largest.
        cutoff = self.params["tol"] ** 2
        drops_zeros = cutoff >= 10 * _NOISE
        if drops_zeros:
            squares = diagonal(gram)
            squares += (squares == 0) * squares.max(axis=1, keepdims=True)  # such a column then gets a 0
        coef = solve_shifted(gram, cross, np.zeros(1), worst, 0.5 / max(cutoff, _NOISE))
        left = np.isnan(coef[:, 0, 0, 0])
        if left.any() and drops_zeros and not features.table.has_float32:
            coef[left, 0] = _shortest(gram[left], cross[left], max(2 * cutoff, 10 / worst))
        coef[features.filling.sparse] = np.nan
        return coef


def _shortest(gram: Array, cross: Array, least: float) -> Array:
    """Trusted only where every direction is either plainly there or plainly not."""
    values, vectors = np.linalg.eigh(gram)
    there, absent = values > least * values[:, -1:], values < _NOISE * values[:, -1:]
    inverse = np.where(there, 1 / values, np.where(absent, 0, np.nan))
    return np.asarray((cross.mT @ vectors * inverse[:, None]) @ vectors.mT)
