"""The one-hot columns, for all the levels that any training set may have."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldwise.data import Array
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.moments.table.columns import categories
from foldwise.shortcuts.moments.table.recipe import Branch, Recipe
from foldwise.shortcuts.spread import spread


@dataclass(frozen=True, eq=False)
class Encoded:
    """The one-hot columns of one of the user's."""

    branch: Branch
    levels: Array  # in sorted order, with any for missing values last
    imputed: bool  # whether the last is to be merged into another
    fill: int | None  # which other, where that is a constant


def encode(recipe: Recipe, X: Any) -> tuple[Array, list[Encoded]]:
    """For each row and encoded column, the position of its 1 among all the one-hot columns."""
    columns = [(branch, column) for branch in recipe.branches if branch.encoder for column in branch.columns]
    found = spread(lambda each: _coded(each[0], X, each[1]), columns, 8 * X.shape[0] * len(columns))
    starts = np.cumsum([0, *(len(each.levels) for _, each in found)])
    codes, encoded = np.empty((X.shape[0], len(columns)), np.min_scalar_type(starts[-1])), []
    for at, (own, each) in enumerate(found):
        codes[:, at] = own + codes.dtype.type(starts[at])
        encoded.append(replace(each, levels=each.levels + starts[at]))
    return codes, encoded


def _coded(branch: Branch, X: Any, column: int) -> tuple[Array, Encoded]:
    """Each row's level, and the levels, both counted from 0."""
    codes, values, nan = categories(X, column)
    missing = bool((codes < 0).any())
    imputer = branch.imputer if missing else None
    if imputer and not nan:
        raise Declined("an imputer meets None, which it does not take for a missing value")
    fill: Any = None
    if imputer and imputer["strategy"] == "constant":
        default = "missing_value" if values and isinstance(values[0], str) else 0
        fill = default if imputer["fill_value"] is None else imputer["fill_value"]
    ranks = {value: rank for rank, value in enumerate(sorted({*values, fill} - {None}))}
    levels = np.array([*map(ranks.get, values), len(ranks)], np.min_scalar_type(len(ranks)))
    return levels[codes], Encoded(branch, np.arange(len(ranks) + missing), bool(imputer), ranks.get(fill))
