"""The pipelines. Each has only the steps that its table needs, since shortcuts know the plain ones."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)

from foldwise.data import Data, Truth
from foldwise.models.kinds import UNSPACED, Columns, date_order
from foldwise.models.steps import PerLabel, Words, ZeroEmpty, calendar, dense, tidy, topics

Step = tuple[str, Any]
Branch = tuple[str, Any, list[int] | int]  # a name, a transformer and the positions of its columns

_MOST_DENSE_LEVELS = 100
_MOST_DENSE_CELLS = 2 * 10**8
_MOST_DENSE_COLUMNS = 1000
_MOST_TREE_LEVELS = 255  # all that HistGradientBoosting takes
_TOPICS = 30


def baseline(truth: Truth) -> Any:
    return DummyRegressor() if truth.task == "regression" else DummyClassifier()


def linear(columns: Columns, data: Data) -> Pipeline:
    numbers, dates, texts = columns.holding("number"), columns.holding("date"), columns.holding("text")
    categories = columns.holding("category")
    gaps = any(_has_gaps(columns[at]) for at in numbers)
    scale: list[Step] = [*([_impute()] if gaps else []), ("scale", StandardScaler())]
    if len(numbers) == columns.frame.shape[1]:
        return Pipeline([*_tidying(columns, data), *scale, ("model", _linear(data))])
    levels = [columns[at].astype("string").nunique() for at in categories]
    wide = (
        bool(texts)
        or max(levels, default=0) > _MOST_DENSE_LEVELS
        or sum(levels) * len(data) > _MOST_DENSE_CELLS
    )
    trend = Pipeline([("days", _calendar("trend")), _impute(), ("scale", StandardScaler())])
    branches: list[Branch] = [
        ("numbers", Pipeline(scale), numbers),
        ("categories", _one_hot(wide), categories),
        ("trend", trend, dates),
        ("seasons", make_pipeline(_calendar("month", "day_of_week", "hour"), _one_hot(wide)), dates),
        *((f"text_{at}", Words(_is_unspaced(columns[at])), at) for at in texts),
    ]
    return Pipeline([*_by_column(branches, columns, data, sparse=wide), ("model", _linear(data))])


def trees(columns: Columns, data: Data) -> Pipeline:
    numbers, categories = columns.holding("number"), columns.holding("category")
    gaps = any(_has_gaps(columns[at]) for at in columns.used)
    ending: list[Step] = [
        *([("empty", ZeroEmpty())] if gaps else []),
        ("model", _trees(data, len(categories))),
    ]
    if len(numbers) == columns.frame.shape[1]:
        return Pipeline([*_tidying(columns, data), *ending])
    codes = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=_MOST_TREE_LEVELS
    )
    branches: list[Branch] = [
        ("categories", codes, categories),
        ("numbers", "passthrough", numbers),
        ("dates", _calendar("elapsed", "month", "day", "day_of_week", "hour"), columns.holding("date")),
        *((f"text_{at}", Words(_is_unspaced(columns[at]), _TOPICS), at) for at in columns.holding("text")),
    ]
    return Pipeline([*_by_column(branches, columns, data, sparse=False), *ending])


def on_sparse(name: str, data: Data) -> Pipeline:
    if name == "linear":
        gaps = [_impute()] if np.isnan(data.X.tocsr().data).any() else []
        return Pipeline([*gaps, ("scale", MaxAbsScaler()), ("model", _linear(data))])
    narrow = data.X.shape[1] <= _MOST_DENSE_COLUMNS
    return Pipeline(
        [("dense", FunctionTransformer(dense) if narrow else topics(_TOPICS)), ("model", _trees(data))]
    )


def _linear(data: Data) -> Any:
    assert data.truth is not None
    if data.truth.task == "regression":
        return Ridge()
    model = LogisticRegression(max_iter=1000)
    return PerLabel(model) if data.truth.task == "multilabel" else model


def _trees(data: Data, categories: int = 0) -> Any:
    assert data.truth is not None
    settings = {
        "categorical_features": list(range(categories)) or None,
        # Its own stopping split is stratified, and so fails on a class with one training row.
        "early_stopping": False,
        # The default of 20 leaves a small table almost nothing to split.
        "min_samples_leaf": min(20, max(2, len(data) // 20)),
    }
    if data.truth.task == "regression":
        model = HistGradientBoostingRegressor(**settings)
        return MultiOutputRegressor(model) if data.truth.values.ndim > 1 else model
    model = HistGradientBoostingClassifier(**settings)
    return PerLabel(model) if data.truth.task == "multilabel" else model


def _by_column(branches: list[Branch], columns: Columns, data: Data, sparse: bool) -> list[Step]:
    tidying = _tidying(columns, data)

    def key(at: Any) -> Any:
        if isinstance(at, list):
            return [key(each) for each in at]
        if tidying:
            return str(at)
        return columns.frame.columns[at] if isinstance(columns.frame.columns[at], str) else at

    chosen = [(name, transformer, key(at)) for name, transformer, at in branches if at != []]
    return [*tidying, ("columns", ColumnTransformer(chosen, sparse_threshold=float(sparse)))]


def _tidying(columns: Columns, data: Data) -> list[Step]:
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


def _has_gaps(values: pd.Series) -> bool:
    return values.hasnans or _has_infinity(values)


def _has_infinity(values: pd.Series) -> bool:
    if values.dtype == object:
        return bool(values.isin([np.inf, -np.inf]).any())
    return values.dtype.kind == "f" and bool(np.isinf(values.to_numpy(float, na_value=np.nan)).any())


def _impute() -> Step:
    return "impute", SimpleImputer(keep_empty_features=True)


def _one_hot(sparse: bool) -> OneHotEncoder:
    return OneHotEncoder(handle_unknown="ignore", sparse_output=sparse)


def _calendar(*parts: str) -> FunctionTransformer:
    return FunctionTransformer(calendar, kw_args={"parts": parts})


def _is_unspaced(text: pd.Series) -> bool:
    return bool(text.dropna().iloc[:100].astype("string").str.contains(UNSPACED).mean() > 0.5)
