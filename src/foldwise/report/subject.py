"""All that one report is about."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from foldwise.data import Array, Truth
from foldwise.errors import InputError
from foldwise.metrics import Batch, Metric
from foldwise.results.baseline import baseline
from foldwise.results.evidence import Evidence
from foldwise.stats import Score

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.results import Comparison, PermutationTest, Result


class Reference(NamedTuple):
    """The baseline's score, and that of each fold."""

    value: float
    folds: Array


@dataclass(frozen=True, eq=False)
class Subject:
    result: "Result"  # of a comparison, the best
    comparison: "Comparison | None" = None
    test: "Result | None" = None
    permutation: "PermutationTest | None" = None
    by: Any = None
    chosen_metric: str | None = None
    output: int = 0  # which one to draw, of several

    @classmethod
    def of(cls, shown: "Result | Comparison", **options: Any) -> "Subject":
        from foldwise.results import Comparison

        if isinstance(shown, Comparison):
            return cls(shown[shown.best], shown, **options)
        return cls(shown, **options)

    @property
    def name(self) -> str:
        return self.comparison.best if self.comparison else self.result.name

    @property
    def models(self) -> Mapping[str, "Result"]:
        """The best first."""
        if self.comparison is None:
            return {self.name: self.result}
        return {name: self.comparison[name] for name in self.comparison.ranking}

    @property
    def tested_name(self) -> str:
        """The name that the tested model has in this report. It never takes that of another model."""
        assert self.test is not None
        own, model = self.test.name, self.test.provenance.model
        same = [name for name, each in self.models.items() if each.provenance.model == model]
        if same:
            return own if own in same else same[0]
        return f"{own} with other settings" if own in self.models else own

    @property
    def held_out(self) -> str:
        """What the scored rows are called."""
        return "test" if self.result.plan.kind == "test" else "validation"

    @property
    def score(self) -> Score:
        name = self.chosen_metric or (self.comparison and self.comparison.metric)
        return self.result[name] if name else self.result.primary

    @property
    def metric(self) -> Metric:
        return next(metric for metric in self.result.evidence.metrics if metric.name == self.score.name)

    @property
    def truth(self) -> Truth:
        return self.result.evidence.batch.truth

    @cached_property
    def first_repeat(self) -> Batch:
        """The predictions that show each row once."""
        batch, plan = self.result.evidence.batch, self.result.plan
        return batch.head(int(plan.starts[1])) if plan.repeats > 1 else batch

    @cached_property
    def breakdown(self) -> "pd.DataFrame":
        return self.result.by(self.by)

    @cached_property
    def naive(self) -> Evidence:
        return baseline(self.result.evidence)

    @cached_property
    def reference(self) -> Reference:
        plan = self.result.plan
        if (tally := self.tally(self.naive.batch)) is None:
            return Reference(np.nan, np.full(len(plan), np.nan))
        return Reference(float(self.metric.value(tally, plan)[0]), self.metric.folds(tally)[0])

    def tally(self, batch: Batch) -> Array | None:
        """None where the user's own metric fails on what no one asked it to score, such as a constant."""
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            return self.metric.tally(batch)
        return None


def weights(batch: Batch) -> Array:
    return np.ones(len(batch.segments.rows)) if batch.w is None else batch.w
