"""The test set, and the rows that must stay clear of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.data import Array, Data
from foldwise.data.positions import other_rows
from foldwise.data.rows import has_rows
from foldwise.errors import InputError
from foldwise.plan import Blocks, Plan
from foldwise.splits import space
from foldwise.splits.draw import draw, shares_held, too_large
from foldwise.splits.foreign import positions
from foldwise.splits.own import question
from foldwise.splits.rows import Rows, generator
from foldwise.splits.splitters import read_share, spatial
from foldwise.text import counted


def set_aside(data: Data, test: Any) -> Array:
    """The test rows: whole groups, the latest times, or the latest rows of some groups.

    `test` is a share, or the rows themselves.
    """
    if test is None:
        return np.empty(0, np.intp)
    if has_rows(test):
        return np.setdiff1d(_given_rows(data, test), data.unlabelled)
    share, rng = read_share(test, "test"), generator(data, "test")
    if not len(data.unlabelled):
        return draw(Rows.of(data), share, rng)[1]
    labelled = other_rows(len(data), data.unlabelled)
    return np.asarray(labelled[draw(Rows.of(data).take(labelled), share, rng)[1]])


def _given_rows(data: Data, test: Any) -> Array:
    """From positions, or from a mask of booleans or of 0 and 1."""
    import pandas as pd

    from foldwise.data.arguments import require_aligned

    table, rows = data.whole_table, positions(test, len(data), "test")
    if len(test) == len(data):
        require_aligned(table, test, "test mask")
        if len(rows) == len(data) and rows.max() <= 1:
            return np.flatnonzero(rows)
    labelled = isinstance(test, pd.Index) and isinstance(table, pd.DataFrame | pd.Series)
    if labelled and not table.index.equals(pd.RangeIndex(len(data))):
        raise InputError(
            "test is an Index, and this table's labels are not its row positions. "
            "Pass a mask: table.index.isin(labels)."
        )
    return rows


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
        notes.append(_gap_note(data, len(usable), len(test_rows), len(gap)))
    return replace(plan, test_rows=test_rows, gap_rows=gap, notes=(*notes, *plan.notes))


def _gap_note(data: Data, trained: int, tested: int, gap: int) -> str:
    left_out = f"Left out of every fit: {counted(gap, 'row')}"
    if data.group and data.time:
        shares = shares_held(trained, tested, trained + tested + gap)
        return (
            f"The test set is the latest rows of some groups: {shares}. "
            f"{left_out} too close to it, such as those groups' earlier rows and the others' latest."
        )
    near = "time" if data.time else data.group and not data.group.spatial and data.group.noun
    return f"{left_out} too close to the test set in {near or 'place'}."


def final_plan(data: Data, plan: Plan) -> Plan:
    """The one split of the test: every row that cannot give the test set away, against that set."""
    if not len(plan.test_rows):
        raise InputError("No rows were set aside for a test. Make the study with test=0.2, or another share.")
    train = plan.final_rows(data.unlabelled)
    rows = f"trained on {counted(len(train), 'row')}, tested on {len(plan.test_rows):,}"
    description = f"{rows}: {question(Rows.of(data))}"
    folds = Blocks.of([(train, plan.test_rows)], plan.rows)
    return replace(plan, rounds=(folds,), kind="test", stratified=False, description=description, notes=())
