"""Whether models really differ."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite, nan, sqrt
from typing import TypeVar

import numpy as np
from scipy.special import stdtr

from foldwise.data import Array
from foldwise.metrics import Batch, Metric
from foldwise.plan import Plan
from foldwise.stats.method import Interval, Method
from foldwise.stats.sample import Paired, Sample

Name = TypeVar("Name", bound=Hashable)

# Scores that agree to this share of their size differ by rounding alone.
_ROUNDING = 1e-10


@dataclass(frozen=True)
class Difference:
    """The first model's score less the second's, its 95% interval, and the two-sided p-value of none."""

    value: float
    low: float
    high: float
    p: float

    def __neg__(self) -> "Difference":
        return Difference(-self.value, -self.high, -self.low, self.p)


def difference(
    metric: Metric,
    batch_a: Batch,
    batch_b: Batch,
    plan: Plan,
    *,
    groups: Array | None = None,
    times: Array | None = None,
    training: tuple[Batch | None, Batch | None] = (None, None),
    interval: Interval = "default",
) -> Difference:
    """Compare two models row by row, on one plan. Their `training` batches sharpen a single repeat."""
    pair = Paired(
        Sample.of(metric, batch_a, plan, training[0]), Sample.of(metric, batch_b, plan, training[1])
    )
    value, method = pair.value, Method(pair, groups, times, interval)
    if not isfinite(value):
        return Difference(value, nan, nan, nan)
    error = method.error()
    rounding = (_ROUNDING * pair.a.value) ** 2
    if error.variance <= rounding and value**2 <= rounding:
        return Difference(0.0, 0.0, 0.0, 1.0)
    error = error._replace(variance=max(error.variance, rounding))
    p = 0.0
    if error.variance != 0:
        p = 2 * float(stdtr(error.freedom, -abs(value) / sqrt(error.variance)))
    return Difference(value, value - error.margin, value + error.margin, p)


def holm(ps: Sequence[float] | Array) -> Array:
    """Holm's adjusted p-values, in the order given. NaN stays NaN."""
    given = np.asarray(ps, float)
    order, adjusted = given.argsort(), np.empty(len(given))
    adjusted[order] = np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1))
    return np.asarray(np.minimum(adjusted, 1))


def tied_with(best: Name, ps: Mapping[tuple[Name, Name], float], level: float = 0.05) -> list[Name]:
    """The other models that are not shown to be worse than `best`, from the raw p-value of every pair.

    The data chose the best, so any pair could have been one of its own: Holm corrects for them all.
    """
    pairs = zip(ps, holm(list(ps.values())), strict=True)
    return [b if a == best else a for (a, b), p in pairs if best in (a, b) and not p < level]
