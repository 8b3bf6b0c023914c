"""One plan for a whole study: the test set first, and then folds of the rest."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from foldwise.data import Array, Data
from foldwise.data.groups import named_groups
from foldwise.data.rows import has_rows
from foldwise.errors import InputError
from foldwise.plan import Blocks, Partition, Plan
from foldwise.splits import space
from foldwise.splits.aside import set_aside, usable_rows, with_test
from foldwise.splits.foreign import accepted, from_pairs, from_splitter
from foldwise.splits.own import own_plan
from foldwise.splits.rows import Rows, generator
from foldwise.splits.splitters import holdout, is_own_cv, kfold, leave_one_out, spatial
from foldwise.text import counted


def with_plan_roles(data: Data, cv: Any) -> Data:
    """The roles that every split obeys under this `cv`, the test set and the splits inside a fit included.

    Blocks of space become groups. Time that was only inferred yields to a splitter that has no use for it.
    """
    if data.time and data.time.inferred and isinstance(cv, kfold | holdout | leave_one_out | spatial):
        data = replace(data, time=None)
    if isinstance(cv, spatial) and not (data.group and data.group.spatial):
        data = replace(data, group=space.blocks(data, cv))
    return data


def opened(data: Data, cv: Any) -> tuple[Data, Any]:
    """A fold file as its plan. A plan's groups become the data's, unless those are declared again, so that
    intervals and the splits inside a fit know of them.
    """
    cv = int(cv) if isinstance(cv, str) and cv.strip().isdecimal() else cv
    if isinstance(cv, str | PathLike):
        from foldwise.plan.load import load_plan

        cv = load_plan(cv, data.whole_table)
    if isinstance(cv, Plan) and cv.groups is not None and data.group is None and cv.rows == len(data):
        data = replace(data, group=named_groups(cv.groups, data.whole_table))
    return data, cv


def make_plan(data: Data, cv: Any = None, test: Any = None) -> Plan:
    """The plan for `cv`. `test` is a share, or the rows that are already set aside."""
    data, cv = opened(data, cv)
    data, table = with_plan_roles(data, cv), data.whole_table
    if isinstance(cv, Plan):
        _require_its_rows(cv, table)
        plan = accepted(data, _with_its_test(data, cv, test))
    else:
        plan = _new_plan(data, cv, test)
    _check_weights(data, plan)
    return replace(plan, table=table, groups=data.group.codes if data.group else None)


def _new_plan(data: Data, cv: Any, test: Any) -> Plan:
    test_rows = set_aside(data, test)
    usable = usable_rows(data, test_rows, cv)
    if is_own_cv(cv):
        return with_test(data, _own(data, cv, usable), test_rows, usable)
    return accepted(data, with_test(data, _foreign(data, cv, usable), test_rows, usable))


def _own(data: Data, cv: Any, usable: Array | None) -> Plan:
    rows = Rows.of(data)
    plan = own_plan(rows if usable is None else rows.take(usable), cv, generator(data, "folds"))
    rounds = [folds if usable is None else folds.placed(usable, len(data)) for folds in plan.rounds]
    if isinstance(cv, spatial) and cv.buffer:
        points = space.read_points(data, cv)
        buffered = (((space.beyond(points, *pair, cv.buffer), pair[1]) for pair in folds) for folds in rounds)
        rounds = [Blocks.of(pairs, len(data)) for pairs in buffered]
    return replace(plan, rounds=tuple(rounds), rows=len(data))


def _foreign(data: Data, cv: Any, usable: Array | None) -> Plan:
    if isinstance(cv, type):
        raise InputError(f"cv is {cv.__name__} itself, not a splitter. Call it: cv={cv.__name__}(...).")
    if (
        isinstance(cv, bytes | bytearray)
        or hasattr(cv, "read")
        or not (hasattr(cv, "split") or np.iterable(cv))
    ):
        raise InputError(
            f"cv is a {type(cv).__name__}. Give a number of folds, a splitter, a Plan, "
            "the path of a fold file, or pairs of training and validation rows."
        )
    return from_splitter(data, cv, usable) if hasattr(cv, "split") else from_pairs(data, cv)


def _require_its_rows(plan: Plan, table: Any) -> None:
    plan.require_size(table)
    if plan.table is None or plan.table is table:
        return
    from foldwise.plan.stamps import reordered

    if reordered(plan.table, table):
        raise InputError(
            "The plan was made for these rows in another order, and it goes by position. "
            "Restore the order, or use a fold file with an id: plan.save(path, id=...)."
        )


def _with_its_test(data: Data, plan: Plan, test: Any) -> Plan:
    """A finished plan, with the test set that it marks or else the one that is asked for."""
    asked = set_aside(data, test)
    if not len(asked):
        return plan
    if not len(plan.test_rows):
        return with_test(data, plan, asked, usable_rows(data, asked))
    marked = np.setdiff1d(plan.test_rows, data.unlabelled)
    if not (np.array_equal(asked, marked) if has_rows(test) else 0.8 <= len(marked) / len(asked) <= 1.25):
        raise InputError(
            f"The plan already marks a test set of {counted(len(marked), 'row')}, and test asks for another. "
            "Leave test out."
        )
    return plan


def _check_weights(data: Data, plan: Plan) -> None:
    """Refuse a fit or a test on rows that all count for nothing."""
    if data.weight is None or data.weight.all():
        return
    remedy = "Remove the rows of weight 0 from the table, so that the others are split."
    if len(plan.test_rows) and not data.weight[plan.test_rows].any():
        raise InputError(f"Every row of the test set has a weight of 0. {remedy}")
    for folds in plan.rounds:
        if isinstance(folds, Partition):  # one pass, however many folds
            weighed = len(np.unique(folds.labels[(data.weight > 0) & (folds.labels >= 0)])) > 1
        else:
            weighed = all(data.weight[train].any() for train, _ in folds)
        if not weighed:
            raise InputError(f"Every row that one of the folds trains on has a weight of 0. {remedy}")
