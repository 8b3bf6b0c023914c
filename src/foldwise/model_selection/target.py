"""A call's rows as `Data`, with a truth where the target is an ordinary one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from foldwise.candidate import Candidate, library
from foldwise.data import Array, Data, Truth, count_rows
from foldwise.model_selection.call import Call

# Their models return plain arrays, and read weights as floats whatever holds them.
CONVENTIONAL = {"sklearn", "lightgbm", "xgboost"}


def read_data(call: Call, truth: Truth | None, candidates: Sequence[Candidate]) -> Data:
    """Weights for the last step alone are the data's, which shortcuts can serve; other parameters are not."""
    params = call.routed.fit
    if len(params) == 1:
        ((name, values),) = params.items()
        weight = read_weight(values, count_rows(call.X))
        if weight is not None and all(_weighs_last_step(name, candidate) for candidate in candidates):
            return Data(call.X, call.y, truth, weight)
    return Data(call.X, call.y, truth, fit_params=params)


def read_weight(values: Any, rows: int) -> Array | None:
    if not hasattr(values, "__len__") or isinstance(values, str | dict):
        return None
    try:
        weight = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        return None
    return weight if weight.shape == (rows,) and ((weight >= 0) & (weight < np.inf)).all() else None


def estimator_type(model: Any) -> str | None:
    kind: str | None = get_tags(model).estimator_type if hasattr(model, "__sklearn_tags__") else None
    return kind


def read_truth(y: Any, kind: str | None) -> Truth | None:
    """`kind` is the model's estimator type. None for a target that only the model itself can judge."""
    if y is None or kind not in ("classifier", "regressor"):
        return None
    try:
        values = np.asarray(y)
        if not values.size or values.ndim not in (1, 2):
            return None
        return _classes(values) if kind == "classifier" else _numbers(values)
    except (TypeError, ValueError):  # ragged rows, or labels that cannot be put in order
        return None


def _numbers(values: Array) -> Truth | None:
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        return None
    values = values[:, 0] if values.shape[1:] == (1,) else values
    return Truth("regression", values.astype(np.float64, copy=False))


def _classes(values: Array) -> Truth | None:
    kind = values.dtype.kind
    if values.ndim == 2:
        indicators = values.shape[1] > 1 and kind in "biuf" and ((values == 0) | (values == 1)).all()
        return Truth("multilabel", values.astype(np.int8)) if indicators else None
    # A set first, since sorting every Python string is slow.
    classes = np.array(sorted(set(values.tolist())), object) if kind == "O" else np.unique(values)
    whole = kind == "f" and np.isfinite(classes).all() and (classes == classes.round()).all()
    texts = kind == "O" and all(isinstance(label, str) for label in classes)
    if len(classes) < 2 or not (kind in "biuU" or whole or texts):
        return None
    return Truth("classification", classes.searchsorted(values), classes, 1 if len(classes) == 2 else None)


def _weighs_last_step(name: str, candidate: Candidate) -> bool:
    if not candidate.steps or "steps" in candidate.params:
        return False
    last = candidate.steps[-1]
    piped = type(candidate.model) is Pipeline
    return (
        name == (f"{last.name}__sample_weight" if piped else "sample_weight")
        and (not piped or last.name == candidate.model.steps[-1][0])
        and library(last.template) in CONVENTIONAL
        and bool(has_fit_parameter(last.template, "sample_weight"))
    )
