"""Many lists of rows in one array, so that a million folds cost no Python loop."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.data import Array


@dataclass(frozen=True, eq=False)
class Segments:
    """Segment i is `rows[bounds[i]:bounds[i + 1]]`."""

    rows: Array
    bounds: Array

    @classmethod
    def of(cls, lists: Sequence[Array]) -> "Segments":
        return cls.sized(_joined(lists), np.array([len(rows) for rows in lists], dtype=np.intp))

    @classmethod
    def sized(cls, rows: Array, sizes: Array) -> "Segments":
        bounds = np.zeros(len(sizes) + 1, dtype=np.intp)
        np.cumsum(sizes, out=bounds[1:])
        return cls(rows, bounds)

    @classmethod
    def join(cls, parts: Sequence["Segments"]) -> "Segments":
        return cls.sized(_joined([part.rows for part in parts]), _joined([part.sizes for part in parts]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> Array:
        return self.rows[self.bounds[index] : self.bounds[index + 1]]

    @property
    def sizes(self) -> Array:
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def owners(self) -> Array:
        """The segment of each entry of `rows`."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def positions(self, indices: Array) -> Array:
        """Where these segments lie in `rows`, one after another."""
        starts = self.bounds[indices]
        sizes = self.bounds[indices + 1] - starts
        positions: Array = np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        return positions

    def select(self, indices: Array) -> "Segments":
        return Segments.sized(self.rows[self.positions(indices)], self.sizes[indices])

    def thin(self, most: Array) -> "Segments":
        """At most `most[i]` rows of each segment: one from each of as many equal stretches."""
        sizes = self.sizes
        if (sizes <= most).all():
            return self
        kept = np.minimum(sizes, most)
        owners = np.repeat(np.arange(len(self)), kept)
        ranks = np.arange(len(owners)) - (np.cumsum(kept) - kept)[owners]
        first, after = ((ranks + step) * sizes[owners] // kept[owners] for step in (0, 1))
        # A fixed place in each stretch could fall in step with a cycle of the rows.
        chances = np.random.default_rng(0).random(kept.max())[ranks]
        places = first + (chances * (after - first)).astype(np.intp)
        return Segments.sized(self.rows[self.bounds[owners] + places], kept)


def _joined(arrays: Sequence[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate([np.empty(0, np.intp), *arrays])
