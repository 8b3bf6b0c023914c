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
        # Folds that walk forward are read by periods, which takes no contributions.
        return self.metric.tally(self.batch) if self.plan.walks_forward else self._by_rows[0]

    @cached_property
    def value(self) -> float:
        return float(self.metric.value(self.tally, self.plan)[0])

    @property
    def training_value(self) -> float | None:
        """Without the contributions of all those rows, which few intervals read."""
        if self.training is None:
            return None
        return float(self.metric.value(self.metric.tally(self.training.batch), self.plan)[0])

    @cached_property
    def folds(self) -> Array:
        return np.asarray(self.metric.folds(self.tally)[0])

    @cached_property
    def contributions(self) -> Array | None:
        return _if_finite(self._by_rows[1])

    def without(self, blocks: Array) -> Array:
        """The score of all entries together, with each block of them left out in turn."""
        whole = self.batch.joined(np.array([0, len(self.plan)]))
        parts = (whole.take(np.flatnonzero(blocks != block)) for block in range(blocks.max() + 1))
        return np.array([self.metric.folds(self.metric.tally(part))[0, 0] for part in parts])

    def contributions_of(self, entries: Array) -> Array | None:
        """Those that these entries would have, if there were no others."""
        batch, starts = self.batch, self.plan.starts
        if self.metric.pools(self.plan):  # then folds play no part, and there may be one for each row
            batch, starts = batch.joined(starts), np.arange(len(starts))
        return _if_finite(self.metric.tally_with_contributions(batch.take(entries), starts)[1])

    @cached_property
    def _by_rows(self) -> tuple[Array, Array | None]:
        return self.metric.tally_with_contributions(self.batch, self.plan.starts)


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

    @cached_property
    def folds(self) -> Array:
        return np.asarray(self.a.folds - self.b.folds)

    @cached_property
    def contributions(self) -> Array | None:
        return _less(self.a.contributions, self.b.contributions)

    def without(self, blocks: Array) -> Array:
        return np.asarray(self.a.without(blocks) - self.b.without(blocks))

    def contributions_of(self, entries: Array) -> Array | None:
        return _less(self.a.contributions_of(entries), self.b.contributions_of(entries))


def _if_finite(moves: Array | None) -> Array | None:
    return moves if moves is not None and np.isfinite(moves.sum()) else None


def _less(a: Array | None, b: Array | None) -> Array | None:
    return None if a is None or b is None else a - b
