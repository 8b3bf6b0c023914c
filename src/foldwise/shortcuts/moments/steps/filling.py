"""Imputers and encoders, fitted on each training set, as a change of the table's variables."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from foldwise.data import Array
from foldwise.plan import Segments
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.moments.sums.moments import Moments
from foldwise.shortcuts.moments.table.encoding import Encoded
from foldwise.shortcuts.moments.table.recipe import Branch
from foldwise.shortcuts.moments.table.table import Table

# Quantiles of some of the table's columns of numbers, as shares x sets x columns.
Quantiles: TypeAlias = Callable[[Array, tuple[float, ...]], Array]


class Filling:
    """In each set, column j becomes itself plus `fill[j]` times the column that marks its missing rows.

    A column is not `kept` where the real steps would not put it out, like a level that the set lacks.
    A set is not `usable` where they would fail or warn.
    """

    def __init__(
        self, table: Table, plain: Moments, quantiles: Quantiles, validated: Callable[[], Segments]
    ) -> None:
        self.table, self.rows, self.raw = table, plain.weight, plain.mean[:, : table.width]
        self.usable, self.sparse = self.rows > 0, np.zeros(len(self.rows), bool)
        self.kept = np.ones(self.raw.shape, bool)
        self.fill = np.zeros(self.raw.shape)
        for branch in table.numeric if len(table.gappy) else ():
            self._impute_numbers(branch, quantiles)
        for encoded in table.encoded:
            self._impute_levels(encoded)
        self.fills = self.fill[:, None, table.filled]
        if table.levels:
            self._encode(validated)

    def apply(self, moments: Moments) -> Moments:
        """The moments of the filled columns. Uses up the given ones."""
        table, (weight, mean, squares, cross) = self.table, moments.arrays
        if not len(own := table.filled):
            return moments
        # A column is 0 wherever its marker is 1, so their covariance follows from their means.
        fill, shared = self.fills[:, 0], -weight[..., None] * mean[..., own] * mean[..., table.markers]
        squares[..., own] += fill * (2 * shared + fill * squares[..., table.markers])
        if moments.paired:
            table.fill_in(table.fill_in(cross, self.fills).mT, self.fills)
        table.fill_in(mean[..., None, :], self.fills)
        return moments

    def pull_back(self, coef: Array) -> Array:
        """Turn sets x outputs x filled columns, in place, into the coefficients of the table's own."""
        if len(self.table.filled):
            np.add.at(coef.T, self.table.markers, (coef[..., self.table.filled] * self.fills).T)
        return coef

    def _impute_numbers(self, branch: Branch, quantiles: Quantiles) -> None:
        table, imputer = self.table, branch.imputer
        ours = np.isin(table.gappy, table.numeric[branch])
        if imputer is None or not ours.any():
            return
        numbers, flags = table.gappy[ours], table.flags[ours]
        columns, missing = table.levels + numbers, self._counts(self.raw[:, flags])
        self.kept[:, flags] = (missing > 0) & imputer["add_indicator"]
        self.usable &= (missing < self.rows[:, None]).all(axis=1)
        match imputer["strategy"]:
            case "mean":
                self.fill[:, columns] = self.raw[:, columns] / (1 - self.raw[:, flags])
            case "median":
                self.fill[:, columns] = quantiles(numbers, (0.5,))[0]
            case "constant":
                self.fill[:, columns] = (imputer["fill_value"] or 0) - table.origin[numbers]
            case _:
                raise Declined("an imputer fills in the most frequent of some numbers")

    def _impute_levels(self, encoded: Encoded) -> None:
        if not encoded.imputed:
            return
        known, flag = encoded.levels[:-1], encoded.levels[-1]
        counts = self._counts(self.raw[:, known])
        chosen = counts.argmax(axis=1) if encoded.fill is None else encoded.fill
        self.kept[:, flag] = False
        self.fill[np.arange(len(counts)), known[chosen]] = 1
        self.usable &= counts.any(axis=1)

    def _encode(self, validated: Callable[[], Segments]) -> None:
        table = self.table
        counts = self._counts(table.fill_in(self.raw[:, None].copy(), self.fills)[:, 0])
        unknown = np.zeros(self.raw.shape)  # levels that an encoder would refuse, or warn of
        sparse = np.zeros(table.width, bool)
        for encoded in table.encoded:
            params, levels = encoded.branch.encoder, encoded.levels
            assert params is not None
            if params["drop"] or params["handle_unknown"] in ("error", "warn"):
                unknown[:, levels] = self.kept[:, levels] & (counts[:, levels] == 0)
            found = self.kept[:, levels] & (counts[:, levels] > 0)
            if params["drop"]:
                dropping = (found.sum(axis=1) == 2) | (params["drop"] == "first")
                found[dropping, found[dropping].argmax(axis=1)] = False
            self.kept[:, levels], sparse[levels] = found, params["sparse_output"]
        if unknown.any():
            rows, unknown = validated(), self.pull_back(unknown[:, None])[:, 0]
            meets = unknown[rows.owners[:, None], table.codes[rows.rows]].any(axis=1)
            self.usable[rows.owners[meets]] = False
        if sparse.any():
            stored = np.where(sparse, counts, self.rows[:, None])
            density = (stored * self.kept).sum(axis=1) / (self.rows * self.kept.sum(axis=1))
            self.sparse = density < table.recipe.sparse_below
        self.usable &= self.kept.any(axis=1)

    def _counts(self, shares: Array) -> Array:
        return np.asarray(np.rint(shares * self.rows[:, None]))
