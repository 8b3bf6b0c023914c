"""Which standard error suits which plan."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Literal, TypeAlias, get_args

import numpy as np
from scipy.special import chdtri

from foldwise.data import Array
from foldwise.errors import InputError
from foldwise.metrics import Batch, leaves_one_out, walks_forward
from foldwise.plan import Plan
from foldwise.stats.by_folds import corrected_t, fold_scores, over_periods
from foldwise.stats.error import UNKNOWN, Error
from foldwise.stats.rowwise import rowwise
from foldwise.stats.sample import Paired, Sample
from foldwise.stats.units import Units
from foldwise.text import quote

Interval: TypeAlias = Literal["default", "corrected_t"]

_SURPRISE = 0.001  # the chance of so wide a spread of folds, below which the rows are not independent


@dataclass(frozen=True, eq=False)
class Method:
    sample: Sample | Paired
    groups: Array | None
    times: Array | None
    interval: Interval

    def __post_init__(self) -> None:
        check_interval(self.interval)

    @cached_property
    def cited(self) -> bool:
        """Whether corrected t was asked for, and there are fold scores for it."""
        return self.interval == "corrected_t" and np.isfinite(self.sample.folds).sum() > 1

    @cached_property
    def partitioned(self) -> bool:
        return _partitioned(self.sample.plan, self.sample.batch)

    @cached_property
    def units(self) -> Units:
        batch, plan = self.sample.batch, self.sample.plan
        if self.partitioned or len(plan) == 1:
            return Units.of_groups(batch, self.groups, len(plan.rounds))
        # Where folds may overlap, all the entries of one row make a unit.
        return Units.of_groups(batch, np.arange(plan.rows) if self.groups is None else self.groups, 1)

    def error(self) -> Error:
        sample, plan = self.sample, self.sample.plan
        if self.cited:
            return corrected_t(sample, sample.folds)
        if np.isinf(sample.folds).any():
            return UNKNOWN
        if len(plan) == 1 or (self.partitioned and leaves_one_out(plan)):
            return self._by_rows()
        forward = walks_forward(plan)
        by_folds = over_periods(sample) if forward else corrected_t(sample, fold_scores(sample))
        if isnan(by_folds.variance):
            return self._by_rows()
        if forward or sample.contributions is None:
            return by_folds
        by_rows = self._by_rows()
        if self.partitioned and by_rows is not UNKNOWN and not _folds_disagree(sample, by_rows):
            return by_rows
        # A few folds can agree by chance, or because they were stratified.
        return _widest(by_folds, by_rows)

    def _by_rows(self) -> Error:
        by_units = rowwise(self.sample, self.units)
        if self.times is None:
            return by_units
        stretches = Units.of_time(self.sample.batch, self.times, self.units.repeats)
        return _widest(by_units, rowwise(self.sample, stretches))


def check_interval(interval: object) -> None:
    if interval not in get_args(Interval):
        raise InputError(f'interval={quote(interval)} is unknown. Use "default" or "corrected_t".')


def _widest(*errors: Error) -> Error:
    known = [error for error in errors if not isnan(error.variance)]
    return max(known, key=lambda error: error.margin, default=UNKNOWN)


def _partitioned(plan: Plan, batch: Batch) -> bool:
    """Whether each repeat scores the same rows once, each from a fit on all the other folds."""
    if plan.kind != "custom":
        return plan.kind in ("kfold", "leave_one_out")
    rows, repeats = batch.segments.rows, len(plan.rounds)
    if len(plan) == 1 or (plan.train_sizes + batch.sizes != len(rows) / repeats).any():
        return False
    if (np.diff(batch.segments.bounds[plan.starts]) * repeats != len(rows)).any():
        return False
    ordered = np.sort(rows.reshape(repeats, -1))
    return bool((ordered == ordered[0]).all() and (ordered[0, 1:] > ordered[0, :-1]).all())


def _folds_disagree(sample: Sample | Paired, by_rows: Error) -> bool:
    """Whether the folds differ more than their rows can explain, as those cut by undeclared groups do."""
    scores = fold_scores(sample)
    scores, folds = scores[~np.isnan(scores)], len(sample.plan) / len(sample.plan.rounds)
    freedom = max(folds - 1, 1)
    return bool(scores.var(ddof=1) / folds > by_rows.variance * chdtri(freedom, _SURPRISE) / freedom)
