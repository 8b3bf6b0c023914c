"""Pairs of training and validation rows, checked and held as compactly as they allow."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from foldwise.data import Array, Data
from foldwise.data.positions import other_rows
from foldwise.errors import InputError
from foldwise.plan import Listed, Partition, Plan, Round
from foldwise.plan.plan import shape
from foldwise.plan.rounds import label_type
from foldwise.text import counted


def from_pairs(data: Data, pairs: Any) -> Plan:
    return plan_of(checked_rounds(pairs, len(data)), len(data), "as given")


def checked_rounds(pairs: Iterable[Any], total: int) -> list[Round]:
    return list(rounds_of((_sides(pair, total, number) for number, pair in enumerate(pairs)), total))


def rounds_of(pairs: Iterable[tuple[Array, Array]], total: int) -> Iterator[Round]:
    """Sound pairs in their order, with a new round whenever a row would be validated again."""
    validated = np.zeros(total, bool)
    pending: list[tuple[Array | None, Array]] = []
    for train, validation in pairs:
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


def on_both_sides(train: Array, validation: Array, total: int) -> Array:
    trained = np.zeros(total, bool)
    trained[train] = True
    return np.asarray(validation[trained[validation]])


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
    if len(shared := on_both_sides(train, validation, total)):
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


def plan_of(rounds: list[Round], total: int, source: str) -> Plan:
    if not rounds:
        raise InputError(
            "cv gave no splits. If it is a generator, it was used up before: "
            "pass list(...) of it, or the splitter."
        )
    return Plan(tuple(rounds), total, description=f"{shape(list(map(len, rounds)))} {source}")
