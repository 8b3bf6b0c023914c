"""A score with its interval."""

from dataclasses import dataclass
from math import exp, inf, isfinite, isnan, nan, sqrt

import numpy as np

from foldwise.metrics import Metric
from foldwise.metrics.base import ANY, LOSS, Directed
from foldwise.stats.error import ROUNDING, Error, is_rounding, of_exceptions
from foldwise.stats.method import Method
from foldwise.stats.sample import Sample
from foldwise.stats.units import Units

_LARGEST_POWER = 700  # of e that a float holds


@dataclass(frozen=True, repr=False)
class Score(Directed):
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


def estimate(sample: Sample, method: Method) -> Score:
    """Score one candidate over all the plan's splits."""
    metric, value, scores = sample.metric, sample.value, sample.folds[~np.isnan(sample.folds)]
    low, high = _endpoints(sample, method) if isfinite(value) else (nan, nan)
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
        train=sample.training_value,
        higher_is_better=metric.higher_is_better,
        defined=len(scores),
    )


def _endpoints(sample: Sample, method: Method) -> tuple[float, float]:
    value, error, (least, most) = sample.value, method.error(sample), sample.metric.limits
    if isnan(error.margin):
        return nan, nan
    scale = max(abs(value), 1)
    if most - least == inf and sample.batch.truth.task != "regression" and is_rounding(error.margin, scale):
        # Numbers can be predicted exactly, whereas a run of right classes may be luck.
        margin = of_exceptions(method.units.trials(sample.metric), scale).margin
        low, high = value - margin, value + margin
    else:
        symmetric = method.is_corrected_t(sample.folds) or sample.metric.limits == ANY
        low, high = (_end(sample, method, error, side, symmetric) for side in (-1, 1))
    return max(low, least), min(high, most)


def _end(sample: Sample, method: Method, error: Error, side: int, symmetric: bool) -> float:
    """Unless it is symmetric, an interval leans away from the nearer of the metric's limits."""
    value = sample.value
    limits = least, most = sample.metric.limits
    error = error.towards(side, unseen=limits == LOSS)
    if symmetric:
        return value + side * error.margin
    if limits == LOSS:
        return _in_proportion(value, side * error.margin)
    if least == -inf:
        return most - _in_proportion(most - value, -side * error.margin)
    span = most - least
    share = min(max((value - least) / span, 0.0), 1.0)
    pull = error.quantile**2 / _trials(share, error.variance / span**2, sample.metric, method.units)
    return least + span * _wilson(share, pull, side)


def _in_proportion(loss: float, change: float) -> float:
    """Move a loss on a log scale."""
    return loss * exp(min(change / loss, _LARGEST_POWER)) if loss > 0 else loss


def _trials(share: float, variance: float, metric: Metric, units: Units) -> float:
    """How many independent trials would give a share this variance."""
    if not (0 < share < 1 and variance > ROUNDING**2):
        return units.trials(metric)
    return min(share * (1 - share) / variance, units.marks if metric.stepped else inf)


def _wilson(share: float, pull: float, side: int) -> float:
    return (share + pull / 2 + side * sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
