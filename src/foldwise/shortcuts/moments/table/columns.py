"""The user's columns as NumPy reads them, without a copy where that would be large."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from foldwise.data import Array
from foldwise.shortcuts.base import Declined

_SMALL = 2**19  # numbers, which are copied to be read row by row


def require_table(X: Any) -> None:
    known = isinstance(X, pd.DataFrame) or (type(X) in (np.ndarray, np.memmap) and X.ndim == 2)
    if not (known or nw.from_native(X, eager_only=True, pass_through=True) is not X) or 0 in X.shape:
        raise Declined("the features are not a dense table")
    if isinstance(X, pd.DataFrame):
        named = {type(name) is str for name in X.columns.tolist()}
        if len(named) > 1 or not X.columns.is_unique:
            raise Declined("the columns' names repeat, or are not all of one type")


def precision(X: Any, columns: Sequence[int]) -> np.dtype[Any]:
    """The type that scikit-learn finds for these columns together, before it makes them floats."""
    if isinstance(X, np.ndarray):
        kinds = {X.dtype}
    elif isinstance(X, pd.DataFrame):
        found = set(X.dtypes.to_numpy()[list(columns)])
        kinds = {kind if isinstance(kind, np.dtype) else _nullable(kind) for kind in found}
    else:
        head = nw.from_native(X, eager_only=True)[:1, list(columns)]
        numeric = all(
            kind.is_integer() or kind.is_float() or kind == nw.Boolean for kind in head.schema.dtypes()
        )
        kinds = {head.to_numpy().dtype if numeric else np.dtype(object)}
    if not all(kind.kind in "biu" or kind in (np.float32, np.float64) for kind in kinds):
        raise Declined("a column that is not one-hot encoded holds something other than numbers")
    return np.result_type(*kinds)


def numeric_parts(X: Any, columns: Sequence[int]) -> list[Array]:
    """These columns as one array, or else as an array for each. They may be the user's own."""
    whole = list(columns) == list(range(X.shape[1]))
    if whole and isinstance(X, np.ndarray):
        return [np.asarray(X)]
    if whole and isinstance(X, pd.DataFrame) and X.shape[0] * len(columns) > _SMALL and _holds_one_array(X):
        return [X.to_numpy()]
    # Short columns cost more to handle one by one than to copy.
    if X.shape[0] * len(columns) <= _SMALL or X.shape[0] <= len(columns) or len(columns) == 1:
        return [np.ascontiguousarray(_floats(_select(X, list(columns))))]
    if not isinstance(X, np.ndarray | pd.DataFrame):
        chosen = set(columns)
        each = enumerate(nw.from_native(X, eager_only=True).iter_columns())
        found = {at: _floats(column.to_numpy()) for at, column in each if at in chosen}
        return [found[column] for column in columns]
    return [_floats(_select(X, column)) for column in columns]


def gather(matrix: Array, rows: Array) -> Array:
    """These rows as new floats. On an array that is not contiguous, `take` would first copy all of it."""
    if matrix.flags.c_contiguous:
        return matrix.take(rows, axis=0).astype(float, copy=False)
    if matrix.flags.f_contiguous:
        return np.moveaxis(matrix.T.take(rows, axis=1), 0, -1).astype(float, copy=False)
    return np.asarray(matrix[rows], float)


def gather_columns(columns: Sequence[Array], rows: Array) -> Array:
    """The same, of an array for each column."""
    values = np.empty((len(columns), *rows.shape))
    for column, out in zip(columns, values, strict=True):
        if column.dtype == float and column.flags.c_contiguous:
            column.take(rows, out=out, mode="wrap")  # the one mode that needs no buffer
        else:
            out[:] = column[rows]
    return np.moveaxis(values, 0, -1)


def categories(X: Any, column: int) -> tuple[Array, list[Any], bool]:
    """Each row's code (-1 where missing), the values coded, and whether the missing ones are NaN."""
    values = _select(X, column)
    codes, found = pd.factorize(values)
    levels = found.tolist()
    if not (all(type(v) is str for v in levels) or all(np.isreal(v) and np.isfinite(v) for v in levels)):
        raise Declined("a one-hot encoded column holds neither just texts nor just finite numbers")
    gaps = set(map(type, np.asarray(values[codes < 0], dtype=object)))
    if gaps not in (set(), {float}, {type(None)}):
        raise Declined("a one-hot encoded column marks missing values with neither just NaN nor just None")
    return codes, levels, type(None) not in gaps


def _holds_one_array(X: pd.DataFrame) -> bool:
    return bool(np.may_share_memory(_floats(X.iloc[:1]), _floats(X.iloc[:, 0])))


def _nullable(kind: Any) -> np.dtype[Any]:
    numeric = kind.kind in "biuf" and not isinstance(kind, pd.SparseDtype)
    return np.dtype(kind.numpy_dtype if numeric else object)


def _select(X: Any, columns: list[int] | int) -> Any:
    if isinstance(X, np.ndarray):
        return X[:, columns]
    if isinstance(X, pd.DataFrame):
        return X.iloc[:, columns]
    return nw.from_native(X, eager_only=True)[:, columns].to_numpy()


def _floats(values: Any) -> Array:
    """Numbers, with NaN for missing values."""
    if isinstance(values, pd.DataFrame | pd.Series):
        plain = all(isinstance(kind, np.dtype) for kind in set(np.ravel([values.dtypes])))
        values = values.to_numpy() if plain else values.to_numpy(float, na_value=np.nan)
    return np.asarray(values, float if values.dtype == object else None)
