"""Lasso and the elastic net: scikit-learn's own coordinate descent, from zero, on the cross-products."""

from typing import ClassVar

import numpy as np
from scipy.linalg import lapack
from sklearn import config_context

from foldwise.data import Array
from foldwise.shortcuts.moments.models.base import Products, Regressor
from foldwise.shortcuts.moments.models.solvers import equilibrated
from foldwise.shortcuts.moments.steps.features import Features
from foldwise.shortcuts.rules import Params, Rules, among, amount, count, flag, seed, share

_RULES: Rules = {
    "alpha": lambda value: amount(value) and value > 0,
    "fit_intercept": flag,
    "precompute": flag,
    "max_iter": count,
    "copy_X": flag,
    "tol": lambda value: amount(value) and value >= 1e-12,  # any less, and rounding decides when it stops
    "warm_start": flag,
    "positive": flag,
    "random_state": seed,
    "selection": among("cyclic"),
}


class LassoModel(Regressor):
    kinds: ClassVar[dict[str, Rules]] = {
        "sklearn.Lasso": _RULES,
        "sklearn.ElasticNet": {**_RULES, "l1_ratio": share},
    }
    varied = ("alpha", "l1_ratio")
    cheap = True
    sparse = True

    def solve(self, features: Features, products: Products) -> Array:
        table = features.table
        # The order of the columns is the order of the steps, so it must be the real one.
        order = np.concatenate([table.outputs(branch) for branch in table.recipe.branches])
        sets, width, targets = products.cross.shape
        coef = np.zeros((sets, len(self.settings), targets, width))
        with config_context(skip_parameter_validation=True):
            for at, target in np.ndindex(sets, targets):
                rows, kept = features.rows.item(at), order[features.filling.kept[at, order]]
                cross = products.cross[at, :, target]
                joint = np.block([[products.gram[at], cross[:, None]], [cross, products.squares[at, target]]])
                # The real model scales the weights to an average of 1, and its penalty by the rows.
                root = _root(joint * (rows / products.weight[at]))
                X, y = np.asfortranarray(root[:, kept]), root[:, -1].copy()
                coef[at, :, target][:, kept] = [_descend(params, X, y, rows) for params in self.settings]
        return coef


def _root(products: Array) -> Array:
    """A few made-up rows with these cross-products, which are all that the steps depend on.

    The target is factored with the features. Solving for it afterwards loses digits where they are collinear.
    """
    correlations, scale = equilibrated(products)
    factor, pivots, rank, _ = lapack.dpstrf(correlations)
    return np.asarray(np.triu(factor)[: max(rank, 1), np.argsort(pivots)] / scale)


def _descend(params: Params, X: Array, y: Array, rows: float) -> Array:
    from sklearn.linear_model import enet_path

    _, coef, _ = enet_path(
        X,
        y,
        alphas=[params["alpha"] * rows / len(X)],
        l1_ratio=params.get("l1_ratio", 1.0),
        precompute=False,
        check_input=False,
        **{name: params[name] for name in ("positive", "tol", "max_iter")},
    )
    return np.asarray(coef[:, 0])
