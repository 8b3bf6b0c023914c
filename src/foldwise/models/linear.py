"""The model `linear`."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler

from foldwise.data import Data
from foldwise.models.kinds import Columns
from foldwise.models.layout import Branch, Step, by_column, calendar_parts, has_gaps, text_branches, tidying
from foldwise.models.steps import PerLabel

_MOST_DENSE_LEVELS = 100
_MOST_DENSE_CELLS = 2 * 10**8


def on_table(columns: Columns, data: Data) -> Pipeline:
    numbers, dates, texts = columns.holding("number"), columns.holding("date"), columns.holding("text")
    categories = columns.holding("category")
    gaps = any(has_gaps(columns[at]) for at in numbers)
    scale: list[Step] = [*([_impute()] if gaps else []), ("scale", StandardScaler())]
    if len(numbers) == columns.frame.shape[1]:
        return Pipeline([*tidying(columns, data), *scale, ("model", _model(data))])
    levels = [columns[at].astype("string").nunique() for at in categories]
    wide = (
        bool(texts)
        or max(levels, default=0) > _MOST_DENSE_LEVELS
        or sum(levels) * len(data) > _MOST_DENSE_CELLS
    )
    branches: list[Branch] = [
        ("numbers", Pipeline(scale), numbers),
        ("categories", _one_hot(wide), categories),
        *(_date_branches(dates, wide) if dates else []),
        *text_branches(columns),
    ]
    return Pipeline([*by_column(branches, columns, data, sparse=wide), ("model", _model(data))])


def on_sparse(data: Data) -> Pipeline:
    gaps = [_impute()] if np.isnan(data.X.tocsr().data).any() else []
    return Pipeline([*gaps, ("scale", MaxAbsScaler()), ("model", _model(data))])


def _date_branches(dates: list[int], sparse: bool) -> list[Branch]:
    trend = Pipeline([("days", calendar_parts("trend")), _impute(), ("scale", StandardScaler())])
    seasons = make_pipeline(calendar_parts("month", "day_of_week", "hour"), _one_hot(sparse))
    return [("trend", trend, dates), ("seasons", seasons, dates)]


def _model(data: Data) -> Any:
    assert data.truth is not None
    if data.truth.task == "regression":
        return Ridge()
    model = LogisticRegression(max_iter=1000)
    return PerLabel(model) if data.truth.task == "multilabel" else model


def _impute() -> Step:
    from sklearn.impute import SimpleImputer  # it brings in the neighbours, which are slow to import

    return "impute", SimpleImputer(keep_empty_features=True)


def _one_hot(sparse: bool) -> OneHotEncoder:
    return OneHotEncoder(handle_unknown="ignore", sparse_output=sparse)
