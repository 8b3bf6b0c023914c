"""From a `cv` argument to a plan."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from sklearn import model_selection as theirs
from sklearn.base import is_classifier
from sklearn.utils import check_consistent_length

from foldwise.data import Array, count_rows
from foldwise.errors import InputError
from foldwise.model_selection.arguments.handover import require
from foldwise.model_selection.arguments.target import Target, read_truth
from foldwise.plan import Listed, Plan, Round
from foldwise.splits.foreign import on_both_sides, rounds_of
from foldwise.splits.foreign.known import known_partitions
from foldwise.text import counted

Pair: TypeAlias = tuple[Array, Array]

_IGNORE_TARGET = (
    theirs.KFold,
    theirs.RepeatedKFold,
    theirs.GroupKFold,
    theirs.ShuffleSplit,
    theirs.GroupShuffleSplit,
    theirs.LeaveOneOut,
    theirs.LeavePOut,
    theirs.LeaveOneGroupOut,
    theirs.LeavePGroupsOut,
    theirs.TimeSeriesSplit,
    theirs.PredefinedSplit,
    type(theirs.check_cv([])),
    Plan,
)
_STRATIFIED_KFOLDS = (theirs.StratifiedKFold, theirs.RepeatedStratifiedKFold)
_STRATIFIED = (*_STRATIFIED_KFOLDS, theirs.StratifiedGroupKFold, theirs.StratifiedShuffleSplit)


def read_splitter(cv: Any, estimator: Any, target: Target) -> Any:
    if not (cv is None or isinstance(cv, Integral)) or not is_classifier(estimator):
        return theirs.check_cv(cv)
    # The classes alone tell the kind of target, and spare `check_cv` a sort of all rows.
    return theirs.check_cv(cv, target.labelled.classes if target.labelled else target.y, classifier=True)


def splitter_target(splitter: Any, target: Target) -> Any:
    """What to split by. Stratified k-folds are the same for class positions as for labels, and quicker."""
    return target.labelled.values if type(splitter) in _STRATIFIED_KFOLDS and target.labelled else target.y


def honour_groups(cv: Any, estimator: Any, X: Any, y: Any, groups: Any) -> Any:
    """A number of folds, given with groups, means folds that keep each group whole."""
    if not (cv is None or (isinstance(cv, Integral) and int(cv) > 1)) or not np.ndim(groups):
        return cv
    check_consistent_length(X, y, groups)
    plain = theirs.check_cv(cv, y, classifier=is_classifier(estimator))
    if (count := _count_groups(groups)) < plain.n_splits:
        remedy = f"Use cv={count}" if count > 1 else "Leave groups out"
        raise InputError(
            f"Cannot make {plain.n_splits} folds from {counted(count, 'group')}. "
            f"{remedy}, or pass cv={type(plain).__name__}({plain.n_splits}) to let folds divide a group."
        )
    grouped = theirs.StratifiedGroupKFold if type(plain) is theirs.StratifiedKFold else theirs.GroupKFold
    return grouped(plain.n_splits)


def _count_groups(groups: Any) -> int:
    with suppress(TypeError):
        labels = np.unique(groups)
        if (labels == labels).all():
            return len(labels)
    raise InputError(
        "Cannot keep groups whole, as some are missing or of another type than the rest. "
        "Give each row a group, as all text or all numbers."
    )


def reads_features(splitter: Any) -> bool:
    """Whether the splitter may look at more of X than its length."""
    return type(splitter) not in _IGNORE_TARGET + _STRATIFIED


def is_fixed(splitter: Any) -> bool:
    """Whether the splits are the same each time, whatever the target."""
    random = hasattr(splitter, "random_state") and getattr(splitter, "shuffle", True)
    return type(splitter) in _IGNORE_TARGET and (not random or isinstance(splitter.random_state, Integral))


def splitter_plan(splitter: Any, X: Any, y: Any, params: Mapping[str, Any]) -> Plan:
    """The very rows that `splitter.split` gives, in their order."""
    rows = count_rows(X)
    if isinstance(splitter, Plan) and splitter.rows == rows:
        return splitter
    # Given groups, a plain k-fold has a warning to give in `split`.
    ungrouped = params.get("groups") is None
    known = known_partitions(splitter, rows, lambda: read_truth(y, "classifier")) if ungrouped else None
    return Plan(known or tuple(_rounds(splitter.split(X, y, **params), rows)), rows)


def _rounds(pairs: Iterable[Pair], rows: int) -> Iterator[Round]:
    """scikit-learn also takes a split whose sides overlap or are empty. From the first, all are listed."""
    left = ((_positions(train, rows), _positions(test, rows)) for train, test in pairs)
    for sound, run in groupby(left, lambda pair: _are_apart(pair, rows)):
        if not sound:
            yield Listed((next(run), *left))
            return
        yield from rounds_of(run, rows)


def _are_apart(pair: Pair, rows: int) -> bool:
    return all(map(len, pair)) and not len(on_both_sides(*pair, rows))


def _positions(index: Any, rows: int) -> Array:
    """Masks and negative positions select rows as they do in NumPy."""
    given = np.asarray(index)
    if not given.size:
        return np.empty(0, np.intp)
    require(given.ndim == 1)
    if given.dtype.kind in "iu" and given.min() >= 0 and given.max() < rows:
        return given.astype(np.intp)  # a copy, since the splitter may write its next split over this one
    return np.asarray(np.arange(rows)[given])
