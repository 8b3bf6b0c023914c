"""Whether models really differ."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite, isnan, nan, sqrt
from typing import TypeVar

import numpy as np
from scipy.special import stdtr

from foldwise.data import Array
from foldwise.stats.error import is_rounding, of_exceptions, widest
from foldwise.stats.method import Method
from foldwise.stats.sample import Paired, Sample

Name = TypeVar("Name", bound=Hashable)

_LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    """The first model's score less the second's, its 95% interval, and the two-sided p-value of none."""

    value: float
    low: float
    high: float
    p: float

    def __neg__(self) -> "Difference":
        return Difference(-self.value, -self.high, -self.low, self.p)


def difference(a: Sample, b: Sample, method: Method) -> Difference:
    """Compare two models row by row, on one plan."""
    pair = Paired(a, b)
    if not isfinite(pair.value) or isnan((error := method.error(pair)).variance):
        return Difference(pair.value, nan, nan, nan)
    least, most = a.metric.limits
    span, size = most - least, max(abs(a.value), abs(b.value))
    value = 0.0 if is_rounding(pair.value, size) else pair.value
    trials = method.units.trials(a.metric)
    if is_rounding(sqrt(error.variance), span if isfinite(span) else size):
        error = of_exceptions(trials, span if isfinite(span) else _unbounded_reach(a, value))
    elif not method.is_corrected_t(pair.folds):
        # Rows that nearly agree leave room for exceptions too, which lack the lead or turn an answer.
        turned = of_exceptions(method.units.marks, span if a.metric.stepped else 0)
        error = widest(error, of_exceptions(trials, value), turned)
    p = 2 * float(stdtr(error.freedom, -abs(value) / sqrt(error.variance))) if error.variance else 1.0
    return Difference(value, max(value - error.margin, -span), min(value + error.margin, span), p)


def _unbounded_reach(sample: Sample, lead: float) -> float:
    """How far exceptions could move a lead on which all rows agree, where the metric has no range to tell."""
    # Equal errors in every number are the same predictions, whereas equal classes may be luck.
    return lead if lead or sample.batch.truth.task == "regression" else max(abs(sample.value), 1)


def holm(ps: Sequence[float] | Array) -> Array:
    """Holm's adjusted p-values, in the order given. NaN stays NaN."""
    given = np.asarray(ps, float)
    order, adjusted = given.argsort(), np.empty(len(given))
    adjusted[order] = np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1))
    return np.asarray(np.minimum(adjusted, 1))


def tied_with(best: Name, ps: Mapping[tuple[Name, Name], float]) -> list[Name]:
    """The other models that are not shown to be worse than `best`, from the raw p-value of every pair.

    The data chose the best, so any pair could have been one of its own: Holm corrects for them all.
    """
    pairs = zip(ps, holm(list(ps.values())), strict=True)
    return [b if a == best else a for (a, b), p in pairs if best in (a, b) and not p < _LEVEL]
