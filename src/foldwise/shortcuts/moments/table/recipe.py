"""Reading the steps before a model as branches: columns, with an imputer and then an encoder or scalers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, isnan
from typing import Any

import numpy as np
import pandas as pd

from foldwise.candidate import Candidate, Step, label
from foldwise.data.columns import column_names
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.rules import (
    STANDARD_SCALER,
    Params,
    Rules,
    among,
    flag,
    interval,
    number,
    optional,
    require,
    share,
    whole,
)

SCALERS: dict[str, Rules] = {
    "sklearn.StandardScaler": STANDARD_SCALER,
    "sklearn.MinMaxScaler": {"copy": flag, "clip": among(False), "feature_range": interval},
    "sklearn.MaxAbsScaler": {"copy": flag, "clip": among(False)},
    "sklearn.RobustScaler": {
        "copy": flag,
        "with_centering": flag,
        "with_scaling": flag,
        "unit_variance": among(False),
        "quantile_range": lambda value: interval(value) and value[0] >= 0 and value[1] <= 100,
    },
}
STEPS: dict[str, Rules] = {
    **SCALERS,
    "sklearn.SimpleImputer": {
        "missing_values": lambda value: isinstance(value, float) and isnan(value),
        "strategy": among("mean", "median", "most_frequent", "constant"),
        "fill_value": optional(lambda value: number(value) or isinstance(value, str)),
        "copy": flag,
        "add_indicator": flag,
        "keep_empty_features": flag,
    },
    "sklearn.OneHotEncoder": {
        "categories": among("auto"),
        "drop": among(None, "first", "if_binary"),
        "sparse_output": flag,
        "dtype": among(np.float64, float),
        "handle_unknown": among("error", "ignore", "infrequent_if_exist", "warn"),
        "min_frequency": among(None),
        "max_categories": among(None),
        "feature_name_combiner": among("concat"),
    },
    "sklearn.ColumnTransformer": {
        "transformers": lambda value: isinstance(value, list),
        "remainder": lambda value: isinstance(value, str) or hasattr(value, "fit"),
        "sparse_threshold": share,
        "n_jobs": optional(whole),
        "transformer_weights": among(None),
        "verbose": among(False),
        "verbose_feature_names_out": flag,
    },
}


@dataclass(frozen=True, eq=False)
class Branch:
    columns: Sequence[int]
    imputer: Params | None = None
    encoder: Params | None = None
    scalers: tuple[Step, ...] = ()
    function: Step | None = None  # comes before all those


@dataclass(frozen=True, eq=False)
class Recipe:
    branches: tuple[Branch, ...]
    scalers: tuple[Step, ...] = ()  # on the columns of all branches together
    sparse_below: float = inf  # the density under which a sparse branch makes the whole sparse


def read_recipe(steps: Sequence[Step], X: Any) -> Recipe:
    width = X.shape[1]
    if steps and steps[0].label == "sklearn.ColumnTransformer":
        params = require(steps[0], STEPS[steps[0].label])
        chosen = [(part, _positions(columns, X)) for _, part, columns in params["transformers"]]
        rest = sorted(set(range(width)).difference(*(columns for _, columns in chosen)))
        branches = tuple(
            _column_branch(part, columns, X)
            for part, columns in [*chosen, (params["remainder"], rest)]
            if columns and part != "drop"
        )
        return Recipe(branches, _scalers(steps[1:]), params["sparse_threshold"])
    branch = _branch(steps, range(width))
    return Recipe((replace(branch, scalers=()),), branch.scalers)


def _column_branch(part: Any, columns: Sequence[int], X: Any) -> Branch:
    steps = () if part == "passthrough" else Candidate(part).steps or (Step("", part),)
    if steps and _is_own_function(steps[0]) and isinstance(X, pd.DataFrame):
        return replace(_branch(steps[1:], columns), function=steps[0])
    return _branch(steps, columns)


def _is_own_function(step: Step) -> bool:
    """The built-in models' functions of some columns treat each row alone. A user's may not."""
    function = step.params["func"] if step.label == "sklearn.FunctionTransformer" else None
    return str(getattr(function, "__module__", "")).startswith("foldwise.")


def _branch(steps: Sequence[Step], columns: Sequence[int]) -> Branch:
    left = list(steps)
    imputer, encoder = (
        require(left.pop(0), STEPS[kind]) if left and left[0].label == kind else None
        for kind in ("sklearn.SimpleImputer", "sklearn.OneHotEncoder")
    )
    if encoder and imputer and (imputer["add_indicator"] or imputer["strategy"] in ("mean", "median")):
        raise Declined("an imputer before OneHotEncoder must fill in a constant or the most frequent value")
    return Branch(columns, imputer, encoder, _scalers(left))


def _scalers(steps: Sequence[Step]) -> tuple[Step, ...]:
    for step in steps:
        if step.label not in SCALERS:
            raise Declined(f"{step.kind.__name__} is not a step that it can follow there")
        require(step, SCALERS[step.label])
    return tuple(steps)


def _positions(columns: Any, X: Any) -> list[int]:
    """The columns that an entry of a ColumnTransformer selects."""
    if label(columns) == "sklearn.make_column_selector":
        columns = columns(X)
    if isinstance(columns, slice) and all(map(optional(whole), (columns.start, columns.stop))):
        return list(range(X.shape[1])[columns])
    if isinstance(columns, str | slice) or not hasattr(columns, "__len__"):
        raise Declined("a ColumnTransformer must list its columns, or use make_column_selector")
    if all(isinstance(name, str) for name in columns):
        names = {name: position for position, name in enumerate(column_names(X))}
        if not names.keys() >= set(columns):
            raise Declined("a ColumnTransformer names columns that the data lacks")
        return [names[name] for name in columns]
    return list(np.arange(X.shape[1])[np.asarray(columns)].tolist())
