"""One plan for a whole study: the test set first, and then folds of the rest."""

from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
from numpy.random import Generator

from foldwise.data import Array, Data
from foldwise.errors import InputError
from foldwise.plan import Blocks, Plan
from foldwise.splits import space
from foldwise.splits.check import check_plan
from foldwise.splits.draw import draw, too_large
from foldwise.splits.foreign import from_pairs, from_splitter, positions
from foldwise.splits.recipes import cook, question
from foldwise.splits.rows import Rows, other_rows
from foldwise.splits.splitters import Splitter, holdout, kfold, leave_one_out, read_share, spatial
from foldwise.text import counted

_NO_ROWS = np.empty(0, np.intp)


def generator(data: Data, purpose: str) -> Generator:
    """A stream of its own for each purpose, so that changing the folds never moves the test set."""
    return np.random.default_rng([data.seed or 0, *purpose.encode()])


def with_plan_roles(data: Data, cv: Any) -> Data:
    """The roles that every split obeys under this `cv`, the test set and the splits inside a fit included.

    Blocks of space become groups. Time that was only inferred yields to a splitter that has no use for it.
    """
    if data.time and data.time.inferred and isinstance(cv, kfold | holdout | leave_one_out | spatial):
        data = replace(data, time=None)
    if isinstance(cv, spatial) and not (data.group and data.group.called == "block"):
        data = replace(data, group=space.blocks(data, cv))
    return data


def set_aside(data: Data, test: Any) -> Array:
    """The test rows: whole groups, the latest times, or the latest rows of some groups."""
    if test is None:
        return _NO_ROWS
    if np.ndim(test):
        return np.unique(positions(test, len(data), "test"))
    return draw(Rows.of(data), read_share(test, "test"), generator(data, "test"))[1]


def make_plan(data: Data, cv: Any = None, test: Any = None) -> Plan:
    """The plan for `cv`. `test` is a share, or the rows that are already set aside."""
    cv = int(cv) if isinstance(cv, str) and cv.strip().isdecimal() else cv
    data = with_plan_roles(data, cv)
    table = data.X if data.table is None else data.table
    if isinstance(cv, str | PathLike):
        from foldwise.plan.files import load_plan

        cv = load_plan(cv, table)
    if isinstance(cv, Plan):
        return replace(_adopted(data, cv, test), table=table)

    test_rows, everything = set_aside(data, test), Rows.of(data)
    kept = _clear_of(data, test_rows, cv) if len(test_rows) else None
    if cv is None or isinstance(cv, Splitter | Real):
        plan = _own(data, cv, kept)
    elif isinstance(cv, type) or (callable(cv) and not hasattr(cv, "split")):
        name = getattr(cv, "__name__", "splitter")
        raise InputError(f"cv is {name} itself, not a splitter made by it. Call it: cv={name}(...).")
    else:
        plan = from_splitter(data, cv, kept) if hasattr(cv, "split") else from_pairs(data, cv)
    if kept is not None:
        gap = other_rows(len(data), kept, test_rows)
        notes = (*too_large(everything, test_rows, "a test set"), *_gap_note(gap), *plan.notes)
        plan = replace(plan, test_rows=test_rows, gap_rows=gap, notes=notes)
    if plan.kind == "custom":
        plan = _recognised(data, plan)
    return replace(plan, table=table)


def final_plan(data: Data, plan: Plan) -> Plan:
    """The one split of the test: every row that cannot give the test set away, against that set."""
    if not len(plan.test_rows):
        raise InputError("No rows were set aside for a test. Make the study with test=0.2, or another share.")
    train = other_rows(plan.rows, plan.test_rows, plan.gap_rows)
    rows = f"trained on {counted(len(train), 'row')}, tested on {len(plan.test_rows):,}"
    description = f"{rows}: {question(Rows.of(data))}"
    folds = Blocks.of([(train, plan.test_rows)], plan.rows)
    return replace(plan, rounds=(folds,), kind="test", stratified=False, description=description, notes=())


def _own(data: Data, cv: Any, kept: Array | None) -> Plan:
    rows = Rows.of(data)
    plan = cook(rows if kept is None else rows.take(kept), cv, generator(data, "folds"))
    rounds = [folds if kept is None else folds.placed(kept, len(data)) for folds in plan.rounds]
    if isinstance(cv, spatial) and cv.buffer:
        points = space.read_points(data, cv)
        buffered = (((space.beyond(points, *pair, cv.buffer), pair[1]) for pair in folds) for folds in rounds)
        rounds = [Blocks.of(pairs, len(data)) for pairs in buffered]
    return replace(plan, rounds=tuple(rounds), rows=len(data))


def _clear_of(data: Data, test_rows: Array, cv: Any = None) -> Array:
    """The rows that share no group with the test set, are known before it starts, and lie beyond its buffer."""
    clear = np.ones(len(data), bool)
    clear[test_rows] = False
    if data.group:
        clear &= ~np.isin(data.group.codes, data.group.codes[test_rows])
    if data.time:
        ticks = data.time.ticks
        clear &= (ticks < (start := ticks[test_rows].min())) & (data.time.known(ticks) <= start)
    if not clear.any():
        raise InputError(
            f"The test set of {counted(len(test_rows), 'row')} leaves nothing to train on: "
            "no other row is of another group and an earlier time. Give test as a smaller share."
        )
    rows = np.flatnonzero(clear)
    if isinstance(cv, spatial) and cv.buffer:
        return space.beyond(space.read_points(data, cv), rows, test_rows, cv.buffer)
    return rows


def _gap_note(gap: Array) -> list[str]:
    reason = "too close to the test set in group, time or space"
    return [f"Left out of every fit: {counted(len(gap), 'row')} {reason}."] if len(gap) else []


def _adopted(data: Data, plan: Plan, test: Any) -> Plan:
    """A finished plan, with the test set that it marks or else the one that is asked for."""
    plan.split(data.X)
    if test is not None and not len(plan.test_rows):
        test_rows = set_aside(data, test)
        plan = replace(
            plan, test_rows=test_rows, gap_rows=other_rows(len(data), _clear_of(data, test_rows), test_rows)
        )
    elif test is not None and not _agrees(data, plan, test):
        raise InputError(
            f"The plan already marks a test set of {counted(len(plan.test_rows), 'row')}, and test asks for another. "
            "Leave test out."
        )
    check_plan(data, plan)
    return plan


def _agrees(data: Data, plan: Plan, test: Any) -> bool:
    asked = set_aside(data, test)
    if np.ndim(test):
        return np.array_equal(asked, plan.test_rows)
    return 0.8 <= len(plan.test_rows) / len(asked) <= 1.25


def _recognised(data: Data, plan: Plan) -> Plan:
    """Foreign folds, checked, with the kind that they amount to, since it decides how scores are pooled."""
    check_plan(data, plan)
    time = data.time if data.time and not data.time.inferred else None
    group = data.group if data.group and not data.group.inferred else None
    kind = plan.kind
    if plan.folds > 1 and (time or _walks_down(plan)):
        kind = "walk_forward"
    elif (plan.validation_sizes == 1).all() and (plan.train_sizes == plan.folds - 1).all():
        kind = "leave_one_out"
    asked = (
        question(Rows(plan.rows, None, group, time))
        if group or time
        else "scores the rows that they hold out"
    )
    return replace(plan, kind=kind, description=f"{plan.description}: {asked}")


def _walks_down(plan: Plan) -> bool:
    return all(train.max() < validation.min() for train, validation in plan)
