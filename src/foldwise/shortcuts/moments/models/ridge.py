"""Ridge regression."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy.sparse.linalg import cg

from foldwise.data import Array
from foldwise.shortcuts.moments.models.base import Products, Regressor, worst_condition
from foldwise.shortcuts.moments.models.solvers import solve_shifted
from foldwise.shortcuts.moments.steps.features import Features
from foldwise.shortcuts.rules import Rules, among, amount, count, flag, optional, seed

_SHAKES = (1e-13, -1e-14, 1e-15)  # the likeliest to fail comes first


class RidgeModel(Regressor):
    kinds: ClassVar[dict[str, Rules]] = {
        "sklearn.Ridge": {
            "alpha": amount,
            "fit_intercept": flag,
            "copy_X": flag,
            "max_iter": optional(count),
            "tol": amount,
            "solver": among("auto", "cholesky", "svd"),
            "positive": among(False),
            "random_state": seed,
        }
    }
    varied = ("alpha",)
    sparse = True

    def solve(self, features: Features, products: Products) -> Array:
        width, alphas, sparse = features.table.width, self.each("alpha"), features.filling.sparse
        gram, cross = products.gram, products.cross
        # With few training rows, new rows reach into the very directions that are least settled.
        worst = worst_condition(features.table) / (10 if features.rows.min() < 2 * width else 1)
        if not sparse.any():
            return solve_shifted(gram, cross, alphas, worst)
        coef = np.full((len(gram), len(alphas), cross.shape[2], width), np.nan)
        if not sparse.all():
            coef[~sparse] = solve_shifted(gram[~sparse], cross[~sparse], alphas, worst)
        tall = features.filling.kept.sum(axis=1) <= features.rows
        for at in np.flatnonzero(sparse & tall) if self.params["solver"] == "auto" else ():
            kept = features.filling.kept[at]
            own, coef[at] = gram[at][np.ix_(kept, kept)], 0
            coef[at][..., kept] = [
                [self._descend(own, a, each) for each in cross[at, kept].T] for a in alphas
            ]
        return coef

    def _descend(self, gram: Array, alpha: float, cross: Array) -> Array:
        """On sparse features Ridge runs conjugate gradients, and stops well short of the solution.

        Their steps can magnify rounding. So they are taken again on slightly shaken numbers, and trusted
        only if the fitted values stay within the solver's tolerance, and near enough to the solution.
        """
        tol, limit = self.params["tol"], self.params["max_iter"]
        shifted = gram + alpha * np.eye(len(gram))
        coef = cg(shifted, cross, rtol=tol, maxiter=limit)[0]

        def gaps() -> Iterator[Array]:
            for shake in 1 + np.outer(_SHAKES, np.cos(np.arange(len(gram)) ** 2)):
                yield cg(shifted * np.outer(shake, shake), cross, rtol=tol, maxiter=limit)[0] - coef
            yield (cg(shifted, cross, rtol=tol / 1000)[0] - coef) / 50

        allowed = max(tol, 1e-9) ** 2 * (coef @ gram @ coef)
        return np.where(all(gap @ gram @ gap <= allowed for gap in gaps()), coef, np.nan)
