"""A fitted model's outputs, in the study's one class order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from foldwise.data import Array, Truth, take
from foldwise.fitting.jobs import within_budget
from foldwise.predictions import Output
from foldwise.text import quote


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Any
    truth: Truth | None  # of all rows
    train: Array
    pairwise: bool = False  # whether the features are a precomputed kernel
    notes: tuple[str, ...] = ()
    strict: bool = False  # whether a label that is no class is an error, rather than the position -1

    def predict(self, X: Any, rows: Array, outputs: tuple[Output, ...]) -> dict[Output, Array]:
        columns = self.train if self.pairwise else None
        with within_budget(self.model, fitting=False):
            # Each call gets its own copy of the rows, since a step may work in place.
            return {
                output: self.align(output, getattr(self.model, output)(features(X, rows, columns)))
                for output in outputs
            }

    def align(self, output: Output, raw: Any) -> Array:
        """Turn what the model's method returned into the layout that `Output` describes."""
        truth = self.truth
        assert truth is not None
        if truth.task == "multilabel" and isinstance(raw, list):
            pairs = zip(raw, self.model.classes_, strict=True)
            return np.column_stack(
                [_certain(each, len(seen)) @ (np.asarray(seen) == 1) for each, seen in pairs]
            )
        values = np.asarray(raw.toarray() if sparse.issparse(raw) else raw)
        if truth.task != "classification":
            return values.reshape(len(values), *truth.values.shape[1:])
        if output == "predict":
            positions = truth.encode(values.reshape(len(values)))
            if self.strict and (positions < 0).any():
                raise ValueError(
                    f"predict returned {quote(values.flat[positions.argmin()])}, which is no class."
                )
            return positions
        assert truth.classes is not None
        seen = self._column_classes(truth)
        return spread_classes(output, _certain(values, len(seen)), seen, len(truth.classes))

    def _column_classes(self, truth: Truth) -> Array:
        """By the model's `classes_` where those are labels, and else the training classes in order."""
        own = getattr(self.model, "classes_", None)
        if own is not None and ((seen := truth.encode(own)) >= 0).all():
            return seen
        return np.unique(truth.values[self.train])


def spread_classes(output: str, values: Array, seen: Array, classes: int) -> Array:
    """Match the columns of a model that saw the classes at positions `seen` to all of the study's."""
    if np.array_equal(seen, np.arange(classes)):
        return values
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    unseen = 0 if output == "predict_proba" else np.finfo(values.dtype).min
    matched = np.full((len(values), classes), unseen, values.dtype)
    matched[:, seen] = values
    return matched[:, 1] if output == "decision_function" and classes == 2 else matched


def _certain(values: Array, classes: int) -> Array:
    """A model that has seen one class is sure of it, though boosting gives two columns even then."""
    return np.ones((len(values), 1), values.dtype) if classes == 1 else values


def features(X: Any, rows: Array, columns: Array | None) -> Any:
    """The features of these rows. Those of a precomputed kernel are its training columns alone."""
    if columns is None:
        return take(X, rows)
    if len(getattr(X, "shape", ())) != 2 or X.shape[0] != X.shape[1]:
        raise ValueError("X should be a square kernel matrix, as an array or a sparse matrix.")
    block = take(X, rows)
    return block.take(columns, axis=1) if isinstance(block, np.ndarray) else take(block.T, columns).T
