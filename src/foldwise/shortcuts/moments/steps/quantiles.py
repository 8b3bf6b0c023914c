"""Quantiles of a column in every training set, for the few steps that moments do not settle."""

from collections.abc import Sequence

import numpy as np

from foldwise.data import Array
from foldwise.plan import Partition
from foldwise.request import Request


def training_quantiles(request: Request, values: Array, shares: Sequence[float]) -> Array:
    """Shares x splits, of the values that are not NaN."""
    parts = []
    for each, folds in request.plan.by_round(request.splits):
        if isinstance(each, Partition):
            known = (each.labels >= 0) & ~np.isnan(values)
            parts.append(_without_each(values[known], each.labels[known], each.count, shares)[:, folds])
        else:
            parts += [_plain(values[each.train(fold)], shares)[:, None] for fold in folds.tolist()]
    return np.hstack(parts)


def _plain(values: Array, shares: Sequence[float]) -> Array:
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return np.full(len(shares), np.nan)
    ranks = np.multiply(shares, len(ordered) - 1)
    return _between(ordered[np.floor(ranks).astype(np.intp)], ordered[np.ceil(ranks).astype(np.intp)], ranks)


def _without_each(values: Array, folds: Array, count: int, shares: Sequence[float]) -> Array:
    """A fold moves a quantile by no more ranks than it has rows, so only a band of values is ranked."""
    quantiles = np.full((len(shares), count), np.nan)
    sizes, ordered = np.bincount(folds, minlength=count), np.sort(values)
    if sizes.max() == len(values):
        return quantiles
    for at, share in enumerate(shares):
        ranks = share * (len(values) - sizes - 1)
        lower, upper = np.floor(ranks).astype(np.intp), np.ceil(ranks).astype(np.intp)
        below = values < ordered[lower.min()]
        band = np.flatnonzero(~below & (values <= ordered[(upper + sizes).max()]))
        band = band[np.argsort(values[band])]
        passed = below.sum() - np.bincount(folds.compress(below), minlength=count)
        ends = (values[band[_skipping(folds[band], rank - passed)]] for rank in (lower, upper))
        quantiles[at] = _between(next(ends), next(ends), ranks)
    return quantiles


def _skipping(folds: Array, ranks: Array) -> Array:
    """For each fold, the position of the entry that has this rank among those of the other folds."""
    positions = np.argsort(folds, kind="stable")
    owners = folds[positions]
    others_before = positions - (np.arange(len(folds)) - np.searchsorted(owners, owners))
    return np.asarray(ranks + np.bincount(owners[others_before <= ranks[owners]], minlength=len(ranks)))


def _between(lower: Array, upper: Array, ranks: Array) -> Array:
    return np.asarray(lower + (upper - lower) * (ranks % 1))
