"""The variance of a score from the spread of its folds, for rows that are not independent units."""

import numpy as np

from foldwise.data import Array
from foldwise.plan import Plan
from foldwise.stats.error import UNKNOWN, Error
from foldwise.stats.sample import Paired, Sample

_PERIODS = 5


def corrected_t(plan: Plan, scores: Array) -> Error:
    """Nadeau and Bengio's variance, which allows for the overlap of the training sets."""
    return _spread(scores, float(plan.validation_sizes.sum() / max(plan.train_sizes.sum(), 1)))


def over_periods(scores: Array) -> Error:
    """For folds that walk forward. Drift does not average out, so more folds must not narrow the interval:
    they are merged into a few periods, with the correction that an expanding window over those would get.
    """
    scores = scores[~np.isnan(scores)]
    periods = min(len(scores), _PERIODS)
    if periods < 2:
        return UNKNOWN
    means = np.array([part.mean() for part in np.array_split(scores, periods)])
    return _spread(means, 2 / (periods + 1))._replace(trend=_trend(means))


def _trend(means: Array) -> float:
    """From the mean to where a straight line puts the next period."""
    steps = np.arange(len(means)) - (len(means) - 1) / 2
    return float(steps @ (means - means.mean()) / (steps @ steps) * (steps[-1] + 1))


def fold_scores(sample: Sample | Paired) -> Array:
    """Each fold's pull on the value, on the scale of a fold score.

    A fold's own R² or F1 can swing far more than the pooled one does, or be undefined.
    """
    counts = np.diff(sample.plan.starts)
    if sample.contributions is None or not sample.metric.pools(sample.plan) or counts.min() == 1:
        return sample.folds
    return np.asarray(sample.batch.add(sample.contributions[None])[0] * counts.repeat(counts))


def _spread(scores: Array, overlap: float) -> Error:
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return UNKNOWN
    with np.errstate(all="ignore"):
        return Error(float(scores.var(ddof=1)) * (1 / len(scores) + overlap), len(scores) - 1)
