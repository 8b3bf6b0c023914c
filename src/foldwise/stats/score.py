"""A score with its interval."""

from dataclasses import dataclass
from math import exp, inf, isfinite, isnan, nan, sqrt
from typing import Literal, TypeAlias, get_args

import numpy as np

from foldwise.data import Array
from foldwise.errors import InputError
from foldwise.metrics import Batch, Metric
from foldwise.plan import Plan
from foldwise.stats.error import Error, corrected_t, standard_error
from foldwise.stats.sample import Sample
from foldwise.text import quote

Interval: TypeAlias = Literal["default", "corrected_t"]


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
    check_interval(interval)
    sample = Sample.of(metric, batch, plan, training)
    value, scores = sample.value, sample.folds[~np.isnan(sample.folds)]
    low = high = nan
    if isfinite(value) and interval == "corrected_t" and len(scores) > 1:
        margin = corrected_t(sample).margin
        low, high = max(value - margin, metric.limits[0]), min(value + margin, metric.limits[1])
    elif isfinite(value):
        low, high = _endpoints(value, standard_error(sample, groups, times), metric.limits)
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


def check_interval(interval: object) -> None:
    if interval not in get_args(Interval):
        raise InputError(f'interval={quote(interval)} is unknown. Use "default" or "corrected_t".')


def _endpoints(value: float, error: Error, limits: tuple[float, float]) -> tuple[float, float]:
    """An interval that keeps within the metric's limits, and leans away from the nearer one."""
    least, most = limits
    if isnan(error.margin):
        return nan, nan
    if least > -inf and most < inf:
        span = most - least
        low, high = _wilson((value - least) / span, error._replace(variance=error.variance / span**2))
        return least + span * low, least + span * high
    if least > -inf:
        return _in_proportion(value, error)
    if most < inf:
        low, high = _in_proportion(most - value, error)
        return most - high, most - low
    return value - error.margin, value + error.margin


def _in_proportion(loss: float, error: Error) -> tuple[float, float]:
    factor = exp(min(error.margin / loss, 700)) if loss > 0 else 1.0
    return loss / factor, loss * factor


def _wilson(share: float, error: Error) -> tuple[float, float]:
    share = min(max(share, 0.0), 1.0)
    spread = share * (1 - share)
    trials = spread / error.variance if spread > 0 and error.variance > 0 else error.units
    pull = error.quantile**2 / trials
    centre, half = share + pull / 2, sqrt(pull * spread + pull**2 / 4)
    return max((centre - half) / (1 + pull), 0.0), min((centre + half) / (1 + pull), 1.0)
