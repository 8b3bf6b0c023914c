"""A score with its interval."""

from dataclasses import dataclass
from math import exp, inf, isfinite, isnan, nan, sqrt

import numpy as np

from foldwise.data import Array
from foldwise.metrics import Batch, Metric
from foldwise.metrics.base import ANY, LOSS
from foldwise.plan import Plan
from foldwise.stats.error import Error
from foldwise.stats.method import Interval, Method
from foldwise.stats.sample import Sample

_ROUNDING = 1e-20  # a variance that is none
_LARGEST_POWER = 700  # of e that a float holds


@dataclass(frozen=True, repr=False)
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

    def __format__(self, spec: str) -> str:
        spec = spec or ".4g"
        return f"{self.name} {self.value:{spec}} (95% interval {self.low:{spec}} to {self.high:{spec}})"

    def __repr__(self) -> str:
        return f"{self}"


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
    error = method.error()
    if isnan(error.margin):
        return nan, nan
    least, most = method.sample.metric.limits
    return max(_end(value, method, error, -1), least), min(_end(value, method, error, 1), most)


def _end(value: float, method: Method, error: Error, side: int) -> float:
    """By default, an interval leans away from the nearer of the metric's limits."""
    limits = least, most = method.sample.metric.limits
    error = error.towards(side, unseen=limits == LOSS)
    if method.cited or limits == ANY:
        return value + side * error.margin
    if limits == LOSS:
        return _in_proportion(value, side * error.margin)
    if least == -inf:
        return most - _in_proportion(most - value, -side * error.margin)
    span = most - least
    share = min(max((value - least) / span, 0.0), 1.0)
    pull = error.quantile**2 / _trials(share, error.variance / span**2, method)
    return least + span * _wilson(share, pull, side)


def _in_proportion(loss: float, change: float) -> float:
    """Move a loss on a log scale."""
    return loss * exp(min(change / loss, _LARGEST_POWER)) if loss > 0 else loss


def _trials(share: float, variance: float, method: Method) -> float:
    """How many independent trials would give a share this variance."""
    metric, units = method.sample.metric, method.units
    if not (0 < share < 1 and variance > _ROUNDING):
        return units.trials(metric)
    marks = units.rows * units.batch.truth.values[0].size
    return float(min(share * (1 - share) / variance, marks if metric.stepped else inf))


def _wilson(share: float, pull: float, side: int) -> float:
    return (share + pull / 2 + side * sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
