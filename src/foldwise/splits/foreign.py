"""Folds that were made elsewhere: by a scikit-learn splitter, or as pairs of rows."""

import warnings
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.data import Array, Data, take
from foldwise.errors import InputError
from foldwise.plan import Listed, Partition, Plan, Round
from foldwise.plan.plan import shape
from foldwise.plan.rounds import label_type
from foldwise.splits.rows import other_rows
from foldwise.text import counted, plain

_MOST_SPLITS = 1_000_000


def from_splitter(data: Data, splitter: Any, kept: Array | None) -> Plan:
    """The folds that a splitter makes of the rows `kept`, or of all."""
    name = type(splitter).__name__
    # A copy leaves the user's RandomState where it was, and can take the study's seed.
    splitter = deepcopy(splitter)
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = data.seed
    if hasattr(splitter, "test_fold"):
        splitter = _predefined(splitter, len(data), kept)
    rounds = _rounds(splitter, data, kept)
    rounds = rounds if kept is None else [folds.placed(kept, len(data)) for folds in rounds]
    return replace(_plan(rounds, len(data), f"by {name}"), stratified="Stratified" in name)


def _rounds(splitter: Any, data: Data, kept: Array | None) -> list[Round]:
    from foldwise.splits.known import known_partitions  # with all of sklearn.model_selection

    count, truth = len(data if kept is None else kept), data.truth
    # A split for each row is always allowed, for leave-one-out.
    if (splits := _count_splits(splitter, count)) > max(_MOST_SPLITS, count):
        raise InputError(
            f"{type(splitter).__name__} makes {splits:,} splits, and the limit is {_MOST_SPLITS:,}. "
            "Use fewer, or cv=5."
        )
    if known := known_partitions(
        splitter, count, lambda: truth if kept is None else truth and truth.take(kept)
    ):
        return list(known)
    given = [data.X, data.y, data.group and data.group.codes]
    given = given if kept is None else [take(each, kept) for each in given]
    try:
        with warnings.catch_warnings():
            # Whether the groups were obeyed is checked on the folds themselves.
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            return list(rounds_of(splitter.split(*given), count))
    except InputError:
        raise
    except (ValueError, IndexError, TypeError) as error:
        remedy = (
            "Declare them with group=." if "'groups'" in str(error) else "Change it, or give cv as a number."
        )
        fact = f"{type(splitter).__name__} cannot split these rows"
        raise InputError(f"{fact}: {plain(error).rstrip('.')}. {remedy}") from error


def _count_splits(splitter: Any, rows: int) -> int:
    """0 where that takes more than the number of rows to tell."""
    try:
        return int(splitter.get_n_splits(np.empty((rows, 0))))
    except Exception:
        return 0


def _predefined(splitter: Any, total: int, kept: Array | None) -> Any:
    """A PredefinedSplit numbers the rows of the whole table, whatever rows it is shown."""
    if len(splitter.test_fold) != total:
        raise InputError(
            f"{type(splitter).__name__} has {counted(len(splitter.test_fold), 'fold number')}, and the data "
            f"has {counted(total, 'row')}. Give one for each row."
        )
    return splitter if kept is None else type(splitter)(splitter.test_fold[kept])


def from_pairs(data: Data, pairs: Any) -> Plan:
    return _plan(list(rounds_of(pairs, len(data))), len(data), "as given")


def rounds_of(pairs: Iterable[Any], total: int) -> Iterator[Round]:
    """The pairs in their order, with a new round whenever a row would be validated again."""
    validated = np.zeros(total, bool)
    pending: list[tuple[Array | None, Array]] = []
    for number, pair in enumerate(pairs):
        train, validation = _sides(pair, total, number)
        if validated[validation].any():
            yield _round(pending, validated)
            validated, pending = np.zeros(total, bool), []
        validated[validation] = True
        # Training on all the other rows, in order, need not be stored: leave-one-out stays linear.
        plain_rest = len(train) + len(validation) == total and _rising(train) and _rising(validation)
        pending.append((None if plain_rest else train, validation))
    if pending:
        yield _round(pending, validated)


def positions(given: Any, total: int, role: str) -> Array:
    """Row positions, from positions or from a mask."""
    try:
        rows = np.asarray(given)
    except ValueError:  # lists of several lengths
        rows = np.empty((0, 0))
    if rows.dtype == bool and rows.shape == (total,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise InputError(
            f"The rows of {role} are not a list of whole numbers. Give row positions, counted from 0."
        )
    if rows.size and not 0 <= rows.min() <= rows.max() < total:
        raise InputError(
            f"The rows of {role} include {rows.min() if rows.min() < 0 else rows.max()}, "
            f"and there are {counted(total, 'row')}. Give positions counted from 0, not index labels."
        )
    return rows.astype(np.intp)


def _sides(pair: Any, total: int, number: int) -> tuple[Array, Array]:
    sides = list(pair) if np.iterable(pair) and not isinstance(pair, str) else []
    if len(sides) != 2:
        raise InputError(
            f"Item {number} of cv is not a pair of training and validation rows. "
            "For a fold number on each row, use scikit-learn's PredefinedSplit."
        )
    train, validation = (positions(side, total, f"split {number}") for side in sides)
    if not (len(train) and len(validation)):
        side = "validation" if len(train) else "training"
        raise InputError(f"Split {number} has no {side} rows. Remove it from cv.")
    trained = np.zeros(total, bool)
    trained[train] = True
    if len(shared := validation[trained[validation]]):
        raise InputError(
            f"Split {number} both trains and validates on row {shared[0]}. Keep each row on one side."
        )
    return train, validation


def _rising(rows: Array) -> bool:
    return bool((rows[1:] > rows[:-1]).all())


def _round(pairs: list[tuple[Array | None, Array]], validated: Array) -> Round:
    total = len(validated)
    if validated.all() and all(train is None for train, _ in pairs):
        labels = np.empty(total, label_type(len(pairs)))
        for fold, (_, validation) in enumerate(pairs):
            labels[validation] = fold
        return Partition(labels, len(pairs))
    return Listed(tuple((other_rows(total, held) if train is None else train, held) for train, held in pairs))


def _plan(rounds: list[Round], total: int, source: str) -> Plan:
    if not rounds:
        raise InputError(
            "cv gave no splits. If it is a generator, it was used up before: "
            "pass list(...) of it, or the splitter."
        )
    return Plan(tuple(rounds), total, description=f"{shape(list(map(len, rounds)))} {source}")
