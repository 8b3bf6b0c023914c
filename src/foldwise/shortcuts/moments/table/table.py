"""The columns whose moments are taken, which are the same for every training set.

They are a one-hot column for each level of each encoded column, then the numbers with 0 where one is
missing, then a flag for each column that misses some. Any features that a recipe makes are sums of these.
"""

from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from foldwise.data import Array
from foldwise.plan import Segments
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.moments.table.columns import (
    gather,
    gather_columns,
    numeric_parts,
    precision,
)
from foldwise.shortcuts.moments.table.encoding import encode
from foldwise.shortcuts.moments.table.recipe import Branch, Recipe

_SAMPLE = 33  # rows that place the origin
_GATHERED = 2**19  # numbers read at once from a table that is kept column by column
_SHORTEST = 256  # rows of a segment that are worth a matrix product


class Table:
    """Positions of "numbers" count the numeric columns alone, and other positions count all columns."""

    def __init__(self, recipe: Recipe, X: Any) -> None:
        self.recipe, self.rows = recipe, X.shape[0]
        self.codes, self.encoded = encode(recipe, X)
        self.levels = sum(len(each.levels) for each in self.encoded)

        # The numbers. `numeric` has those of each branch.
        branches = [branch for branch in recipe.branches if not branch.encoder]
        columns = [column for branch in branches for column in branch.columns]
        owners = np.repeat(np.arange(len(branches)), [len(branch.columns) for branch in branches])
        self.numeric = {branch: np.flatnonzero(owners == at) for at, branch in enumerate(branches)}
        self.parts = numeric_parts(X, columns) if columns else [np.empty((self.rows, 0))]
        self.by_rows = len(self.parts) == 1 and self.parts[0].flags.c_contiguous

        # The flags: one for each of the `gappy` numbers, in which an imputer has values to fill in.
        self.imputed = np.array([bool(branch.imputer) for branch in branches], bool)[owners]
        self.gappy = np.flatnonzero(self.imputed & (self.imputed.any() and self._misses()))
        self.flags = self.levels + len(columns) + np.arange(len(self.gappy))
        self.width = self.levels + len(columns) + len(self.gappy)
        self.filled, self.markers = self._filled()

        # The real pipeline's precision. Past a mean of `farthest` times its spread, a column loses digits.
        kinds = [_float_type(branch, precision(X, branch.columns)) for branch in branches]
        self.dtype = np.result_type(*kinds, *([np.float64] if self.encoded else []))
        self.has_float32 = np.float32 in kinds
        self.farthest = 1e2 if self.has_float32 else 1e5
        self.origin, self.remoteness = self._origin()
        self.centred = self._centred()

    def require_digits(self, recentred: bool) -> None:
        """Decline before the pass where a sample shows that `Features.precise` would refuse every fold."""
        safe = self.centred[self.levels :][: len(self.origin)] & recentred
        if (self.remoteness[~safe] > self.farthest).any():
            raise Declined("a column lies so far from 0 that the real model loses digits")

    def read(self, rows: Array) -> Array:
        """All columns of sets x rows: a new array, or a view of the user's that cannot be written to."""
        if not self.levels:
            return self.numbers(rows)
        values = np.zeros((*rows.shape, self.width))
        np.put_along_axis(values, self.codes[rows], 1, axis=-1)
        values[..., self.levels :] = self.numbers(rows)
        return values

    def numbers(self, rows: Array) -> Array:
        """All but the one-hot columns."""
        values = self._take(rows)
        if self.origin.any():
            values = np.subtract(values, self.origin, out=values if values.flags.writeable else None)
        if not len(self.gappy):
            return values
        missing = np.isnan(values)
        missing &= self.imputed
        return np.concatenate([np.where(missing, 0, values), missing.take(self.gappy, axis=-1)], axis=-1)

    def times(self, rows: Array, coef: Array) -> Array:
        """Multiply sets x outputs x columns by the columns of sets x rows, to sets x outputs x rows."""
        product: Array = coef[..., self.levels :] @ self.numbers(rows).mT
        if self.levels:
            by_level = coef[..., : self.levels].mT.reshape(-1, coef.shape[1])
            codes = self.codes[rows] + self.levels * np.arange(len(rows))[:, None, None]
            product += by_level.take(np.moveaxis(codes, -1, 0), axis=0).sum(axis=0).mT
        return product

    def abreast(self, segments: Segments) -> tuple[int, int] | None:
        """How many segments to read at once, and how many rows of each; None for one at a time.

        Shuffled folds lie between each other. Read alone, each would fetch all of every column from memory.
        """
        most = _GATHERED // (self.width + 1)
        count = min(len(segments), most // max(_SHORTEST, self.width))
        if self.by_rows or count < 2 or not len(segments.rows) or _is_run(segments.rows[:_SHORTEST]):
            return None
        return count, most // count

    def column(self, number: int) -> Array:
        """One column of numbers, about its origin, with NaN where one is missing."""
        values = self.parts[0][:, number] if len(self.parts) == 1 else self.parts[number]
        return np.asarray(np.subtract(values, self.origin[number], dtype=float))

    def fill_in(self, values: Array, fill: Array) -> Array:
        """Impute ... x sets x rows x columns in place, with `fill` as sets x 1 x filled columns."""
        if len(self.filled):
            values[..., self.filled] += fill * values[..., self.markers]
        return values

    def outputs(self, branch: Branch) -> Array:
        """A branch's columns, in the order that its real steps put them out."""
        if branch.encoder:
            return np.concatenate([each.levels for each in self.encoded if each.branch is branch])
        own = self.numeric[branch]
        return np.concatenate(
            [self.levels + own, self.flags[(self.gappy >= own[0]) & (self.gappy <= own[-1])]]
        )

    def _take(self, rows: Array) -> Array:
        first = self.parts[0]
        if len(self.parts) > 1:
            return gather_columns(self.parts, rows)
        if first.dtype == float and _is_run(rows.ravel()):
            view = first[rows.flat[0] :][: rows.size].reshape(*rows.shape, first.shape[1])
            view.flags.writeable = False
            return view
        return gather(first, rows)

    def _filled(self) -> tuple[Array, Array]:
        """The columns that an imputer may add to, and for each the column that marks the missing rows."""
        levels = [each.levels for each in self.encoded if each.imputed]
        return (
            np.concatenate([*(own[:-1] for own in levels), self.levels + self.gappy]),
            np.concatenate([*(np.full(len(own) - 1, own[-1]) for own in levels), self.flags]),
        )

    def _misses(self) -> Array:
        return np.asarray(np.isnan(np.hstack([part.min(axis=0) for part in self.parts])))

    def _origin(self) -> tuple[Array, Array]:
        """A typical value of each column that lies far from 0, so that its means keep their digits; and
        how many times its usual range each column lies from 0, or 0 for one that seems constant.
        """
        sample = np.sort(self._take(np.arange(_SAMPLE) * (self.rows - 1) // (_SAMPLE - 1)), axis=0)
        finite = np.isfinite(sample)
        ranks = (finite.sum(axis=0) * np.array([[0.1], [0.5], [0.9]])).astype(np.intp)
        low, middle, high = np.where(finite, sample, 0)[ranks, np.arange(sample.shape[1])]
        size, usual = np.abs(middle), high - low
        far = size / 100 > usual
        far[self.gappy] = True
        return np.where(far, middle, 0), size / np.where(usual > 1e-13 * size, usual, np.inf)

    def _centred(self) -> Array:
        """The columns whose very first step takes their mean away, and so loses no digits."""
        centred = np.zeros(self.width, bool)
        for branch in self.recipe.branches:
            for first in (*branch.scalers, *self.recipe.scalers)[:1]:
                centred[self.outputs(branch)] = first.kind is StandardScaler and first.params["with_mean"]
        centred[self.filled] = False
        return centred


def _is_run(rows: Array) -> bool:
    return bool(rows[0] >= 0 and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all())


def _float_type(branch: Branch, found: np.dtype[Any]) -> type:
    imputer = branch.imputer
    if imputer and imputer["strategy"] in ("constant", "most_frequent"):
        fill = imputer["fill_value"]
        if found.kind == "b" or not (fill is None or np.can_cast(type(fill), found, "same_kind")):
            raise Declined("an imputer's fill_value is of another kind than its columns")
    return np.float32 if found == np.float32 else np.float64
