"""Metrics of the counts in a confusion matrix: precision, recall, F1 and their kin."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Literal, TypeAlias

import numpy as np

from foldwise.data import Array
from foldwise.metrics.base import SHARE, Pooling, mean_of_defined, ratio, side_by_side
from foldwise.metrics.batch import Batch

# From each class's hits, true rows and predicted rows, to a score for each class or for all together.
Formula: TypeAlias = Callable[[Array, Array, Array], Array]
Average: TypeAlias = Literal["binary", "macro", "micro", "weighted", "joint"]

_STEP = 1e-6  # of a count, in taking slopes
_NUDGES = 256  # counts nudged at once, which bounds the memory for thousands of classes


@dataclass(frozen=True, eq=False, kw_only=True)
class Counts(Pooling):
    """The tally is each class's hits, then its true rows, then its predicted rows, all weighted.

    Of two classes, the positive one comes last.
    """

    formula: Formula
    over: Average
    limits: tuple[float, float] = SHARE
    stepped: bool = True
    by_class: bool = True

    def terms(self, batch: Batch) -> Array:
        """Three parts, for the hits, the true and the predicted rows. With labels, they mark those that an
        entry adds to. With classes, they name the one, and a spare last class takes what adds to none.
        """
        true, predicted = np.broadcast_arrays(batch.y, self.read(batch))
        if batch.truth.task == "multilabel":
            return np.array([(true == 1) & (predicted == 1), true == 1, predicted == 1])
        spare = _classes(batch)
        order = np.array([1, 0, 2]) if batch.truth.positive == 0 else np.arange(spare + 1)
        return order.take([np.where(true == predicted, true, spare), true, predicted])

    def total(self, batch: Batch, terms: Array) -> Array:
        if batch.truth.task == "multilabel":
            return side_by_side(*(batch.add(batch.weigh(marks)) for marks in terms))
        shape = terms.shape[1], len(batch.segments), 3, _classes(batch) + 1
        weights = None if batch.w is None else np.broadcast_to(batch.w, terms.shape).ravel()
        counts = np.bincount(_cells(batch, terms).ravel(), weights, prod(shape)).reshape(shape)
        return counts[..., :-1].astype(float).reshape(*shape[:2], -1)

    def folds(self, tally: Array) -> Array:
        counts = tally.reshape(*tally.shape[:-1], 3, -1)
        hits, true, predicted = counts[..., 0, :], counts[..., 1, :], counts[..., 2, :]
        if self.over == "micro":
            return self.formula(hits.sum(axis=-1), true.sum(axis=-1), predicted.sum(axis=-1))
        scores = self.formula(hits, true, predicted)
        if self.over == "macro":
            # A class that is only predicted counts as 0, and one that is nowhere does not count.
            return ratio(np.nansum(scores, axis=-1), (true + predicted > 0).sum(axis=-1))
        if self.over == "weighted":
            return ratio(np.nansum(scores * true, axis=-1), true.sum(axis=-1))
        return scores[..., -1] if self.over == "binary" else scores

    def influence(self, batch: Batch, terms: Array, tally: Array) -> Array:
        slopes = self._slopes(tally[0]).reshape(1, len(batch.segments), 3, -1)
        if batch.truth.task == "multilabel":
            moves = (marks * batch.spread(slopes[:, :, part]) for part, marks in enumerate(terms))
            return np.asarray(sum(each.sum(axis=-1) for each in moves))
        padded = np.concatenate([slopes, np.zeros_like(slopes[..., :1])], axis=-1)
        return np.asarray(padded.take(_cells(batch, terms)).sum(axis=0))

    def _slopes(self, tally: Array) -> Array:
        """The score's slope in each count, by central differences. No row adds to a count of 0."""
        width, slopes = tally.shape[1], []
        for start in range(0, width, _NUDGES):
            nudges = _STEP * np.eye(min(_NUDGES, width - start), width, start)
            up, down = self.folds(tally[:, None] * (1 + np.array([nudges, -nudges]))[:, None])
            slopes.append(up - down)
        return ratio(np.hstack(slopes), 2 * _STEP * tally, 0)


def _cells(batch: Batch, classes: Array) -> Array:
    """Where each entry's three classes are counted, in a flat candidates x segments x 3 x classes."""
    shape = classes.shape[1], len(batch.segments), 3
    firsts = np.arange(prod(shape)).reshape(shape).transpose(2, 0, 1) * (_classes(batch) + 1)
    return np.asarray(firsts.repeat(batch.sizes, axis=2) + classes)


def _classes(batch: Batch) -> int:
    assert batch.truth.classes is not None
    return len(batch.truth.classes)


def precision(hits: Array, true: Array, predicted: Array) -> Array:
    """0 for a class that is there and is never predicted."""
    return ratio(hits, np.where(predicted > 0, predicted, true))


def recall(hits: Array, true: Array, predicted: Array) -> Array:
    return ratio(hits, true)


def f1(hits: Array, true: Array, predicted: Array) -> Array:
    return ratio(2 * hits, true + predicted)


def jaccard(hits: Array, true: Array, predicted: Array) -> Array:
    return ratio(hits, true + predicted - hits)


def specificity(hits: Array, true: Array, predicted: Array) -> Array:
    return ratio(hits[..., 0], true[..., 0])


def balanced_accuracy(hits: Array, true: Array, predicted: Array) -> Array:
    return mean_of_defined(ratio(hits, true))


def matthews(hits: Array, true: Array, predicted: Array) -> Array:
    """0 for a model that predicts one class, and undefined where there is only one."""
    total = true.sum(axis=-1)
    shared = hits.sum(axis=-1) * total - (true * predicted).sum(axis=-1)
    of_true, of_predicted = (
        (n * (n.sum(axis=-1, keepdims=True) - n)).sum(axis=-1) for n in (true, predicted)
    )
    return np.where(of_true > 0, ratio(shared, np.sqrt(of_true * of_predicted), 0), np.nan)


def kappa(hits: Array, true: Array, predicted: Array) -> Array:
    total, chance = true.sum(axis=-1), (true * predicted).sum(axis=-1)
    return ratio(hits.sum(axis=-1) * total - chance, total**2 - chance)


def by_row(formula: Formula, y: Array, predicted: Array) -> Array:
    """A formula over each row's own labels, and 0 where it is undefined."""
    true, marked = y == 1, predicted == 1
    return np.nan_to_num(formula((true & marked).sum(axis=-1), true.sum(axis=-1), marked.sum(axis=-1)))
