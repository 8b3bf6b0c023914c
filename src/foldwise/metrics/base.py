"""The protocol of all metrics: tally each fold once, then read any score from the tallies."""

from abc import ABC, abstractmethod
from collections.abc import Container
from dataclasses import dataclass
from math import inf

import numpy as np

from foldwise.data import Array, Data
from foldwise.metrics.batch import Batch
from foldwise.plan import Plan
from foldwise.predictions import Output

# The ranges of scores, which also set the shape of their intervals.
LOSS, SHARE, SKILL, ANY = (0.0, inf), (0.0, 1.0), (-inf, 1.0), (-inf, inf)


class Directed:
    """A metric, or its scores."""

    higher_is_better: bool

    @property
    def sign(self) -> int:
        """The factor that makes higher better."""
        return 1 if self.higher_is_better else -1


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric(Directed, ABC):
    """A tally is candidates x segments x anything. It holds NaN only where predictions cannot be scored,
    which spoils the value, whereas a fold on which the metric is merely undefined is passed over.
    """

    name: str
    higher_is_better: bool = True
    reads: tuple[Output, ...] = ("predict",)  # any one of them, the first by choice
    limits: tuple[float, float] = ANY
    stepped: bool = False  # a row counts as right or wrong, with nothing between
    by_class: bool = False  # a rare class weighs as much as a common one

    @abstractmethod
    def tally(self, batch: Batch) -> Array: ...

    @abstractmethod
    def folds(self, tally: Array) -> Array:
        """Candidates x segments, NaN where the metric is undefined."""

    def output(self, available: Container[Output]) -> Output | None:
        return next((output for output in self.reads if output in available), None)

    def read(self, batch: Batch) -> Array:
        output = self.output(batch.outputs)
        assert output is not None
        return batch.outputs[output]

    def obstacle(self, data: Data, plan: Plan) -> str | None:
        """Why no model could be scored on this plan, and the remedy."""
        return None

    def pools(self, plan: Plan) -> bool:
        """Whether the value is taken over all of a repeat's rows, and not fold by fold."""
        return False

    def value(self, tally: Array, plan: Plan) -> Array:
        """Each candidate's score, from the tally of all the plan's splits."""
        return self.average(tally)

    def pooled(self, tally: Array) -> Array:
        """Each candidate's score over all these segments."""
        return self.average(tally)

    def average(self, tally: Array) -> Array:
        return np.where(np.isnan(tally).any(axis=(1, 2)), np.nan, mean_of_defined(self.folds(tally)))

    def tally_with_contributions(self, batch: Batch, starts: Array) -> tuple[Array, Array | None]:
        """The tally of a one-candidate batch, and how far each entry moves its repeat's score, to first
        order, or None where there is no row-wise form. Repeat i is segments `starts[i]` to `starts[i + 1]`.
        """
        return self.tally(batch), None


@dataclass(frozen=True, eq=False, kw_only=True)
class Pooling(Metric):
    """A metric whose tallies merge into the tally of all their rows."""

    @abstractmethod
    def terms(self, batch: Batch) -> Array:
        """What each entry has by itself, such as its error. The next two read it, and leave it as it is."""

    @abstractmethod
    def total(self, batch: Batch, terms: Array) -> Array:
        """The tally."""

    @abstractmethod
    def influence(self, batch: Batch, terms: Array, tally: Array) -> Array | None:
        """How far each entry moves the score of its own segment, for each unit of its weight: 1 x entries."""

    @np.errstate(all="ignore")
    def tally(self, batch: Batch) -> Array:
        return self.total(batch, self.terms(batch))

    @np.errstate(all="ignore")
    def tally_with_contributions(self, batch: Batch, starts: Array) -> tuple[Array, Array | None]:
        terms = self.terms(batch)
        tally = self.total(batch, terms)
        moves = self.influence(batch.joined(starts), terms, self.merge(tally, starts))
        return tally, None if moves is None else batch.weigh(moves)[0]

    def merge(self, tally: Array, starts: Array) -> Array:
        return np.add.reduceat(tally, starts[:-1], axis=1)

    def pools(self, plan: Plan) -> bool:
        # Pooling folds that follow each other in time would credit a model with the trend.
        return not plan.walks_forward

    def value(self, tally: Array, plan: Plan) -> Array:
        return self.average(self.merge(tally, plan.starts) if self.pools(plan) else tally)

    def pooled(self, tally: Array) -> Array:
        return self.average(self.merge(tally, np.array([0, tally.shape[1]])))


def mean_of_defined(values: Array) -> Array:
    """The mean over the last axis of all but NaN, which unlike `nanmean` is quick and never warns."""
    defined = ~np.isnan(values)
    return ratio(values.sum(axis=-1, where=defined), defined.sum(axis=-1))


@np.errstate(all="ignore")
def ratio(above: Array, below: Array, otherwise: float = np.nan) -> Array:
    """`above / below`, and `otherwise` where `below` is 0."""
    return np.where(below == 0, otherwise, above / below)


def side_by_side(*parts: Array) -> Array:
    """A tally from parts of candidates (or 1) x segments x columns."""
    tally = np.empty((max(map(len, parts)), parts[0].shape[1], sum(part.shape[2] for part in parts)))
    start = 0
    for part in parts:
        tally[..., start : start + part.shape[2]] = part
        start += part.shape[2]
    return tally
