"""The standard error of a score, or of a difference, by the method that suits the plan."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from foldwise.data import Array
from foldwise.metrics import Batch, walks_forward
from foldwise.metrics.functions import leaves_one_out
from foldwise.plan import Plan
from foldwise.stats.sample import Paired, Sample

_FEW_GROUPS = 50
_BLOCKS = 20


class Error(NamedTuple):
    variance: float
    freedom: float  # degrees of
    units: float  # how many independent rows or groups stand behind the score

    @property
    def margin(self) -> float:
        return self.quantile * sqrt(self.variance)

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.freedom, 0.975))


def standard_error(sample: Sample | Paired, groups: Array | None, times: Array | None) -> Error:
    plan = sample.plan
    if sample.contributions is None or (len(plan) > 1 and plan.kind not in ("kfold", "leave_one_out")):
        return corrected_t(sample)
    rows = sample.batch.segments.rows
    codes = rows if groups is None else groups[rows]
    repeats = len(plan.rounds)
    codes = np.unique(codes, return_inverse=True)[1].reshape(repeats, -1)
    totals = np.array([np.bincount(c, m) for c, m in zip(codes, sample.contributions.reshape(repeats, -1))])
    u = totals.shape[1]
    return Error((1 + (len(plan) > 1)) * float((totals**2).sum()) / repeats, u - 1, u)


def corrected_t(sample: Sample | Paired) -> Error:
    plan, scores = sample.plan, sample.folds[~np.isnan(sample.folds)]
    if len(scores) < 2:
        return Error(nan, nan, nan)
    overlap = plan.validation_sizes.sum() / plan.train_sizes.sum()
    return Error(float(scores.var(ddof=1) * (1 / len(scores) + overlap)), len(scores) - 1, plan.rows)
