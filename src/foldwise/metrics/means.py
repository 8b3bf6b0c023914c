"""Metrics that are the mean of a number that each row has by itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from foldwise.data import Array, Data
from foldwise.metrics.base import LOSS, Pooling, ratio, side_by_side
from foldwise.metrics.batch import Batch, columns
from foldwise.plan import Plan

# From targets and predictions to candidates x entries, or candidates x entries x outputs.
Term: TypeAlias = Callable[[Array, Array], Array]


@dataclass(frozen=True, eq=False, kw_only=True)
class Mean(Pooling):
    """The tally is the weight, then the weighted sum of the terms for each output."""

    term: Term
    higher_is_better: bool = False
    limits: tuple[float, float] = LOSS
    root: bool = False  # of each output's mean

    def terms(self, batch: Batch) -> Array:
        return columns(self.term(batch.y, self.read(batch)))

    def total(self, batch: Batch, terms: Array) -> Array:
        return side_by_side(batch.totals[None, :, None], batch.add(batch.weigh(terms)))

    def folds(self, tally: Array) -> Array:
        means = ratio(tally[..., 1:], tally[..., :1])
        scores: Array = (np.sqrt(means) if self.root else means).sum(axis=-1) / means.shape[-1]
        return scores

    def influence(self, batch: Batch, terms: Array, tally: Array) -> Array:
        means = tally[..., 1:] / tally[..., :1]
        slopes = (ratio(np.array(0.5), np.sqrt(means), 0) if self.root else 1) / tally[..., :1]
        moves = terms - batch.spread(means)
        moves *= batch.spread(slopes)
        return over_outputs(moves)

    def obstacle(self, data: Data, plan: Plan) -> str | None:
        assert data.truth is not None
        if data.truth.task != "regression":
            return None
        least = data.truth.values.min(keepdims=True)
        with np.errstate(all="ignore"):
            if np.isfinite(self.term(least, np.ones_like(least))).all():
                return None
        return f'it is undefined for a target of {least.item():g}. Use "rmse" or "mae".'


@dataclass(frozen=True, eq=False, kw_only=True)
class Largest(Pooling):
    """The largest error among the rows that have any weight. The tally is the weight and that error."""

    higher_is_better: bool = False
    limits: tuple[float, float] = LOSS

    def terms(self, batch: Batch) -> Array:
        return np.asarray(columns(absolute_error(batch.y, self.read(batch))).max(axis=-1))

    def total(self, batch: Batch, terms: Array) -> Array:
        errors = np.pad(terms if batch.w is None else np.where(batch.w > 0, terms, 0), ((0, 0), (0, 1)))
        largest = np.maximum.reduceat(errors, batch.segments.bounds[:-1], axis=1) * (batch.sizes > 0)
        return side_by_side(batch.totals[None, :, None], largest[..., None])

    def folds(self, tally: Array) -> Array:
        return np.where(tally[..., 0] > 0, tally[..., 1], np.nan)

    def merge(self, tally: Array, starts: Array) -> Array:
        return np.maximum.reduceat(tally, starts[:-1], axis=1)

    def influence(self, batch: Batch, terms: Array, tally: Array) -> None:
        return None


def over_outputs(values: Array) -> Array:
    return values[..., 0] if values.shape[-1] == 1 else np.asarray(values.mean(axis=-1))


def squared_error(y: Array, predicted: Array) -> Array:
    errors: Array = y - predicted
    return np.square(errors, out=errors)


def absolute_error(y: Array, predicted: Array) -> Array:
    errors: Array = y - predicted
    return np.abs(errors, out=errors)


def relative_error(y: Array, predicted: Array) -> Array:
    return np.asarray(np.abs(y - predicted) / np.maximum(np.abs(y), np.finfo(float).eps))


def squared_log_error(y: Array, predicted: Array) -> Array:
    return squared_error(np.log1p(y), np.log1p(predicted, dtype=float))


def poisson_deviance(y: Array, predicted: Array) -> Array:
    logs = y * np.log(np.where(y == 0, 1, y / predicted))
    return np.where(predicted > 0, 2 * (logs - y + predicted), np.nan)


def gamma_deviance(y: Array, predicted: Array) -> Array:
    return np.where(predicted > 0, 2 * (np.log(predicted / y) + y / predicted - 1), np.nan)


def right(y: Array, predicted: Array) -> Array:
    """Whether the class is right, or every one of the labels."""
    hits: Array = y == predicted
    return hits if hits.ndim == 2 else np.asarray(hits.all(axis=-1))


def share_wrong(y: Array, predicted: Array) -> Array:
    return over_outputs(columns(y != predicted))


def log_loss(y: Array, probabilities: Array) -> Array:
    """For several labels, the mean of their own log losses."""
    if y.ndim == 3:
        given = np.where(y == 1, probabilities, 1 - probabilities)
    else:
        candidates, entries, classes = probabilities.shape
        firsts = np.arange(0, probabilities.size, classes).reshape(candidates, entries)
        given = probabilities.take(firsts + y)
    # A model cannot state a probability nearer to 0 or 1 than its own precision allows.
    least = np.finfo(given.dtype if given.dtype.kind == "f" else float).eps
    logs = np.log(given.clip(least, 1 - least), dtype=float)
    return over_outputs(columns(np.negative(logs, out=logs)))


def brier(y: Array, probabilities: Array) -> Array:
    """From 0 to 1 for two classes and for labels, and from 0 to 2 for more classes, as is the custom."""
    if y.ndim == 3:
        return over_outputs(np.square(y - probabilities.astype(float)))
    classes = probabilities.shape[-1]
    errors: Array = np.square((y[..., None] == np.arange(classes)) - probabilities.astype(float)).sum(axis=-1)
    return errors / 2 if classes == 2 else errors
