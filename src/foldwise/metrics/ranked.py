"""Rows sorted by score within many segments at once, and the sums that AUC and average precision need."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from foldwise.data import Array
from foldwise.metrics.base import ratio
from foldwise.metrics.batch import Batch
from foldwise.plan import Segments

_LOWEST = -1e290
_LONG = 5_000  # entries, from which a segment is quicker by itself: it needs no padding, and stays in cache


class Ranked:
    """Segments sorted by falling score: candidates x segments x places, padded with rows of no weight.

    Without weights, rows count as integers. Their sums are quick and exact, so equal rankings tie exactly.
    """

    def __init__(self, entries: Array, scores: Array, positive: Array, negative: Array) -> None:
        self.entries, self.scores = entries, scores
        self.positive, self.negative = positive, negative  # each row's weight, or 0
        self.positives, self.negatives = _total(positive), _total(negative)
        self.defined = (self.positives > 0) & (self.negatives > 0)
        self._ties = _ties(scores)

    def running(self, values: Array) -> tuple[Array, Array]:
        """For each row, the sums over the rows that score higher, and that score at least as high."""
        through = values.cumsum(axis=-1)
        before = through - values
        return (
            (before, through)
            if self._ties is None
            else (before.take(self._ties[0]), through.take(self._ties[1]))
        )

    def add_to(self, totals: Array, values: Array) -> None:
        """Add each row's value at its entry, in the segments that have both sides."""
        if not self.defined.all():
            values = np.where(self.defined, values, 0)
        np.add.at(totals, self.entries.ravel(), values.ravel())

    @cached_property
    def auc(self) -> Array:
        return np.asarray(
            _total(self.negative * self._twice_outranked) / (2 * self.positives * self.negatives)
        )

    def auc_moves(self) -> Array:
        negatives_above = np.add(*self.running(self.negative)) * (0.5 / self.negatives)
        positives_above = self._twice_outranked * (0.5 / self.positives)
        of_positives = (1 - self.auc - negatives_above) * self.positive * (1 / self.positives)
        return np.asarray(of_positives + (positives_above - self.auc) * self.negative * (1 / self.negatives))

    @cached_property
    def average_precision(self) -> Array:
        return np.asarray(_total(self.positive * self._precisions) / self.positives)

    def average_precision_moves(self) -> Array:
        # A row also moves the precision of every positive row that does not outrank it.
        reach = ratio(self.positive, self._called, 0)
        gain, loss = (_total(each) - self.running(each)[0] for each in (reach, reach * self._precisions))
        own = self._precisions - self.average_precision
        return np.asarray((self.positive * (own + gain - loss) - self.negative * loss) / self.positives)

    def shares(self) -> Array:
        """Shares that sum to 1 in a segment, the larger part of which goes to its rarer side."""
        odds, weight = self.negatives / self.positives, self.positives + self.negatives
        return np.asarray(self.positive * (odds / weight) + self.negative * (1 / odds / weight))

    @cached_property
    def _twice_outranked(self) -> Array:
        """Twice the weight of the positive rows that outrank each row, and once that of those that tie."""
        return np.asarray(np.add(*self.running(self.positive)))

    @cached_property
    def _called(self) -> Array:
        """The weight that is called positive with each row's score as the threshold."""
        return self.running(self.positive + self.negative)[1]

    @cached_property
    def _precisions(self) -> Array:
        return ratio(self.running(self.positive)[1], self._called, 0)


def rank(batch: Batch, sides: Sequence[tuple[Array, Array]]) -> Iterator[tuple[Array, Ranked]]:
    """For each side (which entries are positive, and their scores): some segments, and their ranking."""
    for segments, entries, real in _rectangles(batch.segments):
        weights = real.astype(np.int64) if batch.w is None else batch.w.take(entries) * real
        for marks, scores in sides:
            padded = scores[:, entries]
            if not real.all():  # padding scores lowest and all unlike, so that it makes no ties
                padded = np.where(real, padded, _LOWEST * (1 + np.arange(real.shape[1])))
            places, falling = _sorted(padded, "quicksort")
            if batch.w is not None and (falling[..., 1:] == falling[..., :-1]).any():
                places, falling = _sorted(padded, "stable")  # the order of tied weights sets their rounding
            at, weight = entries.take(places), weights.take(places)
            positive = weight * (
                marks[0].take(at) if len(marks) == 1 else marks.take(at + _starts(marks)[..., None])
            )
            yield segments, Ranked(at, falling, positive, weight - positive)


def _rectangles(segments: Segments) -> Iterator[tuple[Array, Array, Array]]:
    """Segments of like size, their entries padded to one length, and which of those are real."""
    sizes = segments.sizes
    # Short ones go together within a factor of 2 in size, and each long one has a number of its own.
    kinds = np.where(sizes < _LONG, np.frexp(sizes)[1], -1 - np.arange(len(sizes)))
    for kind in set(kinds.tolist()) - {0}:
        chosen = np.flatnonzero(kinds == kind)
        size, places = sizes[chosen, None], np.arange(sizes[chosen].max())
        yield chosen, segments.bounds[chosen, None] + np.minimum(places, size - 1), places < size


def _sorted(scores: Array, kind: Literal["quicksort", "stable"]) -> tuple[Array, Array]:
    """The places among one candidate's scores that make each segment fall, and the scores in that order."""
    places = scores.argsort(axis=-1, kind=kind)[..., ::-1] + _starts(scores[0])
    return places, scores.take(places if len(scores) == 1 else places + _starts(scores)[..., None])


def _starts(values: Array) -> Array:
    """A column of the flat positions at which `values[0]`, `values[1]` and so on begin."""
    return np.arange(0, values.size, values[0].size)[:, None]


def _ties(scores: Array) -> tuple[Array, Array] | None:
    """The flat positions of the first and of the last row that each row ties with, if any rows tie."""
    last = np.ones(scores.shape, bool)
    np.not_equal(scores[..., :-1], scores[..., 1:], out=last[..., :-1])
    if last.all():
        return None
    ends = np.flatnonzero(last)
    sizes = ends - np.concatenate([[-1], ends[:-1]])
    return (ends - sizes + 1).repeat(sizes).reshape(last.shape), ends.repeat(sizes).reshape(last.shape)


def _total(values: Array) -> Array:
    """A sum that padding cannot change, for which floats must be added in order."""
    return (
        values.cumsum(axis=-1)[..., -1:] if values.dtype.kind == "f" else values.sum(axis=-1, keepdims=True)
    )
