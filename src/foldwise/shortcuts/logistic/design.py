"""The feature rows of a tile's folds, and each fold's scaler as a change of variables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from foldwise.data import Array, take
from foldwise.request import Fold
from foldwise.shortcuts.base import Declined

_BLOCK = 2**16  # values in a block of rows that stays in the cache
_FARTHEST = 1e4  # squared deviations from a fold's mean to the common origin: each tenfold costs a digit
_NEAR = 9  # squared deviations from a fold's mean to zero, within which no centred copy is needed
# Beyond these the solver takes so many steps that its path is not to be repeated.
_LARGEST_MEAN, _LARGEST_DEVIATION = 5, 20


@dataclass(frozen=True, eq=False)
class Design:
    """Fold f's model sees `(X - shift[f]) * stretch[f]`."""

    X: Any  # rows that some fold trains on, and then those that are only scored
    rows: Array  # their positions in the data
    counts: Array  # folds x trained rows: how often the fold trains on the row
    shift: Array
    stretch: Array
    exact: Array  # whether the fold's scaler is followed to full precision


def design(features: Any, size: int, folds: list[Fold], scaler: Mapping[str, Any] | None) -> Design:
    rows, counts = _counts(size, folds)
    X = numbers(features if np.array_equal(rows, np.arange(size)) else take(features, rows))
    centred, scaled = (scaler["with_mean"], scaler["with_std"]) if scaler else (False, False)
    if sparse.issparse(X) and centred:
        raise Declined("a sparse matrix cannot be centred")
    trained = X[: counts.shape[1]]
    origin = np.zeros(X.shape[1]) if sparse.issparse(X) else _sample(trained).mean(axis=0)
    mean, variance = _moments(trained, origin, counts)
    if not np.isfinite(variance).all() or not np.isfinite(X[counts.shape[1] :].sum()):
        raise Declined("the features have missing or infinite values")
    stretch, exact = np.ones_like(mean), np.ones(len(folds), bool)
    if centred or scaled:
        inverse, exact = _stretch(X, counts, mean, variance, origin, centred)
        stretch = inverse if scaled else stretch
    _require_scaled((mean + origin) * stretch * (not centred), variance * stretch**2)
    if not centred:
        return Design(X, rows, counts, np.zeros_like(mean), stretch, exact)
    if ((mean + origin) ** 2 <= _NEAR * variance).all():
        return Design(X, rows, counts, mean + origin, stretch, exact)
    return Design(X - origin, rows, counts, mean, stretch, exact)


def _counts(size: int, folds: list[Fold]) -> tuple[Array, Array]:
    trained, scored = np.zeros((2, size), bool)
    for fold in folds:
        trained[fold.train], scored[fold.rows] = True, True
    first = np.flatnonzero(trained)
    wide = (np.bincount(fold.train, minlength=size)[first] for fold in folds)
    counts = [each.astype(np.min_scalar_type(each.max())) for each in wide]
    return np.concatenate([first, np.flatnonzero(scored & ~trained)]), np.array(counts)


def numbers(features: Any) -> Any:
    """Numbers as the model reads them, with its own checks of the columns' names and kinds."""
    floats = [np.float64, np.float32, np.float16]
    X = validate_data(BaseEstimator(), features, accept_sparse="csr", dtype=floats, ensure_all_finite=False)
    if X.dtype != np.float64:
        raise Declined(f"the features are {X.dtype}, in which rounding steers the solver")
    return X if sparse.issparse(X) or X.flags.f_contiguous else np.ascontiguousarray(X)


def _sample(X: Array) -> Array:
    return X[:: max(len(X) // 1000, 1)]


def _blocks(X: Any, origin: Array) -> Iterator[tuple[slice, Any, Any]]:
    """Runs of rows, with their deviations from the origin and the squares of those."""
    if sparse.issparse(X):
        yield slice(None), X, X.power(2)
        return
    height = max(_BLOCK // X.shape[1], 16)
    for start in range(0, len(X), height):
        values = X[start : start + height] - origin
        yield slice(start, start + height), values, values * values


def _moments(X: Any, origin: Array, counts: Array) -> tuple[Array, Array]:
    """Each fold's column means, counted from the origin, and variances."""
    sums, squares = np.zeros((2, len(counts), X.shape[1]))
    for rows, values, squared in _blocks(X, origin):
        weights = counts[:, rows].astype(float)
        sums += weights @ values
        squares += weights @ squared
    sizes = counts.sum(axis=1, keepdims=True)
    return sums / sizes, squares / sizes - (sums / sizes) ** 2


def _stretch(
    X: Any, counts: Array, mean: Array, variance: Array, origin: Array, centred: bool
) -> tuple[Array, Array]:
    # StandardScaler leaves a column unscaled where its variance could be the rounding error of its mean.
    rounding = (counts.sum(axis=1, keepdims=True) * np.finfo(float).eps * (mean + origin)) ** 2
    doubtful = (variance <= 2 * rounding) | (variance * _FARTHEST < mean**2)
    stretch, exact = 1 / np.sqrt(np.where(doubtful, 1, variance)), np.ones(len(counts), bool)
    for fold in np.flatnonzero(doubtful.any(axis=1)).tolist():
        columns = np.flatnonzero(doubtful[fold])
        exact[fold] = _harmlessly_constant(X[:, columns], np.flatnonzero(counts[fold]))
        stretch[fold, columns] = not centred
    return stretch, exact


def _harmlessly_constant(columns: Any, train: Array) -> bool:
    """Whether each has one value in training, whose rounding error no other row's value would magnify."""
    low, high, least, most = (
        extreme.toarray() if sparse.issparse(extreme) else extreme
        for part in (columns[train], columns)
        for extreme in (part.min(axis=0), part.max(axis=0))
    )
    return bool(np.array_equal(low, high) and (np.abs(low) * (most - least) <= _FARTHEST).all())


def _require_scaled(mean: Array, variance: Array) -> None:
    if np.linalg.norm(mean, axis=1).max() > _LARGEST_MEAN or variance.max() > _LARGEST_DEVIATION**2:
        raise Declined("the features are far from scaled, so that rounding would steer the solver")
