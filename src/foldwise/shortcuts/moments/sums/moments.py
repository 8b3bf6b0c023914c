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
    weight: Array  # classes x sets; a regression has one class
    mean: Array  # ... x columns
    scatter: Array  # ... x columns x columns; or just the diagonal, for models that need no more

    @classmethod
    def of(cls, values: Array, weights: Array | None = None, *, diagonal: bool = False) -> "Moments":
        """Measure sets x rows x columns."""
        weight, mean, centred = centre(values, weights)
        return cls(weight, mean, products(centred, diagonal))

    @property
    def diagonal(self) -> bool:
        return self.scatter.ndim == self.mean.ndim

    @property
    def squares(self) -> Array:
        return self.scatter if self.diagonal else self.scatter.diagonal(axis1=-2, axis2=-1)

    def map(self, function: Callable[..., Array], *others: "Moments") -> "Moments":
        fields = ((each.weight, each.mean, each.scatter) for each in (self, *others))
        return Moments(*(function(*arrays) for arrays in zip(*fields, strict=True)))

    def __getitem__(self, index: Any) -> "Moments":
        return Moments(self.weight[index], self.mean[index], self.scatter[index])

    def __setitem__(self, index: Any, other: "Moments") -> None:
        self.weight[index], self.mean[index], self.scatter[index] = other.weight, other.mean, other.scatter

    def __add__(self, other: "Moments") -> "Moments":
        weight = self.weight + other.weight
        share, gap = other.weight / nonzero(weight), other.mean - self.mean
        scatter = products((gap * np.sqrt(self.weight * share)[..., None])[..., None, :], self.diagonal)
        scatter += self.scatter
        scatter += other.scatter
        return Moments(weight, self.mean + gap * share[..., None], scatter)

    def pool(self, counts: Array) -> "Moments":
        """New sets, each of which holds the present ones as often as its row of `counts` says."""
        shares = counts * self.weight[..., None, :]
        weight = shares.sum(axis=-1)
        mean = shares @ self.mean / nonzero(weight)[..., None]
        gaps = self.mean[..., None, :, :] - mean[..., None, :]
        gaps *= np.sqrt(shares)[..., None]
        scatter = products(gaps, self.diagonal)
        scatter += (counts @ self.scatter.reshape(*self.weight.shape, -1)).reshape(scatter.shape)
        return Moments(weight, mean, scatter)

    def others(self, base: "Moments") -> "Moments":
        """For each set, the sum of all the others and of the one set in `base`."""
        classes, sets = self.weight.shape
        fan = min(sets, _FAN)

        def grouped(array: Array) -> Array:
            if sets % fan:
                array = np.concatenate([array, np.zeros((classes, -sets % fan, *array.shape[2:]))], axis=1)
            return array.reshape(classes, -1, fan, *array.shape[2:])

        groups = self.map(grouped)
        outside = base if sets == fan else groups.pool(np.ones((1, fan)))[:, :, 0].others(base)
        groups = groups.map(lambda own, rest: np.concatenate([own, rest[:, :, None]], axis=2), outside)
        pooled = groups.pool(1 - np.eye(fan, fan + 1))
        return pooled.map(lambda array: array.reshape(classes, -1, *array.shape[3:])[:, :sets])

    def overall(self) -> "Moments":
        """The diagonal moments of each set, whatever the class."""
        by_set = Moments(self.weight, self.mean, self.squares).map(lambda array: array.swapaxes(0, 1))
        classes = len(self.weight)
        return (by_set if classes == 1 else by_set.pool(np.ones((1, classes))))[:, 0]


def centre(values: Array, weights: Array | None) -> tuple[Array, Array, Array]:
    """The weight and mean of sets x rows x columns, and the rows centred, times the weights' roots.

    Values that can be written to are used up.
    """
    shares = np.ones(values.shape[:-1]) if weights is None else weights
    weight = shares.sum(axis=-1)
    mean = (shares[..., None, :] @ values) / nonzero(weight)[..., None, None]
    centred = np.subtract(values, mean, out=values if values.flags.writeable else None)
    if weights is not None:
        centred *= np.sqrt(weights)[..., None]
    return weight, mean[..., 0, :], centred


def nonzero(divisor: Array) -> Array:
    return np.asarray(divisor + (divisor == 0))


def products(centred: Array, diagonal: bool = False) -> Array:
    if diagonal:
        return np.asarray(np.einsum("...rc,...rc->...c", centred, centred))
    if centred.shape[-2] == 1:
        return np.asarray(centred.mT * centred)
    # NumPy halves the work on an array times its own transpose, which on few rows costs more than it saves.
    return np.asarray(centred.mT @ (centred if centred.shape[-2] > 64 else centred.copy()))
