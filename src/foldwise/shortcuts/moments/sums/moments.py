"""Weights, means and centred cross-products of sets of rows. Sets are only ever added up: taking one
away from a total would leave its rounding errors behind, and with them a trace of its targets.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.data import Array

_FAN = 8  # sets that `others` pools at once; it takes more in groups of this many


@dataclass(frozen=True, eq=False)
class Moments:
    """Of the features and then the targets. No model needs the product of two different targets, and some
    need none of two different features, so only the first `paired` columns are multiplied by the others.
    """

    weight: Array  # classes x sets; a regression has one class
    mean: Array  # ... x columns
    squares: Array  # ... x columns
    cross: Array  # ... x paired columns x columns

    @property
    def paired(self) -> int:
        return int(self.cross.shape[-2])

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array]:
        return self.weight, self.mean, self.squares, self.cross

    def map(self, function: Callable[..., Array], *others: "Moments") -> "Moments":
        return Moments(*map(function, self.arrays, *(other.arrays for other in others)))

    def __getitem__(self, index: Any) -> "Moments":
        return self.map(lambda array: array[index])

    def __setitem__(self, index: Any, other: "Moments") -> None:
        for array, values in zip(self.arrays, other.arrays, strict=True):
            array[index] = values

    def __add__(self, other: "Moments") -> "Moments":
        weight = self.weight + other.weight
        share, gap = other.weight / nonzero(weight), other.mean - self.mean
        between = gap * np.sqrt(self.weight * share)[..., None]
        squares, cross = products(between[..., None, :], self.paired)
        cross += self.cross
        cross += other.cross
        return Moments(
            weight, self.mean + gap * share[..., None], squares + self.squares + other.squares, cross
        )

    def pool(self, counts: Array) -> "Moments":
        """New sets, each of which holds the present ones as often as its row of `counts` says."""
        shares = counts * self.weight[..., None, :]
        weight = shares.sum(axis=-1)
        mean = shares @ self.mean / nonzero(weight)[..., None]
        gaps = self.mean[..., None, :, :] - mean[..., None, :]
        gaps *= np.sqrt(shares)[..., None]
        squares, cross = products(gaps, self.paired)
        cross += (counts @ self.cross.reshape(*self.weight.shape, -1)).reshape(cross.shape)
        return Moments(weight, mean, squares + counts @ self.squares, cross)

    def others(self, base: "Moments") -> "Moments":
        """For each set, the sum of all the others and of the one set in `base`."""
        classes, sets = self.weight.shape
        fan = min(sets, _FAN)
        padded = sets + -sets % fan

        def grouped(array: Array) -> Array:
            if padded > sets:
                array = np.concatenate([array, np.zeros((classes, padded - sets, *array.shape[2:]))], axis=1)
            return array.reshape(classes, padded // fan, fan, *array.shape[2:])

        groups = self.map(grouped)
        outside = base if sets == fan else groups.pool(np.ones((1, fan)))[:, :, 0].others(base)
        groups = groups.map(lambda own, rest: np.concatenate([own, rest[:, :, None]], axis=2), outside)
        pooled = groups.pool(1 - np.eye(fan, fan + 1))
        return pooled.map(lambda array: array.reshape(classes, padded, *array.shape[3:])[:, :sets])

    def overall(self) -> "Moments":
        """A copy of each set's moments whatever the class, with no paired columns."""
        unpaired = Moments(self.weight, self.mean, self.squares, self.cross[..., :0, :])
        if (classes := len(self.weight)) == 1:
            return unpaired[0].map(np.copy)
        return unpaired.map(lambda array: array.swapaxes(0, 1)).pool(np.ones((1, classes)))[:, 0]


def centre(values: Array, weights: Array | None, paired: int) -> tuple[Moments, Array]:
    """The moments of sets x rows x columns, and those rows centred, times the weights' roots.

    Values that can be written to are used up.
    """
    shares = np.ones(values.shape[:-1]) if weights is None else weights
    weight = shares.sum(axis=-1)
    mean = (shares[..., None, :] @ values) / nonzero(weight)[..., None, None]
    centred = np.subtract(values, mean, out=values if values.flags.writeable else None)
    if weights is not None:
        centred *= np.sqrt(weights)[..., None]
    return Moments(weight, mean[..., 0, :], *products(centred, paired)), centred


def products(centred: Array, paired: int) -> tuple[Array, Array]:
    """The last two fields of `Moments`."""
    *sets, rows, columns = centred.shape
    left = centred[..., :paired].mT
    if not paired:
        cross = np.empty((*sets, 0, columns))
    elif rows == 1:
        cross = left * centred
    else:
        # NumPy halves the work on an array times its own transpose, which on few rows does not pay.
        cross = left @ (centred if rows > 64 or paired < columns else centred.copy())
    if paired == columns:
        return cross.diagonal(axis1=-2, axis2=-1).copy(), cross
    return np.einsum("...rc,...rc->...c", centred, centred), cross


def nonzero(divisor: Array) -> Array:
    return np.asarray(divisor + (divisor == 0))
