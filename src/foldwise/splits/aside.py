"""The test set, and the rows that must stay clear of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.data import Array, Data
from foldwise.errors import InputError
from foldwise.plan import Blocks, Plan
from foldwise.splits import space
from foldwise.splits.draw import draw, too_large
from foldwise.splits.foreign import positions
from foldwise.splits.recipes import question
from foldwise.splits.rows import Rows, generator, other_rows
from foldwise.splits.splitters import read_share, spatial
from foldwise.text import counted, listed


def set_aside(data: Data, test: Any) -> Array:
    """The test rows: whole groups, the latest times, or the latest rows of some groups.

    `test` is a share, or the rows themselves.
    """
    if test is None:
        return np.empty(0, np.intp)
    if np.ndim(test):
        return np.setdiff1d(positions(test, len(data), "test"), data.unlabelled)
    share, rng = read_share(test, "test"), generator(data, "test")
    if not len(data.unlabelled):
        return draw(Rows.of(data), share, rng)[1]
    labelled = other_rows(len(data), data.unlabelled)
    return np.asarray(labelled[draw(Rows.of(data).take(labelled), share, rng)[1]])


def usable_rows(data: Data, test_rows: Array, cv: Any = None) -> Array | None:
    """The rows with a target that share no group with the test set, are known before it starts, and lie
    beyond its buffer. None stands for all rows.
    """
    if not len(test_rows):
        return other_rows(len(data), data.unlabelled) if len(data.unlabelled) else None
    clear = np.ones(len(data), bool)
    clear[test_rows] = clear[data.unlabelled] = False
    if data.group:
        clear &= ~np.isin(data.group.codes, data.group.codes[test_rows])
    if data.time:
        ticks = data.time.ticks
        clear &= (ticks < (start := ticks[test_rows].min())) & (data.time.known(ticks) <= start)
    if not clear.any():
        raise InputError(
            f"The test set of {counted(len(test_rows), 'row')} leaves no row to train on that is of another "
            "group and known before it. Give test as a share, such as 0.2."
        )
    rows = np.flatnonzero(clear)
    if isinstance(cv, spatial) and cv.buffer:
        return space.beyond(space.read_points(data, cv), rows, test_rows, cv.buffer)
    return rows


def with_test(data: Data, plan: Plan, test_rows: Array, usable: Array | None) -> Plan:
    if usable is None or not len(test_rows):
        return plan
    gap = other_rows(len(data), usable, test_rows, data.unlabelled)
    notes = too_large(Rows.of(data), test_rows, "a test set", data.unlabelled)
    if len(gap):
        place = "place" if data.group and data.group.spatial else data.group and data.group.noun
        near = listed(filter(None, [place, data.time and "time"]), last="or")
        notes.append(
            f"Left out of every fit: {counted(len(gap), 'row')} too close to the test set in {near}."
        )
    return replace(plan, test_rows=test_rows, gap_rows=gap, notes=(*notes, *plan.notes))


def final_plan(data: Data, plan: Plan) -> Plan:
    """The one split of the test: every row that cannot give the test set away, against that set."""
    if not len(plan.test_rows):
        raise InputError("No rows were set aside for a test. Make the study with test=0.2, or another share.")
    train = other_rows(plan.rows, plan.test_rows, plan.gap_rows, data.unlabelled)
    rows = f"trained on {counted(len(train), 'row')}, tested on {len(plan.test_rows):,}"
    description = f"{rows}: {question(Rows.of(data))}"
    folds = Blocks.of([(train, plan.test_rows)], plan.rows)
    return replace(plan, rounds=(folds,), kind="test", stratified=False, description=description, notes=())
