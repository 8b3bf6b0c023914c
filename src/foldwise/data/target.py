"""Reading the target: which task it sets, its classes and its positive class."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from foldwise.data.data import Data
from foldwise.data.rows import Array
from foldwise.data.truth import FEW_VALUES, Truth
from foldwise.errors import InputError
from foldwise.text import counted, listed, plain, quote

_GLANCE = 200  # the first rows, which for most targets spare a pass over all


def unlabelled_rows(columns: list[pd.Series]) -> Array:
    """Whether each row lacks a target. Blank text is an empty cell, not a class."""
    missing = np.any([column.isna().to_numpy() | _is_blank(column) for column in columns], axis=0)
    if columns and missing.all():
        raise InputError("The target is missing in every row. Choose a column that has values.")
    return np.atleast_1d(missing)


def read_target(columns: list[pd.Series], task: str | None) -> tuple[Array, Truth, bool]:
    """The labels as a model receives them, their truth, and whether the model is left to decide the task."""
    if task not in (None, "classification", "regression"):
        raise InputError(f'There is no task {quote(task)}. Use "classification" or "regression".')
    names = tuple(str(column.name) for column in columns if column.name is not None)
    if len(columns) > 1 and not names:  # for messages
        columns = [column.rename(position) for position, column in enumerate(columns)]
    labels = [_labels(column) for column in columns]
    if len(columns) > 1:
        return *_several(labels, task, names), False
    (y,), (column,) = labels, columns
    undecided = False
    if task is None and y.dtype.kind in "iuf" and not isinstance(column.dtype, pd.CategoricalDtype):
        distinct = _distinct(y.to_numpy())
        undecided = 2 < len(distinct) <= FEW_VALUES and not (distinct % 1).any()
        task = "regression" if len(distinct) > 2 and not undecided else None
    if task == "regression":
        return y.to_numpy(), Truth("regression", _numbers(y), names=names), False
    codes, classes = _classes(y)
    return classes[codes], Truth("classification", codes, classes, names=names), undecided


def with_positive(data: Data, positive: Any, test_rows: Array) -> Data:
    """Name the positive one of two classes. The test rows have no say in which is the rarer."""
    truth = data.truth
    if truth is None or truth.classes is None or len(truth.classes) != 2:
        if positive is not None:
            raise InputError(
                f"positive={quote(positive)} needs a target of exactly two classes. Leave it out."
            )
        return data
    classes = truth.classes.tolist()
    if positive is not None:
        if (position := find_class(positive, classes)) is None:
            known = listed(map(quote, classes), last="or")
            raise InputError(f"There is no class {quote(positive)} for positive. Use {known}.")
    elif classes in ([0, 1], [-1, 1], ["0", "1"], ["-1", "1"]):
        position = 1
    else:
        first, second = np.bincount(np.delete(truth.values, np.r_[test_rows, data.unlabelled]), minlength=2)
        position = int(second <= first)
    return replace(data, truth=replace(truth, positive=position))


def find_class(label: Any, classes: list[Any]) -> int | None:
    """A label's position, also where it has come through a command line, a file or another language."""
    if np.isscalar(label) and label in classes:
        return classes.index(label)
    spelt = [_spelling(known) for known in classes]
    return spelt.index(_spelling(label)) if spelt.count(_spelling(label)) == 1 else None


def _spelling(label: Any) -> str:
    return str(label).strip().removeprefix("'").removesuffix(".0").casefold()


def _classes(y: pd.Series) -> tuple[Array, Array]:
    """Each row's position among the sorted classes, and those."""
    codes, found = pd.factorize(y.to_numpy() if isinstance(y.dtype, np.dtype) else y.array, sort=True)
    classes = np.asarray(found)
    if len(classes) > max(FEW_VALUES, len(y) / 2):
        raise InputError(
            f"{_called(y)} has {len(classes):,} different values in {counted(len(y), 'row')}, such as "
            f"{listed(map(quote, classes[:3]))}: too many to be classes. If they are quantities, make them "
            'numbers and use task="regression"; otherwise choose another target.'
        )
    if classes.dtype.kind == "f" and (classes % 1).any():  # classifiers refuse fractions as labels
        places, classes = pd.factorize(classes.astype(str).astype(object), sort=True)
        codes = places[codes]
    return codes, classes


def _several(labels: list[pd.Series], task: str | None, names: tuple[str, ...]) -> tuple[Array, Truth]:
    numbers = np.column_stack([_numbers(y) for y in labels])
    if task != "regression" and np.isin(numbers, (0, 1)).all():
        return numbers.astype(np.int64), Truth("multilabel", numbers.astype(np.int64), names=names)
    if task == "classification":
        raise InputError(
            f"Several targets are classified as labels of 0 and 1, and these hold "
            f"{numbers[~np.isin(numbers, (0, 1))][0]:g}. Recode them, or study one target at a time."
        )
    return np.column_stack(labels), Truth("regression", numbers, names=names)


def _labels(column: pd.Series) -> pd.Series:
    """A target that varies, as NumPy's numbers or booleans, or as text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = pd.Series(column.cat.categories.take(column.cat.codes), name=column.name)
    if types.infer_dtype(column) == "unknown-array":  # such as Arrow's dictionaries
        column = column.astype(object)
    kind = types.infer_dtype(column)
    if kind == "decimal":
        column = column.astype(float)
    elif kind == "interval":  # from pd.cut
        column = column.astype(str)
    elif kind == "bytes":  # from ARFF and HDF5 files
        column = column.astype(object).str.decode("utf-8", "replace")
    elif kind not in ("string", "boolean", "integer", "floating", "mixed-integer-float"):
        raise InputError(
            f"{_called(column)} holds {kind} values, such as {plain(repr(column.iloc[0]))}. "
            "Make it all numbers, all booleans or all text."
        )
    y = column
    if kind != "string":  # text stays in Arrow, where there is no Python object for each row
        y = pd.to_numeric(column) if kind == "mixed-integer-float" else column.infer_objects()
        y = pd.Series(y.to_numpy(), name=column.name, copy=False)
    if y.dtype.kind == "f" and np.isinf(y).any():
        rows = listed(np.flatnonzero(np.isinf(y)))
        raise InputError(f"{_called(column)} is infinite at row positions {rows}. Mend or remove those rows.")
    if all((part == y.iloc[0]).all() for part in (y.iloc[:_GLANCE], y)):
        raise InputError(
            f"{_called(column)} is {quote(y.iloc[0])} in every row, so there is nothing to predict. "
            "Choose a target that varies."
        )
    return y


def _is_blank(column: pd.Series) -> Array:
    if column.dtype.kind not in "OU" or types.infer_dtype(column) not in ("string", "categorical"):
        return np.zeros(len(column), bool)
    blanks = [value for value in column.unique() if isinstance(value, str) and not value.strip()]
    return np.asarray(column.isin(blanks), bool) if blanks else np.zeros(len(column), bool)


def _numbers(y: pd.Series) -> Array:
    if y.dtype.kind not in "biuf":
        raise InputError(
            f"{_called(y)} holds text, such as {quote(y.iloc[0])}, where regression and several targets need "
            "numbers. Make it numbers, or study it alone as classes."
        )
    return np.asarray(y, np.float64)


def _distinct(y: Array) -> Array:
    """All distinct values, or more than `FEW_VALUES` of them."""
    seen = pd.unique(y[:_GLANCE])
    return np.asarray(seen if len(seen) > FEW_VALUES else pd.unique(y))


def _called(column: pd.Series) -> str:
    return "The target" if column.name is None else f"The target {quote(column.name)}"
