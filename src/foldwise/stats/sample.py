"""One model's predictions over a plan, as the intervals read them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.data import Array
from foldwise.metrics import Batch, Metric
from foldwise.plan import Plan


@dataclass(frozen=True, eq=False)
class Sample:
    metric: Metric
    batch: Batch  # one candidate, and a segment for each of the plan's splits
    plan: Plan
    training: "Sample | None" = None  # the same fits, on rows that they were trained on

    @classmethod
    def of(cls, metric: Metric, batch: Batch, plan: Plan, training: Batch | None) -> "Sample":
        return cls(metric, batch, plan, cls(metric, training, plan) if training else None)

    @cached_property
    def tally(self) -> Array:
        return self.metric.tally(self.batch)

    @cached_property
    def value(self) -> float:
        return float(self.metric.value(self.tally, self.plan)[0])

    @cached_property
    def folds(self) -> Array:
        return np.asarray(self.metric.folds(self.tally)[0])

    @cached_property
    def contributions(self) -> Array | None:
        moves = self.metric.contributions(self.batch, self.tally, self.plan.starts)
        return moves if moves is not None and np.isfinite(moves.sum()) else None

    def without(self, blocks: Array) -> Array:
        """The score of all entries together, with each block of them left out in turn."""
        whole = self.batch.joined(np.array([0, len(self.plan)]))
        parts = (whole.take(np.flatnonzero(blocks != block)) for block in range(blocks.max() + 1))
        return np.array([self.metric.folds(self.metric.tally(part))[0, 0] for part in parts])

    def within(self, kept: Array) -> "Sample":
        """The same for the rows of the table that are marked as kept."""
        batch = self.batch.take(np.flatnonzero(kept.take(self.batch.segments.rows)))
        return Sample(self.metric, batch, self.plan, self.training and self.training.within(kept))


@dataclass(frozen=True, eq=False)
class Paired:
    """One model's lead over another on the same plan, read just like a single model's score."""

    a: Sample
    b: Sample

    @property
    def metric(self) -> Metric:
        return self.a.metric

    @property
    def batch(self) -> Batch:
        return self.a.batch

    @property
    def plan(self) -> Plan:
        return self.a.plan

    @property
    def training(self) -> "Paired | None":
        return Paired(self.a.training, self.b.training) if self.a.training and self.b.training else None

    @property
    def value(self) -> float:
        return self.a.value - self.b.value

    @property
    def folds(self) -> Array:
        return np.asarray(self.a.folds - self.b.folds)

    @cached_property
    def contributions(self) -> Array | None:
        a, b = self.a.contributions, self.b.contributions
        return None if a is None or b is None else a - b

    def without(self, blocks: Array) -> Array:
        return np.asarray(self.a.without(blocks) - self.b.without(blocks))

    def within(self, kept: Array) -> "Paired":
        return Paired(self.a.within(kept), self.b.within(kept))
