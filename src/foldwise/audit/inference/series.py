"""How a target moves from one moment to the next."""

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.table import statistics
from foldwise.data import Array

_MOMENTS = 50_000  # in a row, that are read of a longer series
_WINDOW = 31


def moment_means(ticks: Array, target: Array) -> Array:
    """Each moment's mean target, in a row for each of its columns."""
    some = np.sort(ticks[:: 1 + len(ticks) // _MOMENTS])
    if len(ticks) > _MOMENTS and (some[1:] > some[:-1]).mean() > 0.9:
        late = ticks >= some[-len(some) * _MOMENTS // len(ticks)]
        ticks, target = ticks[late], target[late]
    codes = pd.factorize(ticks, sort=True)[0]
    return np.array([np.bincount(codes, each) for each in target.T]) / np.bincount(codes)


def drift(ticks: Array, target: Array, means: Array) -> float:
    """The share of the variance between stretches of time, unless the moments' own shocks account for it."""
    moments = means.shape[1]
    shared = thresholds.FEWEST_ROWS <= moments <= min(len(ticks), _MOMENTS) / 2
    if shared and not statistics.effect_along(np.arange(moments), means.T):
        return 0
    return statistics.effect_along(ticks, target)


def autocorrelation(means: Array) -> float:
    """That of each mean with the next, less a running centre."""
    from scipy.ndimage import median_filter, uniform_filter1d

    if means.shape[1] < thresholds.FEWEST_ROWS:
        return 0
    window = min(_WINDOW, max(7, means.shape[1] // 5)) | 1
    # A running mean is fooled by a step, and a running median by a target of two values.
    centres = (
        np.array([median_filter(each, window, mode="nearest") for each in means]),
        uniform_filter1d(means, window, mode="nearest"),
    )
    return min(_lag_one(means - centre, float(means.var(axis=1).sum())) for centre in centres)


def _lag_one(series: Array, scale: float) -> float:
    series = series - series.mean(axis=1, keepdims=True)
    total = (series**2).sum()
    moves = total > 1e-9 * scale * series.shape[1] > 0
    return float((series[:, 1:] * series[:, :-1]).sum() / total) if moves else 0
