"""Statistics and samples that several checks share."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from foldwise.audit import thresholds
from foldwise.audit.table.view import TableView
from foldwise.data import Array

_MOST_COLUMNS = 100
_ALONG = 50_000  # rows


def effect(codes: Array, target: Array) -> float:
    """The share of the target's variance that lies between levels, or 0 where chance could give it."""
    sizes = np.bincount(codes)
    used = sizes > 0
    rows, levels = len(codes), int(used.sum())
    if not 1 < levels < rows:
        return 0
    centred = target - target.mean(axis=0)
    between = sum((np.bincount(codes, each)[used] ** 2 / sizes[used]).sum() for each in centred.T)
    if not (total := (centred**2).sum()) > 0:
        return 0
    ratio = between / (levels - 1) / (max(total - between, 1e-12 * total) / (rows - levels))
    # A target with few rare values has heavier tails than the F test assumes, and so fewer degrees.
    heavy = max(1, ((centred**2) ** 2).sum() * centred.size / total**2 / 3 * (1 / sizes[used]).mean())
    if fdtrc((levels - 1) / heavy, (rows - levels) / heavy, ratio) > thresholds.CHANCE:
        return 0
    return float((ratio - 1) / (ratio - 1 + rows / levels))


def effect_along(order: Array, target: Array) -> float:
    """The same for stretches of rows that lie together in this order, with equal values never cut apart."""
    order, target = (each[:: 1 + len(order) // _ALONG] for each in (order, target))
    ordered = np.sort(order)
    step = max(5, len(ordered) // 20)
    return effect(ordered[step::step].searchsorted(order, side="right"), target)


def effective_levels(sizes: Array) -> float:
    """How many levels of equal size would put two rows together as often."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def nested(inner: Array, outer: Array) -> bool:
    """Whether nearly every level of `inner` lies inside one level of `outer`."""
    pairs = len(pd.unique(inner * (outer.max() + 1) + outer))
    return bool(pairs <= 1.05 * np.count_nonzero(np.bincount(inner)))


def by_level(codes: Array, rows: Array, size: int, fewest: int, rng: np.random.Generator) -> Array:
    """About `size` of these rows: whole levels, thinned where fewer than `fewest` of them would fit."""
    if len(rows) <= size:
        return rows
    own = codes[rows]
    sizes = np.bincount(own)
    levels = rng.permutation(np.flatnonzero(sizes))
    chosen = np.zeros(len(sizes), bool)
    chosen[levels[: max(fewest, int(sizes[levels].cumsum().searchsorted(size)))]] = True
    rows = rows[chosen[own]]
    return rows if len(rows) <= size else np.sort(rng.choice(rows, size, replace=False))


def points(view: TableView, rows: Array, columns: Array, limit: float = 4) -> Array:
    """The rows as points among which each column counts alike, and any two categories are far apart."""
    columns = columns[view.kinds[columns] != "date"][:_MOST_COLUMNS]
    values, text = view.numbers(rows, columns), view.kinds[columns] == "text"
    parts = [standardised(values[:, ~text]).clip(-limit, limit)]
    for codes in np.nan_to_num(values[:, text], nan=-1).astype(np.intp).T:
        parts.append(view.rng().normal(0, 0.5, (codes.max() + 2, 4))[codes])
    return np.hstack(parts)


def distinct(points: Array) -> Array:
    """The position of the first of each set of equal points."""
    sums = (points * np.random.default_rng(0).random(points.shape[1])).sum(axis=1)
    return np.sort(np.unique(sums, return_index=True)[1])


def standardised(values: Array) -> Array:
    """With 0 where a value is missing."""
    known = ~np.isnan(values)
    counts, values = np.maximum(known.sum(axis=0), 1), np.where(known, values, 0)
    values = values / np.maximum(np.abs(values).max(axis=0, initial=0), np.finfo(float).tiny)
    centred = np.where(known, values - values.sum(axis=0) / counts, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / counts)
    return np.asarray(centred / np.where(spread > 1e-14, spread, np.inf))


def distances(points: Array) -> Array:
    """Squared, between all pairs; a point is infinitely far from itself."""
    points = points.astype(np.float32)
    lengths = (points**2).sum(axis=1)
    squared = points @ (-2 * points.T)
    squared += lengths
    squared += lengths[:, None]
    np.fill_diagonal(squared, np.inf)
    return np.asarray(squared)
