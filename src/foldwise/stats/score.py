"""A score with its interval."""

from dataclasses import dataclass
from math import exp, inf, isfinite, isnan, nan, sqrt

import numpy as np

from foldwise.data import Array
from foldwise.metrics import Batch, Metric
from foldwise.plan import Plan
from foldwise.stats.error import Error
from foldwise.stats.method import Interval, Method
from foldwise.stats.sample import Sample

_LARGEST_POWER = 700  # of e that a float holds


@dataclass(frozen=True)
class Score:
    """`value` is the best estimate, and `low` to `high` a 95% interval for the score on new rows.

    `mean` and `sd` are those of the fold scores: a spread, and no interval. What is undefined is NaN.
    """

    name: str
    value: float
    low: float
    high: float
    folds: tuple[float, ...]
    mean: float
    sd: float
    train: float | None  # the same fits on their own training rows, where those were predicted
    higher_is_better: bool
    defined: int  # folds that have a score


def estimate(
    metric: Metric,
    batch: Batch,
    plan: Plan,
    *,
    groups: Array | None = None,
    times: Array | None = None,
    training: Batch | None = None,
    interval: Interval = "default",
) -> Score:
    """Score one candidate over all the plan's splits. `groups` and `times` are those of the whole table."""
    sample = Sample.of(metric, batch, plan, training)
    method = Method(sample, groups, times, interval)
    value, scores = sample.value, sample.folds[~np.isnan(sample.folds)]
    low, high = _endpoints(value, method) if isfinite(value) else (nan, nan)
    with np.errstate(all="ignore"):
        mean = float(scores.mean()) if len(scores) else nan
        sd = float(scores.std(ddof=1)) if len(scores) > 1 else nan
    return Score(
        name=metric.name,
        value=value,
        low=min(low, value),
        high=max(high, value),
        folds=tuple(sample.folds.tolist()),
        mean=mean,
        sd=sd,
        train=sample.training.value if sample.training else None,
        higher_is_better=metric.higher_is_better,
        defined=len(scores),
    )


def _endpoints(value: float, method: Method) -> tuple[float, float]:
    """An interval that keeps within the metric's limits and, by default, leans away from the nearer one."""
    metric, error = method.sample.metric, method.error()
    least, most = metric.limits
    if isnan(error.margin):
        return nan, nan
    if method.cited or metric.limits == (-inf, inf):
        return max(value - error.margin, least), min(value + error.margin, most)
    if most == inf:
        return value / _factor(value, error), value * _factor(value, error.with_unseen())
    if least == -inf:
        loss = most - value
        return most - loss * _factor(loss, error), most - loss / _factor(loss, error)
    span = most - least
    share = min(max((value - least) / span, 0.0), 1.0)
    trials = method.units.trials(metric)
    if 0 < share < 1 and error.variance > 0:
        marks = method.units.rows * method.sample.batch.truth.values[0].size
        trials = min(share * (1 - share) * span**2 / error.variance, marks if metric.stepped else inf)
    low, high = _wilson(share, error.quantile**2 / trials)
    return least + span * low, least + span * high


def _factor(loss: float, error: Error) -> float:
    """The margin on a log scale."""
    return exp(min(error.margin / loss, _LARGEST_POWER)) if loss > 0 else 1.0


def _wilson(share: float, pull: float) -> tuple[float, float]:
    centre, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max((centre - half) / (1 + pull), 0.0), min((centre + half) / (1 + pull), 1.0)
