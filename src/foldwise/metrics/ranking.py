"""AUC and average precision. They compare rows with each other, so they never pool two models' scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.data import Array, Data
from foldwise.metrics.base import SHARE, Metric, one_row_folds, ratio
from foldwise.metrics.batch import Batch
from foldwise.plan import Plan, Segments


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

    def down_to(self, values: Array) -> Array:
        """The sum of values, none negative, over the rows that score as high as each row or higher."""
        sums = np.where(self.last_of_tie, values.cumsum(axis=-1), np.inf)
        return np.minimum.accumulate(sums[..., ::-1], axis=-1)[..., ::-1]

    def above(self, values: Array) -> Array:
        """The same over the rows that score higher."""
        sums = np.zeros(values.shape)
        sums[..., 1:] = (values.cumsum(axis=-1) * self.last_of_tie)[..., :-1]
        return np.maximum.accumulate(sums, axis=-1)

    def share_above(self, weights: Array) -> Array:
        """The share of the weights that outranks each row, with half of a tie."""
        down_to = self.down_to(weights)
        return (down_to + self.above(weights)) / (2 * down_to[..., -1:])


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranking(Metric):
    """Each class or label against the rest, and the mean over those that a fold has on both sides.

    The tally is the sum of their scores, and their count.
    """

    precision: bool = False  # average precision, and not AUC
    limits: tuple[float, float] = SHARE
    by_class: bool = True

    def tally(self, batch: Batch) -> Array:
        tally = np.zeros((len(self.read(batch)), len(batch.segments), 2))
        with np.errstate(all="ignore"):
            for segments, ranked in self._rankings(batch):
                score, defined = self._score(ranked)
                score = np.where(np.isnan(ranked.scores[..., 0]), np.nan, np.where(defined, score, 0))
                tally[:, segments, 0] += score
                tally[:, segments, 1] += defined
        return tally

    def folds(self, tally: Array) -> Array:
        return ratio(tally[..., 0], tally[..., 1])

    def contributions(self, batch: Batch, tally: Array, starts: Array) -> Array:
        entries, counts, folds = len(batch.segments.rows), tally[..., 1], self.folds(tally)
        within, shares = np.zeros(entries), np.zeros(entries)
        with np.errstate(all="ignore"):
            for _, ranked in self._rankings(batch):
                score, defined = self._score(ranked)
                for sums, part in (within, self._moves(ranked, score)), (shares, _shares(ranked)):
                    kept = np.where(defined[..., None], part, 0)
                    sums += np.bincount(ranked.entries.ravel(), kept.ravel(), entries)
        # Moves within a fold sum to 0, so its rows also share out its distance from the other folds.
        distance = np.nan_to_num(folds - self.average(tally))
        scored = np.add.reduceat(counts > 0, starts[:-1], axis=1).repeat(np.diff(starts), axis=1)
        moves = (within + shares * batch.spread(distance)) * batch.spread(
            ratio(np.array(1), counts * scored, 0)
        )
        return np.asarray(moves[0])

    def obstacle(self, data: Data, plan: Plan) -> str | None:
        assert data.truth is not None
        if not one_row_folds(plan):
            targets = (data.truth.values[plan.validation(split)] for split in range(len(plan)))
            if any((y != y[:1]).any() for y in targets):
                return None
        return (
            "it ranks rows within a fold, and no fold holds two classes. Ranking across folds would compare "
            "different models, which is biased. Use cv=fw.kfold(), or another metric."
        )

    def _score(self, ranked: Ranked) -> tuple[Array, Array]:
        """The score of each candidate and segment, and whether it is defined."""
        positives, negatives = _total(ranked.positive), _total(ranked.negative)
        if self.precision:
            score = _total(ranked.positive * _precisions(ranked)[0]) / positives
        else:
            # Whole and half counts add up exactly, so equal rankings tie to the last digit.
            outranked = ranked.down_to(ranked.positive) + ranked.above(ranked.positive)
            score = _total(ranked.negative * outranked) / (2 * positives * negatives)
        return score.clip(max=1), (positives > 0) & (negatives > 0)

    def _moves(self, ranked: Ranked, score: Array) -> Array:
        positive, negative, score = ranked.positive, ranked.negative, score[..., None]
        positives, negatives = _total(positive)[..., None], _total(negative)[..., None]
        if not self.precision:
            of_positives = positive * (1 - ranked.share_above(negative) - score) / positives
            return np.asarray(of_positives + negative * (ranked.share_above(positive) - score) / negatives)
        # A row also moves the precision of every positive row that does not outrank it.
        precisions, called = _precisions(ranked)
        reach = ratio(positive, called, 0)
        gain, loss = (_total(v)[..., None] - ranked.above(v) for v in (reach, reach * precisions))
        return np.asarray((positive * (precisions - score + gain - loss) - negative * loss) / positives)

    def _rankings(self, batch: Batch) -> Iterator[tuple[Array, Ranked]]:
        weights = np.ones(len(batch.segments.rows)) if batch.w is None else batch.w
        for segments, entries, real in _rectangles(batch.segments):
            for marks, scores in self._sides(batch):
                padded = scores[:, entries]
                # With weights, the order within a tie sets the rounding.
                order = padded.argsort(axis=-1, kind=None if batch.w is None else "stable")[..., ::-1]
                places = order + np.arange(0, entries.size, entries.shape[1])[:, None]
                at, weight = entries.ravel()[places], (weights[entries] * real).ravel()[places]
                each = np.arange(len(scores))[:, None, None]
                positive = weight * (marks[0][at] if len(marks) == 1 else marks[each, at])
                yield segments, Ranked(at, scores[each, at], positive, weight - positive)

    def _sides(self, batch: Batch) -> Iterator[tuple[Array, Array]]:
        """For each class or label, which entries have it and their scores for it."""
        y, scores, positive = batch.y, self.read(batch), batch.truth.positive
        if batch.truth.task == "multilabel":
            yield from ((y[..., label] == 1, scores[..., label]) for label in range(y.shape[-1]))
        elif scores.ndim == 2:
            yield (y == 0, -scores) if positive == 0 else (y == 1, scores)
        elif scores.shape[-1] == 2:
            yield (y == 0, scores[..., 0]) if positive == 0 else (y == 1, scores[..., 1])
        else:
            yield from ((y == label, scores[..., label]) for label in range(scores.shape[-1]))


def _rectangles(segments: Segments) -> Iterator[tuple[Array, Array, Array]]:
    """Segments of like size, their entries padded to one length, and which of those are real."""
    sizes = segments.sizes
    ranks = np.frexp(sizes.max(initial=0) // np.maximum(sizes, 1))[1] * (sizes > 0)
    for rank in set(ranks.tolist()) - {0}:
        chosen = np.flatnonzero(ranks == rank)
        size, places = sizes[chosen, None], np.arange(sizes[chosen].max())
        yield chosen, segments.bounds[chosen, None] + np.minimum(places, size - 1), places < size


def _total(values: Array) -> Array:
    """A sum in order, which padding cannot change."""
    return values.cumsum(axis=-1)[..., -1]


def _precisions(ranked: Ranked) -> tuple[Array, Array]:
    """The precision with each row's score as the threshold, and the weight that is then called positive."""
    called = ranked.down_to(ranked.positive + ranked.negative)
    return ratio(ranked.down_to(ranked.positive), called, 0), called


def _shares(ranked: Ranked) -> Array:
    """Shares that sum to 1 in a segment, the larger part of which goes to its rarer side."""
    positives, negatives = _total(ranked.positive)[..., None], _total(ranked.negative)[..., None]
    shares = ranked.positive * negatives / positives + ranked.negative * positives / negatives
    return np.asarray(shares / (positives + negatives))
