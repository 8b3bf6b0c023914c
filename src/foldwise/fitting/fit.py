"""Fitting a fresh estimator on the training rows of a study."""

from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from foldwise.data import Array, Data
from foldwise.fitting.fitted import Fitted, features
from foldwise.fitting.function import Function, Pending
from foldwise.fitting.jobs import within_budget


def fit(model: Any, data: Data, train: Array) -> Fitted:
    """Fit `model`, which the caller has built for the purpose, on these rows."""
    if isinstance(model, Function):
        return Pending(model, data.truth, training=data.take(train))
    columns = train if _pairwise(model) else None
    rows = data.take_roles(train, features(data.X, train, columns))
    params = dict(rows.fit_params)
    if rows.weight is not None:
        params[_weight_name(model)] = rows.weight
    with within_budget(model, fitting=True):
        model.fit(*((rows.X,) if rows.y is None else (rows.X, rows.y)), **params)
    return Fitted(model, data.truth, columns)


def _pairwise(model: Any) -> bool:
    return hasattr(model, "__sklearn_tags__") and bool(get_tags(model).input_tags.pairwise)


def _weight_name(model: Any) -> str:
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return f"{name}__{_weight_name(last)}"
    return "sample_weight"
