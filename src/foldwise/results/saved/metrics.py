"""Metrics in a saved result: a built-in one by its name, and any other by the numbers that it gave."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from foldwise.data import Array, Truth
from foldwise.metrics import Batch, Metric
from foldwise.metrics.base import mean_of_defined
from foldwise.metrics.catalogue import catalogue, kind_of
from foldwise.plan import Plan
from foldwise.results.evidence import Evidence
from foldwise.results.saved.values import named
from foldwise.stats import Difference, Score

_TRAITS = "higher_is_better", "reads", "limits"


@dataclass(frozen=True, eq=False)
class Scored(Batch):
    """Predictions, with the value and the fold scores that each lost metric gave them."""

    scores: Mapping[str, Any] = field(default_factory=dict)

    def head(self, count: int) -> "Scored":
        """Such a metric averages its folds wherever there are repeats to leave out."""
        first = super().head(count)
        folds = {name: np.array(each[:count], float) for name, (_, each) in self.scores.items()}
        scores = {name: (mean_of_defined(each), each) for name, each in folds.items()}
        return Scored(first.truth, first.segments, first.outputs, first.weight, scores=scores)


@dataclass(frozen=True, eq=False, kw_only=True)
class Lost(Metric):
    """Stands for a metric whose code was not saved. It knows the scores that were, and no others."""

    pooling: bool

    def tally(self, batch: Batch) -> Array:
        tally = np.full((1, len(batch.segments), 2), np.nan)
        if isinstance(batch, Scored) and self.name in batch.scores:
            value, folds = batch.scores[self.name]
            if len(folds) == len(batch.segments):
                tally[0, :, 0], tally[0, :, 1] = folds, value
        return tally

    def folds(self, tally: Array) -> Array:
        return tally[..., 0]

    def pools(self, plan: Plan) -> bool:
        return self.pooling

    def value(self, tally: Array, plan: Plan) -> Array:
        return tally[:, 0, 1]


class Reopened(Evidence):
    def difference(self, other: Evidence, name: str) -> Difference:
        """A result that was never saved still has the metric's code, which can score both."""
        if isinstance(other, Reopened) or not any(
            m.name == name and isinstance(m, Lost) for m in self.metrics
        ):
            return super().difference(other, name)
        return -other.difference(self, name)


def pack_metric(metric: Metric, evidence: Evidence, score: Score) -> dict[str, Any]:
    for name, known in catalogue(kind_of(evidence.batch.truth)).items():
        if type(known) is type(metric) and _same(known, metric):
            return {"builtin": name}
    training = evidence.training and (score.train, tuple(metric.folds(metric.tally(evidence.training))[0]))
    return {"builtin": None, "pooling": metric.pools(evidence.plan), "training": training} | named(
        metric, _TRAITS
    )


def unpack_metric(name: str, fields: dict[str, Any], truth: Truth) -> Metric:
    if fields["builtin"]:
        return replace(catalogue(kind_of(truth))[fields["builtin"]], name=name)
    return Lost(name=name, pooling=fields["pooling"], **{trait: fields[trait] for trait in _TRAITS})


def _same(known: Metric, metric: Metric) -> bool:
    """But for the name, which the user may have changed. The parts of a copy are equal only in print."""
    return all(
        repr(value) == repr(getattr(metric, key)) for key, value in vars(known).items() if key != "name"
    )
