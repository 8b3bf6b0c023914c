"""The variance of a score from the contributions of its rows. docs/statistics.md gives the reasons."""

from math import sqrt

import numpy as np

from foldwise.data import Array
from foldwise.data.positions import firsts, renumbered
from foldwise.stats.error import UNKNOWN, Error
from foldwise.stats.sample import Paired, Sample
from foldwise.stats.units import Units

_FEW_GROUPS = 50  # below this, how much a unit moves with the training set is itself too uncertain
_MOST_FOLDS = 10  # past this, a row's own pull on its fit dwarfs that of swapping one fold for another
_HEAVY_TAILS = 25  # degrees of freedom at which a few large losses carry the score
_ENOUGH = 2000  # rows to tell what share of the variance moves with the training set
_BLOCKS = 20


def rowwise(sample: Sample | Paired, units: Units) -> Error:
    if units.count < 2:
        return UNKNOWN
    if sample.contributions is None:
        return _jackknife(sample, units)
    totals = units.totals(sample.contributions)
    if units.repeats < sample.plan.repeats:  # repeats that score different rows, summed as one
        totals = totals / sample.plan.repeats
    means = totals[0] if len(totals) == 1 else totals.mean(axis=0)
    settled = _squares(means)
    each = settled if len(totals) == 1 else _squares(totals.ravel()) / len(totals)
    freedom = _freedom(sample, units, means)
    if each == 0:
        return Error(0.0, freedom)
    if len(sample.plan) == 1:
        variance = each
    elif units.labels is not None and units.effective < _FEW_GROUPS:
        variance = 2 * each
    else:
        variance = settled + min(_training_term(sample, units, each, settled), each)
    unseen = min(each * (_HEAVY_TAILS / freedom) ** 2, 2 * each - variance)
    return Error(variance * units.count / (units.count - 1), freedom, unseen)


def _training_term(sample: Sample | Paired, units: Units, each: float, settled: float) -> float:
    """A bound on what it adds that each row trains the models that score the others."""
    folds = len(sample.plan) / units.repeats
    if units.repeats > 1 and each - settled > 1e-12 * each:
        moved = (each - settled) * units.repeats / (units.repeats - 1)
    else:
        moved, folds = each * _share_moved(sample, units), min(folds, _MOST_FOLDS)
    return moved * (sqrt(folds) if sample.metric.stepped else folds)


def _share_moved(sample: Sample | Paired, units: Units) -> float:
    """How much of the variance moves with the training set. With no second repeat to tell, a row's second
    opinion comes from a fit that was trained on it, which can only overstate this.
    """
    training = sample.training
    if training is None or not training.batch.sizes.any():
        return 1.0
    rows, others = sample.batch.segments.rows, training.batch.segments.rows
    if units.labels is None and units.rows > _ENOUGH:
        step = units.trials(sample.metric) * len(others) / len(rows) // _ENOUGH
        kept = np.zeros(sample.plan.rows, bool)
        kept[others[:: max(int(step), 1)]] = True
        ours, theirs = (np.flatnonzero(kept.take(each)) for each in (rows, others))
        first, second = sample.contributions_of(ours), training.contributions_of(theirs)
        rows, others = rows[ours], others[theirs]
    else:
        first, second = sample.contributions, training.contributions
    at = firsts(others, sample.plan.rows).take(rows)
    matched = at >= 0
    if first is None or second is None or np.count_nonzero(matched) < len(rows) / 2:
        return 1.0
    gaps = first - second.take(at) * (len(others) / len(rows))
    moved, total = (
        _squares(each if units.labels is None else units.totals(each).ravel())
        for each in (gaps * matched, first * matched)
    )
    return moved / 2 / total if total > 0 else 1.0


def _freedom(sample: Sample | Paired, units: Units, means: Array) -> float:
    metric, limit = sample.metric, min(units.count - 1, units.trials(sample.metric))
    if metric.stepped and not metric.by_class and units.labels is None:
        return max(limit, 1)
    # A variance that rests on a few large contributions is as uncertain as one from a few rows.
    squares = means * means
    total = float(squares.sum())
    excess = _squares(squares) / total / total - 1 / units.count if total > 0 else 0
    return min(max(min(limit, 2 / excess if excess > 0 else limit), 2), units.count - 1)


def _jackknife(sample: Sample | Paired, units: Units) -> Error:
    """For a metric with no row-wise form: how its score moves when blocks of units are left out."""
    labels = _dealt(units) % _BLOCKS
    scores = sample.without(labels)
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return UNKNOWN
    with np.errstate(invalid="ignore"):
        variance = float(scores.var()) * (len(scores) - 1)
    return Error(variance * (1 if len(sample.plan) == 1 else 2), len(scores) - 1)


def _dealt(units: Units) -> Array:
    """The entries' units, renumbered at random, so that blocks follow no pattern of the table."""
    labels = renumbered(units.batch.segments.rows)[1] if units.labels is None else units.labels
    return np.asarray(np.random.default_rng(0).permutation(units.count)[labels])


def _squares(values: Array) -> float:
    # Unlike BLAS, this adds in the same order on any number of cores.
    return float(np.einsum("i,i->", values, values))
