"""Rows that are not data: empty ones, repeats of the header, and notes below the table."""

import re

import numpy as np
import pyarrow.compute as pc

from foldwise.data import Array
from foldwise.tables.cells import NO_VALUE, Cells, Text, empty_rows, row_at, rows_equal_to, without_rows
from foldwise.text import counted, quote

REMARK = re.compile(r"(?i)[^\w+-]+(\D|\d+ |$)|(sources?|notes?|quelle|generated|exported)\b|.*: ")
VALUE = re.compile(r"[-+]?\.?\d[-+\d.,/:TZe ]*")
LAST_ROWS = 30


def without_strays(cells: Cells, notes: list[str]) -> list[Text]:
    columns = cells.columns
    for what, find in (
        ("empty row", empty_rows),
        ("repeated header", lambda columns: rows_equal_to(columns, cells.names)),
        ("closing line", _closing),
    ):
        if len(columns[0]) and len(rows := find(columns)):
            notes.append(left_out(what, columns, rows))
            columns = without_rows(columns, rows)
    return columns


def left_out(what: str, columns: list[Text], rows: Array) -> str:
    label = next(filter(None, row_at(columns, rows[0])), None)
    return f"{counted(len(rows), what)} left out" + (f" ({quote(label[:40])})" if label else "")


def _closing(columns: list[Text]) -> Array:
    """The last rows, where they hold only a remark: a source, a footnote, a count of rows."""
    size = end = len(columns[0])
    while len(columns) > 1 and end > max(1, size - LAST_ROWS) and _is_remark(columns, end - 1):
        end -= 1
    return np.arange(end, size)


def _is_remark(columns: list[Text], at: int) -> bool:
    first, *rest = row_at(columns, at)
    if any(rest):
        return bool(REMARK.match(first)) and _spills(columns, at)
    if VALUE.fullmatch(first) or NO_VALUE.fullmatch(first):
        return False
    usual = row_at(columns, 0)[0]
    unlike = VALUE.fullmatch(usual) or first.count(" ") > usual.count(" ") + 1
    return bool(REMARK.match(first) or (unlike and not _occurs(first, columns[0][:at])))


def _spills(columns: list[Text], at: int) -> bool:
    """Whether a row is a sentence that its commas have cut up: a few cells, none a value of its column."""
    row, half = row_at(columns, at), (len(columns) + 1) // 2
    if len(row) < 4 or any(row[half:]) or not any(row_at(columns, 0)[half:]):
        return False
    cells = zip(row[1:half], columns[1:half], strict=True)
    return not any(VALUE.fullmatch(cell) or _occurs(cell, column[:at]) for cell, column in cells if cell)


def _occurs(cell: str, text: Text) -> bool:
    return bool(pc.any(pc.equal(text, cell)).as_py())
