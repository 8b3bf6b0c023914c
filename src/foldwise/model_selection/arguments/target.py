"""The target as metrics read it, where it is an ordinary one."""

from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from foldwise.data import Array, Truth
from foldwise.data.positions import renumbered


class Target:
    """A call's `y`, and `truth(kind)`, which reads it at most once for each type of estimator."""

    def __init__(self, y: Any) -> None:
        self.y = y
        self.truth = cache(partial(read_truth, y))

    @property
    def labelled(self) -> Truth | None:
        """The truth, where `y` is one column of ordinary classes."""
        truth = self.truth("classifier")
        return truth if truth and truth.task == "classification" else None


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
    classes, codes = _encode(values)
    whole = kind == "f" and np.isfinite(classes).all() and (classes == classes.round()).all()
    texts = kind == "O" and all(isinstance(label, str) for label in classes)
    if len(classes) < 2 or not (kind in "biuU" or whole or texts):
        return None
    return Truth("classification", codes, classes, 1 if len(classes) == 2 else None)


def _encode(labels: Array) -> tuple[Array, Array]:
    """The distinct labels in order, and each row's position among them, without sorting the rows."""
    if labels.dtype.kind == "i" and labels.min() >= 0 and labels.max() < len(labels):
        classes, codes = renumbered(labels.astype(np.intp, copy=False))
        return classes.astype(labels.dtype), codes
    if labels.dtype == object:
        texts = labels.tolist()
        positions = {label: position for position, label in enumerate(sorted(set(texts)))}
        return np.array(list(positions), object), np.fromiter(map(positions.get, texts), np.intp, len(texts))
    classes = np.unique(labels)
    return classes, classes.searchsorted(labels)
