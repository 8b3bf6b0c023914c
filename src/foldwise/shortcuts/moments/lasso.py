"""Lasso and the elastic net: scikit-learn's own coordinate descent, from zero, on the cross-products."""

from typing import ClassVar

import numpy as np
from sklearn import config_context
from sklearn.linear_model import ElasticNet, Lasso, enet_path

from foldwise.data import Array
from foldwise.shortcuts.moments.features import Features
from foldwise.shortcuts.moments.model import Regressor
from foldwise.shortcuts.moments.rules import Params, Rules, among, amount, count, flag, seed, share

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
    kinds: ClassVar[dict[type, Rules]] = {Lasso: _RULES, ElasticNet: {**_RULES, "l1_ratio": share}}
    varied = ("alpha", "l1_ratio")
    cheap = True

    def solve(self, features: Features, weight: Array, products: Array) -> Array:
        table = features.table
        # The order of the columns is the order of the steps, so it must be the real one.
        order = np.concatenate([table.outputs(branch) for branch in table.recipe.branches])
        coef = np.zeros((len(products), len(self.settings), products.shape[1] - table.width, table.width))
        with config_context(skip_parameter_validation=True):
            for at, rows in enumerate(features.rows):
                kept = order[features.filling.kept[at, order]]
                own = products[at] * (rows / weight[at])  # the real model scales the weights to average 1
                gram = own[np.ix_(kept, kept)]
                for target, column in enumerate(range(table.width, len(own))):
                    problem = gram, own[column, kept], own[column, column], rows
                    coef[at, :, target][:, kept] = [_descend(params, *problem) for params in self.settings]
        return coef


def _descend(params: Params, gram: Array, cross: Array, squares: float, rows: float) -> Array:
    """Of the rows it reads only their count and the target's length, so one row stands in for them."""
    path = enet_path(
        np.zeros((1, len(gram))),
        np.sqrt([squares]),
        alphas=[params["alpha"] * rows],
        l1_ratio=params.get("l1_ratio", 1.0),
        precompute=gram,
        Xy=cross,
        check_input=False,
        **{name: params[name] for name in ("positive", "tol", "max_iter", "random_state")},
    )
    return np.asarray(path[1][:, 0])
