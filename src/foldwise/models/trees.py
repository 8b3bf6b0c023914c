"""The model `trees`."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder

from foldwise.data import Data
from foldwise.models.kinds import Columns
from foldwise.models.layout import Branch, Step, by_column, calendar_parts, has_gaps, text_branches, tidying
from foldwise.models.steps import PerLabel, ZeroEmpty, dense
from foldwise.models.words import topics

_MOST_DENSE_COLUMNS = 1000
_MOST_TREE_LEVELS = 255  # all that HistGradientBoosting takes
_TOPICS = 30


def on_table(columns: Columns, data: Data) -> Pipeline:
    numbers, categories = columns.holding("number"), columns.holding("category")
    gaps = any(has_gaps(columns[at]) for at in columns.used)
    ending: list[Step] = [
        *([("empty", ZeroEmpty())] if gaps else []),
        ("model", _model(data, len(categories))),
    ]
    if len(numbers) == columns.frame.shape[1]:
        return Pipeline([*tidying(columns, data), *ending])
    codes = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=_MOST_TREE_LEVELS
    )
    branches: list[Branch] = [
        ("categories", codes, categories),
        ("numbers", "passthrough", numbers),
        ("dates", calendar_parts("elapsed", "month", "day", "day_of_week", "hour"), columns.holding("date")),
        *text_branches(columns, _TOPICS),
    ]
    return Pipeline([*by_column(branches, columns, data, sparse=False), *ending])


def on_sparse(data: Data) -> Pipeline:
    narrow = data.X.shape[1] <= _MOST_DENSE_COLUMNS
    return Pipeline(
        [("dense", FunctionTransformer(dense) if narrow else topics(_TOPICS)), ("model", _model(data))]
    )


def _model(data: Data, categories: int = 0) -> Any:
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
