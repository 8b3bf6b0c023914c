"""The folds of scikit-learn's commonest splitters, as one label a row and without listing any split."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import model_selection as theirs
from sklearn.utils import check_random_state

from foldwise.data import Array, Truth
from foldwise.plan import Partition
from foldwise.plan.rounds import label_type
from foldwise.splits.balance.deal import class_order

_PLAIN = (theirs.KFold, theirs.RepeatedKFold)
_STRATIFIED = (theirs.StratifiedKFold, theirs.RepeatedStratifiedKFold)


def known_partitions(
    splitter: Any, rows: int, truth: Callable[[], Truth | None]
) -> tuple[Partition, ...] | None:
    """None for any other splitter, and wherever `split` would warn or refuse."""
    kind = type(splitter)
    if kind is theirs.LeaveOneOut:
        return (Partition(np.arange(rows), rows),) if rows > 1 else None
    if kind not in _PLAIN + _STRATIFIED:
        return None
    repeats = int(getattr(splitter, "n_repeats", 1))
    count = int(splitter.get_n_splits()) // repeats
    strata = [np.arange(rows)] if kind in _PLAIN else _strata(truth())
    if not strata or min(map(len, strata)) < count:
        return None
    random = check_random_state(splitter.random_state) if getattr(splitter, "shuffle", True) else None
    return tuple(Partition(_deal(strata, count, random, kind in _PLAIN), count) for _ in range(repeats))


def _strata(truth: Truth | None) -> list[Array]:
    """The rows of each class, with the classes in the order in which they first appear."""
    if truth is None or truth.classes is None:
        return []
    order = class_order(truth.values, len(truth.classes))
    strata = np.split(order, np.cumsum(np.bincount(truth.values))[:-1])
    return sorted(filter(len, strata), key=lambda rows: rows[0])


def _deal(strata: list[Array], count: int, random: Any, moves_rows: bool) -> Array:
    """Each fold takes a run of every stratum. Rows left over go to the folds in turn, across strata."""
    numbers = np.arange(count, dtype=label_type(count))
    labels, dealt = np.empty(sum(map(len, strata)), numbers.dtype), 0
    for rows in strata:
        extra = (np.arange(count) - dealt) % count < len(rows) % count
        runs, dealt = np.repeat(numbers, len(rows) // count + extra), dealt + len(rows)
        order = random.permutation(len(rows)) if random else slice(None)
        # Plain folds shuffle the rows, and stratified ones shuffle the labels.
        if moves_rows:
            labels[rows[order]] = runs
        else:
            labels[rows] = runs[order]
    return labels
