"""What the last step receives in each training set: the filled columns, scaled."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from foldwise.candidate import Step
from foldwise.data import Array
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.moments.steps.filling import Filling, Quantiles
from foldwise.shortcuts.moments.sums.moments import Moments

_EPS = np.finfo(float).eps


class Features:
    """In each set, a feature is `scale * filled column + offset`. One that is not kept is 0."""

    def __init__(self, filling: Filling, plain: Moments, quantiles: Quantiles) -> None:
        """`plain` has each set's unweighted moments, since weights reach the last step alone."""
        table = self.table = filling.table
        self.filling, self.quantiles, self.rows = filling, quantiles, plain.weight
        self.origin = np.zeros(table.width)
        self.origin[table.levels :][: len(table.origin)] = table.origin
        filled = filling.apply(plain.map(np.copy) if len(table.filled) else plain)
        self.mean = filled.mean[:, : table.width]
        self.variance = filled.squares[:, : table.width] / self.rows[:, None]
        self.flat = self.variance <= (1e-13 * self.mean) ** 2  # all that is left is rounding
        self.variance[self.flat] = 0
        self.usable = filling.usable & self._keeps_digits(plain)
        self.scale, self.offset = np.ones(self.mean.shape), np.tile(self.origin, (len(self.rows), 1))
        for branch in table.recipe.branches:
            if branch.scalers:
                sparse = bool(branch.encoder and branch.encoder["sparse_output"])
                self._rescale(branch.scalers, table.outputs(branch), sparse)
        self._rescale(table.recipe.scalers, slice(None), filling.sparse)
        self.scale *= filling.kept
        self.offset *= filling.kept

    def transform(self, moments: Moments) -> Moments:
        """The moments of the features less their offsets, and of the targets. Uses up the given ones."""
        moments = self.filling.apply(moments)
        width, (weight, mean, squares, cross) = self.table.width, moments.arrays
        level = mean[0, :, width:]
        varies = squares[0, :, width:] > weight[0, :, None] * (1e-13 * level) ** 2
        scale = np.hstack([self.scale * ~self.flat, varies])
        cross *= scale[:, : moments.paired, None] * scale[:, None, :]
        return Moments(weight, mean * np.hstack([self.scale, np.ones_like(level)]), squares * scale**2, cross)

    def precise(self, recentred: bool) -> Array:
        """Where the real pipeline keeps its digits. With columns far from 0 it does only if a scaler takes
        their means away first, and the model then takes away that scaler's rounding error.
        """
        far = (self.mean + self.origin) ** 2 > self.table.farthest**2 * self.variance
        return np.asarray(~(far & ~self.flat & ~(self.table.centred & recentred)).any(axis=1))

    def exact_constants(self) -> Array:
        """Where the constant columns are whole numbers. Real centring leaves noise in any other, which a
        model that divides by each column's spread then takes for a feature.
        """
        value = np.where(self.flat, self.mean + self.origin, 0)
        return np.asarray((np.abs(value - np.rint(value)) <= 1e-13 * np.abs(self.mean)).all(axis=1))

    def _keeps_digits(self, plain: Moments) -> Array:
        """A set may lie far from the table's origin, or vary far less once it is filled in."""
        squares = self.mean**2
        lost = (squares > 1e10 * self.variance) & ~self.flat
        if self.origin.any():
            size = (self.mean + self.origin) ** 2 + self.variance
            lost |= self.origin**2 > 1e10 * np.where(size, size, 1)
        if len(self.table.filled):
            before = plain.squares[:, : self.table.width] / self.rows[:, None]
            lost |= (before > 1e4 * self.variance) & (self.variance > 0)
            lost |= self.flat & (before > (1e-13 * self.mean) ** 2) & (self.filling.fill != 0)
        return np.asarray(~lost.any(axis=1))

    def _rescale(self, scalers: Sequence[Step], columns: Any, sparse: Array | bool) -> None:
        for step in scalers:
            params, scale, offset = step.params, self.scale[:, columns], self.offset[:, columns]
            centre, width = self._fit(step, columns, scale, offset)
            low, high = params.get("feature_range", (0, 1))
            if centre is not None:
                # The old offset cancels exactly, however large it was.
                offset = -scale * centre
                self.usable &= np.logical_not(sparse)
            factor = (high - low) / width
            self.scale[:, columns], self.offset[:, columns] = scale * factor, offset * factor + low

    def _fit(self, step: Step, columns: Any, scale: Array, offset: Array) -> tuple[Array | None, Any]:
        """The value of the filled columns that a scaler moves to 0, and what it divides by."""
        params = step.params
        if step.kind is StandardScaler:
            mean, rows = self.mean[:, columns], self.rows[:, None]
            variance = self.variance[:, columns] * scale**2
            constant = variance * (1 - rows * _EPS) <= (rows * _EPS * (mean * scale + offset)) ** 2
            width = np.sqrt(np.where(constant, 1, variance)) if params["with_std"] else 1
            return mean if params["with_mean"] else None, width
        if step.kind is RobustScaler:
            low, middle, high = self._middles(columns, *params["quantile_range"])
            width = self._wide(scale * (high - low)) if params["with_scaling"] else 1
            return middle if params["with_centering"] else None, width
        low, high = self._extremes(columns)
        if step.kind is MinMaxScaler:
            return low, self._wide(scale * (high - low))
        return None, self._wide(np.maximum(np.abs(scale * low + offset), np.abs(scale * high + offset)))

    def _middles(self, columns: Any, low: float, high: float) -> Array:
        numbers = np.arange(self.table.width)[columns] - self.table.levels
        if not np.isin(numbers, np.delete(np.arange(len(self.table.origin)), self.table.gappy)).all():
            raise Declined("RobustScaler follows an encoder, or an imputer that has values to fill in")
        return self.quantiles(numbers, (low / 100, 0.5, high / 100))

    def _extremes(self, columns: Any) -> tuple[Array, Array]:
        table, filling = self.table, self.filling
        shares = self.mean * self.rows[:, None]
        low, high = 1.0 * (shares > self.rows[:, None] - 0.5), 1.0 * (shares > 0.5)  # of 0-or-1 columns
        numbers = np.arange(table.width)[columns] - table.levels
        numbers = numbers[(numbers >= 0) & (numbers < len(table.origin))]
        if len(numbers):
            low[:, table.levels + numbers], high[:, table.levels + numbers] = self.quantiles(numbers, (0, 1))
        gappy = table.levels + table.gappy
        fill = np.where(filling.raw[:, table.flags] > 0, filling.fill[:, gappy], np.nan)
        low[:, gappy], high[:, gappy] = np.fmin(low[:, gappy], fill), np.fmax(high[:, gappy], fill)
        return low[:, columns], high[:, columns]

    def _wide(self, width: Array) -> Array:
        return np.where(width < 10 * np.finfo(np.float32 if self.table.has_float32 else float).eps, 1, width)
