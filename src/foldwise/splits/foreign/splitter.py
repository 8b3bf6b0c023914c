"""The folds of a scikit-learn splitter, or of any object with its `split` method."""

import warnings
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.data import Array, Data, take
from foldwise.errors import InputError
from foldwise.plan import Plan, Round
from foldwise.splits.foreign.pairs import checked_rounds, plan_of
from foldwise.text import counted, plain

_MOST_SPLITS = 1_000_000


def from_splitter(data: Data, splitter: Any, kept: Array | None) -> Plan:
    """The folds that a splitter makes of the rows `kept`, or of all."""
    name = type(splitter).__name__
    # A copy leaves the user's RandomState where it was, and can take the study's seed.
    splitter = deepcopy(splitter)
    seed_splitter(splitter, data.seed)
    if hasattr(splitter, "test_fold"):
        splitter = _predefined(splitter, len(data), kept)
    rounds = _rounds(splitter, data, kept)
    rounds = rounds if kept is None else [folds.placed(kept, len(data)) for folds in rounds]
    return replace(plan_of(rounds, len(data), f"by {name}"), stratified="Stratified" in name)


def seed_splitter(splitter: Any, seed: int | None) -> None:
    """In place, where it shuffles and has no seed of its own."""
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = seed


def _rounds(splitter: Any, data: Data, kept: Array | None) -> list[Round]:
    from foldwise.splits.foreign.known import known_partitions  # with all of sklearn.model_selection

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
            return checked_rounds(splitter.split(*given), count)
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
