"""Matching the lines of a table of predictions to the rows that a plan validates."""

import numpy as np
import pandas as pd

from foldwise.data import Array, Data
from foldwise.data.columns import as_floats, column, column_names
from foldwise.errors import InputError
from foldwise.plan import Plan, Segments
from foldwise.text import counted, quote

_FROM_ZERO = "Rows, repeats and folds are counted from 0, as in the fold file."


def place(table: pd.DataFrame, data: Data, plan: Plan) -> tuple[pd.DataFrame, Plan, Segments]:
    """The lines in the plan's order, and the plan: its first repeat alone, if they are for no other."""
    table = table.rename(
        columns=lambda name: name.lower() if name.lower() in ("row", "repeat", "fold") else name
    )
    given = {name: _whole(table[name]) for name in ("repeat", "fold") if name in table} | {
        "row": _rows(table, data)
    }
    if "repeat" not in given or not given["repeat"].any():
        plan = plan.first_repeat()
    segments = plan.validations(np.arange(len(plan)))
    due = dict(zip(("repeat", "fold", "row"), (*plan.locate(segments.owners), segments.rows), strict=True))
    theirs, ours = (
        pd.MultiIndex.from_arrays([side[name] for name in given], names=given) for side in (given, due)
    )
    if len(in_test := np.intersect1d(given["row"], plan.test_rows)):
        raise InputError(
            f"The predictions cover {counted(len(in_test), 'row')} of the test set, "
            f"such as row {in_test[0]}. Leave that set out of every fold. {_FROM_ZERO}"
        )
    for faulty, fault, remedy in (
        (theirs[theirs.duplicated()], "are given twice", "Give each once, and say which repeat it is from."),
        (theirs[~theirs.isin(ours)], "are not in the plan", _FROM_ZERO),
        (ours[~ours.isin(theirs)], "are missing", "Predict every validation row of every fold."),
    ):
        if len(faulty):
            first = ", ".join(f"{name} {value}" for name, value in zip(given, faulty[0], strict=True))
            raise InputError(
                f"{len(faulty):,} of the predictions {fault}, such as that for {first}. {remedy}"
            )
    return table.take(theirs.get_indexer(ours)), plan, segments


def _rows(table: pd.DataFrame, data: Data) -> Array:
    """An id column of the study's table comes before `row`, since it follows rows into another order."""
    assert data.truth is not None
    for name in column_names(data.table):
        if name in table and name not in ("row", "repeat", "fold", "truth", "prediction", *data.truth.names):
            ids = pd.Index(column(data.table, name, "id").astype(str))
            if (
                ids.is_unique
                and (rows := ids.get_indexer(table[name].astype(str).str.removeprefix("'"))).min() >= 0
            ):
                return np.asarray(rows)
    if "row" not in table:
        raise InputError(
            'The predictions have no column "row". Copy it, or the id column, from the fold file.'
        )
    return _whole(table["row"])


def _whole(given: pd.Series) -> Array:
    numbers = as_floats(given)
    if len(bad := np.flatnonzero(~np.isfinite(numbers) | (numbers != numbers.round()))):
        raise InputError(f"The column {quote(given.name)} holds {quote(given.iloc[bad[0]])}. {_FROM_ZERO}")
    return np.asarray(numbers.astype(np.int64))
