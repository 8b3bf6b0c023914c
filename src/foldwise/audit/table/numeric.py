"""The cells of any container as numbers."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse

from foldwise.data import Array
from foldwise.data.columns import NUMBER_KINDS, as_series
from foldwise.data.positions import firsts

_BUCKETS = 24  # columns that stand for a sparse matrix


def are_boxed_numbers(values: pd.Series) -> bool:
    return values.dtype == np.dtype(object) and types.infer_dtype(values) in NUMBER_KINDS


def codes_of(values: pd.Series) -> Array:
    """A number for each different value, in their order where they have one, and -1 where there is none."""
    try:
        return np.asarray(pd.factorize(values, sort=True)[0])
    except (TypeError, ValueError, NotImplementedError):  # lists, or a mix that cannot be compared
        return np.asarray(pd.factorize(values.astype(object).map(_spelt, na_action="ignore"), sort=True)[0])


def coded(values: Array) -> Array:
    """Numbers from 0, with a missing value as one more."""
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])


def entity_codes(values: pd.Series) -> Array:
    """As for declared groups, 7, "7" and "7 " are one. A row with no value is an entity of its own."""
    codes = codes_of(values)
    if values.dtype.kind in "OU":
        spellings = [str(cell).strip() or None for cell in values.take(firsts(codes)).to_numpy(object)]
        codes = np.append(pd.factorize(np.array(spellings, object))[0], -1)[codes]
    missing = codes < 0
    codes[missing] = codes.max() + 1 + np.arange(missing.sum())
    return codes


def _spelt(cell: Any) -> str:
    return str(cell.tolist() if hasattr(cell, "tolist") else cell)  # an array's own text leaves values out


def numbers(values: pd.Series, rows: Array) -> Array:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        return np.asarray(values.to_numpy()[rows])
    values = values.take(rows)
    if values.dtype.kind == "c":
        return np.asarray(values.to_numpy().real + np.pi * values.to_numpy().imag)
    if values.dtype.kind in "biuf" or are_boxed_numbers(values):
        return np.asarray(values.to_numpy(float, na_value=np.nan))
    codes = codes_of(values)
    return np.where(codes < 0, np.nan, codes)


def as_array(X: Any) -> Array:
    """Two dimensions, for whatever has no named columns."""
    if sparse.issparse(X):
        # Equal rows give equal sums, and a few sums take far less room than the rows would.
        each = np.arange(X.shape[1])
        weights = np.random.default_rng(0).uniform(1, 2, len(each))
        return np.asarray((X @ sparse.csr_array((weights, (each, each % _BUCKETS)))).toarray())
    if len(getattr(X, "shape", ())) > 1:
        return np.asarray(X).reshape(X.shape[0], -1)
    if isinstance(X, np.ndarray) and X.dtype.names:
        return np.asarray(pd.DataFrame(X).to_numpy())
    if isinstance(X, list | tuple):
        X = list(X)
        if all(isinstance(row, list | tuple) for row in X) and len(set(map(len, X))) == 1:
            return np.asarray(pd.DataFrame(X).to_numpy())
    elif not hasattr(X, "shape") and not hasattr(X, "to_numpy"):
        return np.empty((len(X), 0))  # a container of its own kind, which may load each row from a disk
    return np.asarray(as_series(X).to_numpy()).reshape(len(X), 1)


def index_levels(X: Any) -> list[pd.Series]:
    if not isinstance(X, pd.DataFrame) or isinstance(X.index, pd.RangeIndex):
        return []
    levels = map(X.index.get_level_values, range(X.index.nlevels))
    dated = pd.DatetimeIndex | pd.PeriodIndex
    return [pd.Series(level) for level in levels if level.name is not None or isinstance(level, dated)]
