"""The independent units behind a score: rows, whole groups, or stretches of time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.data import Array
from foldwise.data.positions import renumbered
from foldwise.metrics import Batch, Metric

_STRETCHES = 10


@dataclass(frozen=True, eq=False)
class Units:
    batch: Batch
    labels: Array | None = None  # of each entry, from 0 and with no gaps; None where each row is a unit
    repeats: int = 1  # each of which scores the same rows

    @classmethod
    def of_groups(cls, batch: Batch, groups: Array | None, repeats: int) -> "Units":
        return cls(
            batch, None if groups is None else renumbered(groups.take(batch.segments.rows))[1], repeats
        )

    @classmethod
    def of_time(cls, batch: Batch, times: Array, repeats: int) -> "Units":
        """Stretches with about as many rows each, which never cut a moment."""
        ticks = times.take(batch.segments.rows)
        edges = np.sort(ticks)[np.arange(1, _STRETCHES) * len(ticks) // _STRETCHES]
        return cls(batch, renumbered(edges.searchsorted(ticks, side="right"))[1], repeats)

    @cached_property
    def count(self) -> int:
        return self.rows if self.labels is None else int(self.labels.max()) + 1

    @property
    def rows(self) -> int:
        return len(self.batch.segments.rows) // self.repeats

    @property
    def marks(self) -> int:
        """How many answers of a repeat can be right or wrong: one for each row and label."""
        return int(self.rows * self.batch.truth.values[0].size)

    @cached_property
    def effective(self) -> float:
        """How many units of equal weight would say as much."""
        weights = self.batch.w if self.labels is None else np.bincount(self.labels, self.batch.w)
        if weights is None:
            return self.count
        weights = weights / weights.max()  # so that no square overflows
        return float(weights.sum() ** 2 / (weights**2).sum()) / (self.repeats if self.labels is None else 1)

    def totals(self, values: Array) -> Array:
        """Repeats x units: the sums of the entries' values."""
        if self.labels is not None:
            parts = zip(self.labels.reshape(self.repeats, -1), values.reshape(self.repeats, -1), strict=True)
            return np.array([np.bincount(labels, part, self.count) for labels, part in parts])
        if self.repeats == 1:
            return values[None]
        rows = self.batch.segments.rows.reshape(self.repeats, -1)
        table = np.empty((self.repeats, rows.max() + 1))
        table[np.arange(self.repeats)[:, None], rows] = values.reshape(rows.shape)
        return table[:, rows[0]]

    def trials(self, metric: Metric) -> float:
        """The units that the score rests on: where classes weigh alike, mostly those of the rare ones."""
        return min(self._rare, self.effective) if metric.by_class else self.effective

    @cached_property
    def _rare(self) -> float:
        y = self.batch.y[0]
        counts = y.sum(axis=0) if y.ndim == 2 else np.bincount(y)
        counts = counts[counts > 0] / self.repeats
        return float(
            counts.min(initial=np.inf) if len(counts) <= 2 else len(counts) ** 2 / (1 / counts).sum()
        )
