"""Which standard error suits which plan."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Literal, TypeAlias, get_args

import numpy as np
from scipy.special import chdtri

from foldwise.data import Array
from foldwise.errors import InputError
from foldwise.metrics import Batch
from foldwise.plan import Plan
from foldwise.stats.by_folds import corrected_t, fold_scores, over_periods
from foldwise.stats.error import UNKNOWN, Error, is_rounding, widest
from foldwise.stats.rowwise import rowwise
from foldwise.stats.sample import Paired, Sample
from foldwise.stats.units import Units
from foldwise.text import quote

Interval: TypeAlias = Literal["default", "corrected_t"]

_SURPRISE = 0.001  # the chance of so wide a spread of folds, below which the rows are not independent


@dataclass(frozen=True, eq=False)
class Method:
    """All that the intervals of one run have in common, whatever the metric and the model."""

    batch: Batch  # of any model: only its rows, targets and weights are read
    plan: Plan
    groups: Array | None = None  # of the whole table, like the times
    times: Array | None = None
    interval: Interval = "default"

    def is_corrected_t(self, folds: Array) -> bool:
        """Whether corrected t was asked for, and these fold scores have a spread for it."""
        scores = folds[np.isfinite(folds)] if self.interval == "corrected_t" else folds[:0]
        return len(scores) > 1 and not is_rounding(float(scores.std()), float(scores[0]))

    def error(self, sample: Sample | Paired) -> Error:
        plan = self.plan
        if self.is_corrected_t(sample.folds):
            return corrected_t(plan, sample.folds)
        if np.isinf(sample.folds).any():
            return UNKNOWN
        if len(plan) == 1 or (self._partitioned and plan.leaves_one_out):
            return self._by_rows(sample)
        scores = sample.folds if plan.walks_forward else fold_scores(sample)
        by_folds = over_periods(scores) if plan.walks_forward else corrected_t(plan, scores)
        if isnan(by_folds.variance):
            return self._by_rows(sample)
        if plan.walks_forward or sample.contributions is None:
            return by_folds
        by_rows = self._by_rows(sample)
        if self._partitioned and by_rows is not UNKNOWN and not _folds_disagree(plan, scores, by_rows):
            return by_rows
        # A few folds can agree by chance, or because they were stratified.
        return widest(by_folds, by_rows)

    @cached_property
    def units(self) -> Units:
        if self._partitioned or len(self.plan) == 1:
            return Units.of_groups(self.batch, self.groups, self.plan.repeats)
        # Where folds may overlap, all the entries of one row make a unit.
        return Units.of_groups(
            self.batch, np.arange(self.plan.rows) if self.groups is None else self.groups, 1
        )

    def _by_rows(self, sample: Sample | Paired) -> Error:
        by_units = rowwise(sample, self.units)
        return widest(by_units, rowwise(sample, self._stretches)) if self._stretches else by_units

    @cached_property
    def _stretches(self) -> Units | None:
        return None if self.times is None else Units.of_time(self.batch, self.times, self.units.repeats)

    @cached_property
    def _partitioned(self) -> bool:
        """Whether each repeat scores the same rows once, each from a fit on all the other folds."""
        plan, segments = self.plan, self.batch.segments
        if plan.kind != "custom":
            return plan.kind in ("kfold", "leave_one_out")
        each = len(segments.rows) / plan.repeats
        if len(plan) == 1 or (plan.train_sizes + segments.sizes != each).any():
            return False
        if (np.diff(segments.bounds[plan.starts]) != each).any():
            return False
        scored = np.zeros((plan.repeats, plan.rows), bool)
        for marks, rows in zip(scored, segments.rows.reshape(plan.repeats, -1), strict=True):
            marks[rows] = True
        return bool(np.count_nonzero(scored[0]) == each and (scored == scored[0]).all())


def check_interval(interval: object) -> None:
    if interval not in get_args(Interval):
        raise InputError(f'interval={quote(interval)} is unknown. Use "default" or "corrected_t".')


def _folds_disagree(plan: Plan, scores: Array, by_rows: Error) -> bool:
    """Whether the folds differ more than their rows can explain, as those cut by undeclared groups do."""
    scores, folds = scores[~np.isnan(scores)], len(plan) / plan.repeats
    freedom = max(folds - 1, 1)
    return bool(scores.var(ddof=1) / folds > by_rows.variance * chdtri(freedom, _SURPRISE) / freedom)
