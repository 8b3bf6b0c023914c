"""Where a table ends, in a file that holds another one below it."""

from collections.abc import Callable

import numpy as np

from foldwise.data import Array
from foldwise.errors import InputError
from foldwise.tables.cells import Text, empty_rows, row_at
from foldwise.tables.rows.blocks import JUDGED_ROWS, Verdict, other_table
from foldwise.tables.rows.body import Row, tidied
from foldwise.tables.rows.layout import Layout
from foldwise.text import counted, quote

_JUDGED_GAPS = 100  # at each end of a file. One with more has them between its rows.


def first_table(
    columns: list[Text], layout: Layout, line_of: Callable[[int], int], long: dict[int, Row], notes: list[str]
) -> list[Text]:
    """These columns, up to the empty line above another table, or to those that end the file.

    `long` holds the rows that had more cells than there are columns.
    """
    size, empty = len(columns[0]), np.setdiff1d(empty_rows(columns), list(long))
    if len(empty) in (0, size):
        return columns
    used: Array = np.delete(np.arange(size), empty)
    gaps = np.flatnonzero(np.diff(used) > 1) + 1  # how many rows stand above each
    for above in np.union1d(gaps[:_JUDGED_GAPS], gaps[-_JUDGED_GAPS:]).tolist():
        start, below = int(used[above]), len(used) - above
        row = long.get(start) or row_at(columns, start)
        if len(row) == len(columns) and layout.body.is_usual(row) and not _repeats_header(layout, [row]):
            continue
        rows = _rows(columns, long, start)
        if verdict := _repeats_header(layout, rows) or other_table(layout.body, rows):
            where = f"line {line_of(start):,} ({quote(next(filter(None, rows[0]), '')[:40])})"
            if not layout.chosen and (verdict == "perhaps" or below > above + 1):
                raise InputError(
                    f"It seems to hold two tables: one from line {layout.line:,} and one from {where}. "
                    f"Choose one by its header's line, as with --header-line {layout.line}; in Python, "
                    f"header={layout.line}. If they are one table, delete the empty line between them."
                )
            notes.append(f"another table of {counted(below, 'line')} left out, from {where}")
            used = used[:above]
            break
    return [column[: used[-1] + 1] for column in columns]


def _rows(columns: list[Text], long: dict[int, Row], start: int) -> list[Row]:
    cells = (column[start : start + JUDGED_ROWS].to_pylist() for column in columns)
    return [tidied(long.get(at, list(row))) for at, row in enumerate(zip(*cells, strict=True), start)]


def _repeats_header(layout: Layout, rows: list[Row]) -> Verdict:
    """The same names, at once or below a title, may open a second page or a table of other rows."""
    names, *opening = ([cell.casefold() for cell in row if cell] for row in (layout.names, *rows))
    first = next((cells for cells in opening if len(cells) > len(names) / 2), None)
    return "perhaps" if names and first == names else None
