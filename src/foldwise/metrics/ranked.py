"""Rows sorted by score within many segments at once, and the sums that AUC and average precision need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.data import Array
from foldwise.metrics.base import ratio
from foldwise.metrics.batch import Batch
from foldwise.plan import Segments

_LOWEST = -1e290


@dataclass(frozen=True, eq=False)
class Ranked:
    """Segments sorted by falling score: candidates x segments x places, padded with rows of no weight."""

    entries: Array
    scores: Array
    positive: Array  # each row's weight, or 0
    negative: Array

    @cached_property
    def last_of_tie(self) -> Array:
        last = np.ones(self.scores.shape, bool)
        np.not_equal(self.scores[..., :-1], self.scores[..., 1:], out=last[..., :-1])
        return last

    @cached_property
    def tied(self) -> bool:
        return not self.last_of_tie.all()

    def down_to(self, values: Array) -> Array:
        """The sum of values, none negative, over the rows that score as high as each row or higher."""
        sums = values.cumsum(axis=-1)
        if not self.tied:
            return sums
        return np.minimum.accumulate(np.where(self.last_of_tie, sums, np.inf)[..., ::-1], axis=-1)[..., ::-1]

    def above(self, values: Array) -> Array:
        """The same over the rows that score higher."""
        sums = np.zeros(values.shape)
        values[..., :-1].cumsum(axis=-1, out=sums[..., 1:])
        if not self.tied:
            return sums
        sums[..., 1:] *= self.last_of_tie[..., :-1]
        return np.maximum.accumulate(sums, axis=-1)

    @cached_property
    def positives(self) -> Array:
        return _total(self.positive)

    @cached_property
    def negatives(self) -> Array:
        return _total(self.negative)

    @cached_property
    def positives_above(self) -> Array:
        """The weight of the positive rows that outrank each row, with half of a tie."""
        return np.asarray((self.down_to(self.positive) + self.above(self.positive)) / 2)

    @cached_property
    def called(self) -> Array:
        """The weight that is called positive with each row's score as the threshold."""
        return self.down_to(self.positive + self.negative)

    @cached_property
    def precisions(self) -> Array:
        return ratio(self.down_to(self.positive), self.called, 0)

    @property
    def defined(self) -> Array:
        return np.asarray((self.positives > 0) & (self.negatives > 0))

    def auc(self) -> Array:
        # Whole and half counts add up exactly, so equal rankings tie to the last digit.
        return np.asarray(_total(self.negative * self.positives_above) / (self.positives * self.negatives))

    def auc_moves(self) -> Array:
        auc, negatives_above = self.auc(), (self.down_to(self.negative) + self.above(self.negative)) / 2
        of_positives = self.positive * (1 - auc - negatives_above / self.negatives) / self.positives
        of_negatives = self.negative * (self.positives_above / self.positives - auc) / self.negatives
        return np.asarray(of_positives + of_negatives)

    def average_precision(self) -> Array:
        return np.asarray(_total(self.positive * self.precisions) / self.positives)

    def average_precision_moves(self) -> Array:
        # A row also moves the precision of every positive row that does not outrank it.
        reach = ratio(self.positive, self.called, 0)
        gain, loss = (_total(each) - self.above(each) for each in (reach, reach * self.precisions))
        own = self.precisions - self.average_precision()
        return np.asarray((self.positive * (own + gain - loss) - self.negative * loss) / self.positives)

    def shares(self) -> Array:
        """Shares that sum to 1 in a segment, the larger part of which goes to its rarer side."""
        odds = self.negatives / self.positives
        return np.asarray((self.positive * odds + self.negative / odds) / (self.positives + self.negatives))


def rank(batch: Batch, sides: Sequence[tuple[Array, Array]]) -> Iterator[tuple[Array, Ranked]]:
    """For each side (which entries are positive, and their scores): some segments, and their ranking."""
    for segments, entries, real in _rectangles(batch.segments):
        weights = real.astype(float) if batch.w is None else batch.w[entries] * real
        for marks, scores in sides:
            # Padding scores lowest and all unlike, so that it makes no ties.
            padded = np.where(real, scores[:, entries], _LOWEST * (1 + np.arange(real.shape[1])))
            # With weights, the order within a tie sets the rounding.
            order = padded.argsort(axis=-1, kind=None if batch.w is None else "stable")[..., ::-1]
            places = order + np.arange(0, entries.size, entries.shape[1])[:, None]
            at, weight = entries.take(places), weights.take(places)
            each = np.arange(len(scores))[:, None, None]
            positive = weight * (marks[0].take(at) if len(marks) == 1 else marks[each, at])
            yield segments, Ranked(at, padded.take(places + each * entries.size), positive, weight - positive)


def _rectangles(segments: Segments) -> Iterator[tuple[Array, Array, Array]]:
    """Segments of like size, their entries padded to one length, and which of those are real."""
    sizes = segments.sizes
    ranks = np.frexp(sizes.max(initial=0) // np.maximum(sizes, 1))[1] * (sizes > 0)
    for size_rank in set(ranks.tolist()) - {0}:
        chosen = np.flatnonzero(ranks == size_rank)
        size, places = sizes[chosen, None], np.arange(sizes[chosen].max())
        yield chosen, segments.bounds[chosen, None] + np.minimum(places, size - 1), places < size


def _total(values: Array) -> Array:
    """A sum in order, which padding cannot change."""
    return values.cumsum(axis=-1)[..., -1:]
