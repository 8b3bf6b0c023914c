"""All that statistics and reports see of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from foldwise.data import Data
from foldwise.errors import InputError
from foldwise.metrics import Batch, Metric
from foldwise.plan import Plan
from foldwise.stats import Difference, Interval, Method, Sample, Score, difference, estimate
from foldwise.text import plain

_PESSIMISTIC = "Leave-one-out is pessimistic for balanced classes: each fit is short of the class left out."


@dataclass(frozen=True, eq=False)
class Evidence:
    data: Data
    plan: Plan
    metrics: tuple[Metric, ...]
    batch: Batch  # the out-of-fold predictions
    training: Batch | None  # those of the same fits for a sample of their own training rows
    interval: Interval

    def estimates(self) -> dict[str, Score]:
        method = self._method()
        return {metric.name: estimate(self._sample(metric), method) for metric in self.metrics}

    def difference(self, other: "Evidence", name: str) -> Difference:
        """This score less the other's, on the same plan."""
        ours, theirs = self.batch, other.batch
        if not (np.array_equal(ours.y, theirs.y) and np.array_equal(ours.totals, theirs.totals)):
            raise InputError("The results are scored on different targets or weights. Use one study for all.")
        if ours.truth.positive != theirs.truth.positive:
            raise InputError("The results have different positive classes. Use one study for all.")
        metric, twin = (next(each for each in side.metrics if each.name == name) for side in (self, other))
        # Each has its own, as a scorer may read one model's margins and the other's probabilities.
        # But a loaded result may lack the code, and then ours stands in.
        twin = twin if type(twin) is type(metric) else replace(metric, reads=twin.reads)
        return difference(self._sample(metric), other._sample(twin), self._method())

    def first_repeat(self) -> "Evidence":
        plan = self.plan.first_repeat()
        training = self.training and self.training.head(len(plan))
        return replace(self, plan=plan, batch=self.batch.head(len(plan)), training=training)

    def caveats(self, estimates: Mapping[str, Score]) -> list[str]:
        """What a reader could otherwise misread in these scores."""
        one_out = self.plan.leaves_one_out
        notes = [_PESSIMISTIC] if one_out and self.batch.truth.task == "classification" else []
        for metric in self.metrics:
            score = estimates[metric.name]
            if isnan(score.value) and np.isnan(metric.tally(self.batch)).any():
                notes.append(
                    f"{plain(metric.name)} has no value, since it is undefined for some of the predictions. "
                    "Keep them in its range, or use another metric."
                )
            elif score.defined < len(self.plan) and not one_out:
                notes.append(
                    f"{plain(metric.name)} is defined in {score.defined:,} of {len(self.plan):,} folds."
                )
        return notes

    def _method(self) -> Method:
        group, time = self.data.group, self.data.time
        return Method(
            self.batch, self.plan, group.codes if group else None, time.ticks if time else None, self.interval
        )

    def _sample(self, metric: Metric) -> Sample:
        return Sample.of(metric, self.batch, self.plan, self.training)
