"""Reading what a plain function returned: labels, values or probabilities, in any container."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.candidate import label
from foldwise.data import Array, Truth
from foldwise.data.target import find_class
from foldwise.errors import InputError
from foldwise.fitting.fitted import spread_classes
from foldwise.predictions import Output
from foldwise.text import counted, listed, quote

_RETURNED = "The function returned"
_ROUNDING = 0.02  # how far from 1 a row of half-precision or rounded probabilities may sum


def read_answer(answer: Any, truth: Truth, rows: int, index: Any) -> dict[Output, Array]:
    """`truth` is that of the training rows, and `index` that of `X_validation`, if it has one."""
    if hasattr(type(answer), "fit"):
        raise InputError("The function returned a model. Return its predictions for fold.X_validation.")
    values = _as_array(_by_label(answer, truth, index))
    if values.ndim == 0:
        raise InputError(
            f"The function returned {'None' if answer is None else 'one ' + type(answer).__name__}. "
            "Return a prediction for each row of fold.X_validation."
        )
    if len(values) != rows:
        raise InputError(
            f"The function returned {counted(len(values), 'prediction')} for {counted(rows, 'row')}. "
            "Return one array, with a prediction for each row of fold.X_validation."
        )
    if pd.isna(values).any():
        raise InputError("The function returned missing values. Return a prediction for every row.")
    if truth.task == "classification":
        return _classes(values[:, 0] if values.shape[1:] == (1,) else values, truth)
    shape = (rows, *truth.values.shape[1:])
    if values.squeeze().shape != np.empty(shape, bool).squeeze().shape:
        raise InputError(f"The function returned the shape {values.shape}. Return the shape {shape}.")
    numbers = _numbers(values).reshape(shape)
    if truth.task == "regression":
        return {"predict": numbers}
    labels = (checked_probabilities(numbers, _RETURNED, exclusive=False) > 0.5).astype(truth.values.dtype)
    return {"predict": labels, "predict_proba": numbers} if values.dtype.kind == "f" else {"predict": labels}


def _by_label(answer: Any, truth: Truth, index: Any) -> Any:
    """Put a table's rows and columns in order, where their labels say what that is."""
    if label(answer) == "polars.DataFrame":
        answer = answer.to_pandas()
    if not isinstance(answer, pd.Series | pd.DataFrame):
        return answer
    if index is not None and _reordered(answer.index, index):
        answer = answer.loc[index]
    if answer.ndim == 1 or isinstance(answer.columns, pd.RangeIndex):
        return answer
    names = list(truth.names if truth.task != "classification" or truth.classes is None else truth.classes)
    places = [find_class(column, names) for column in answer.columns]
    named = len(places) == len(names) and set(places) == set(range(len(names)))
    return answer.iloc[:, np.argsort(np.array(places))] if named else answer


def _reordered(given: Any, wanted: Any) -> bool:
    labelled = not isinstance(given, pd.RangeIndex) and given.is_unique
    return bool(labelled and len(given) == len(wanted) and given.isin(wanted).all())


def _as_array(answer: Any) -> Array:
    if hasattr(answer, "detach"):  # a PyTorch tensor, which may hold gradients, on any device
        answer = answer.detach().cpu()
        answer = answer.double() if answer.is_floating_point() else answer
        return np.asarray(answer.numpy())
    if isinstance(answer, list | tuple) and answer and hasattr(answer[0], "detach"):
        answer = [_as_array(item) for item in answer]
    try:
        return np.asarray(answer.toarray() if sparse.issparse(answer) else answer)
    except ValueError:
        raise InputError(
            "The function returned pieces of different lengths. Join them into one array."
        ) from None


def _classes(values: Array, truth: Truth) -> dict[Output, Array]:
    assert truth.classes is not None
    count = len(truth.classes)
    if values.ndim == 1:
        positions = pd.Index(truth.classes.tolist(), dtype=object).get_indexer(values.astype(object))
        # Floats for 0/1 are always probabilities, or a fold of certainties would be read unlike the rest.
        fractions = values.dtype.kind == "f" and count == 2 and ((values >= 0) & (values <= 1)).all()
        if (positions >= 0).all() and not (fractions and truth.classes.tolist() == [0, 1]):
            return {"predict": positions}
        if not fractions or truth.positive == 0:
            raise InputError(
                f"The function returned {quote(values[positions.argmin()])}, where the classes are "
                f"{listed(map(quote, truth.classes))}. Return those labels, or probabilities with a column "
                "for each of fold.classes."
            )
        values = np.column_stack([1 - values, values])
    seen = np.unique(truth.values)
    if values.ndim != 2 or values.shape[1] not in (count, len(seen)):
        raise InputError(
            f"The function returned the shape {values.shape} for {count} classes. "
            f"Return labels, or probabilities of the shape {(len(values), count)}."
        )
    numbers = checked_probabilities(_numbers(values), _RETURNED, exclusive=True)
    if values.shape[1] != count:
        numbers = spread_classes("predict_proba", numbers, seen, count)
    return {"predict": numbers.argmax(axis=1), "predict_proba": numbers}


def _numbers(values: Array) -> Array:
    try:
        return values.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"The function returned {quote(values.flat[0])}. Return numbers.") from None


def checked_probabilities(values: Array, subject: str, *, exclusive: bool) -> Array:
    """`exclusive` classes, unlike labels, share a probability of 1 between them."""
    outside = values[(values < 0) | (values > 1)]
    if len(outside):
        raise InputError(
            f"{subject} {outside[0]:.3g} as a probability. "
            "Turn scores into probabilities first, with a softmax or a sigmoid."
        )
    sums = values.sum(axis=1)
    if exclusive and np.abs(sums - 1).max() > _ROUNDING:
        raise InputError(
            f"{subject} probabilities that sum to {sums[np.abs(sums - 1).argmax()]:.3g} "
            "in a row. Make each row sum to 1, as a softmax does."
        )
    return values
