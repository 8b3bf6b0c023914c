"""A pipeline has only the steps that its table needs, since shortcuts know the plain ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer

from foldwise.data import Data
from foldwise.models.kinds import Columns, date_order
from foldwise.models.steps import calendar, tidy

Step = tuple[str, Any]
Branch = tuple[str, Any, list[int] | int]  # a name, a transformer and the positions of its columns


def by_column(branches: list[Branch], columns: Columns, data: Data, sparse: bool) -> list[Step]:
    first = tidying(columns, data)

    def key(at: Any) -> Any:
        if isinstance(at, list):
            return [key(each) for each in at]
        if first:
            return str(at)
        return columns.frame.columns[at] if isinstance(columns.frame.columns[at], str) else at

    chosen = [(name, transformer, key(at)) for name, transformer, at in branches if at != []]
    return [*first, ("columns", ColumnTransformer(chosen, sparse_threshold=float(sparse)))]


def tidying(columns: Columns, data: Data) -> list[Step]:
    """A first step for a table that scikit-learn cannot take as it is."""
    plain = isinstance(data.X, pd.DataFrame) or (isinstance(data.X, np.ndarray) and data.X.dtype != object)
    if plain and all(_is_tidy(columns[at], kind) for at, kind in columns.used.items()):
        return []
    orders = {at: date_order(columns[at]) for at in columns.holding("date")}
    return [("tidy", FunctionTransformer(tidy, kw_args={"kinds": columns.used, "orders": orders}))]


def _is_tidy(values: pd.Series, kind: str) -> bool:
    if kind == "number":
        return (
            isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf" and not _has_infinity(values)
        )
    if kind == "date":
        return bool(values.dtype.kind == "M")
    if not values.hasnans:
        return bool(pd.api.types.infer_dtype(values) in {"string", "categorical"})
    return kind == "category" and getattr(values.dtype, "na_value", None) is np.nan


def has_gaps(values: pd.Series) -> bool:
    return values.hasnans or _has_infinity(values)


def _has_infinity(values: pd.Series) -> bool:
    if values.dtype == object:
        return bool(values.isin([np.inf, -np.inf]).any())
    return values.dtype.kind == "f" and bool(np.isinf(values.to_numpy(float, na_value=np.nan)).any())


def calendar_parts(*parts: str) -> FunctionTransformer:
    return FunctionTransformer(calendar, kw_args={"parts": parts})


def text_branches(columns: Columns, topics: int | None = None) -> Iterator[Branch]:
    for at in columns.holding("text"):
        from foldwise.models.words import Words, is_unspaced  # slow to import, and seldom needed

        yield f"text_{at}", Words(is_unspaced(columns[at]), topics), at
