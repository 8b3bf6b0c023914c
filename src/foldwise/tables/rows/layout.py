"""Where the table starts: titles above it, its header, and units below that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from foldwise.errors import InputError
from foldwise.tables.rows.blocks import other_table
from foldwise.tables.rows.body import Body, Row, filled, tidied
from foldwise.text import counted, quote

HEAD_ROWS = 120
_TITLE_ROWS = 20


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one for each column; "" where it has none
    start: int  # the first row of data
    body: Body
    line: int  # of the header, or of the first row where there is none
    chosen: bool  # whether the user named that line


def find_layout(head: list[Row], header: bool | int | None, notes: list[str], lines: Sequence[int]) -> Layout:
    """The layout of a table whose first rows are `head`, and start on these `lines`."""
    rows = _first_table(list(map(tidied, head)))
    used = [at for at, row in enumerate(rows) if any(row)]
    chosen = not isinstance(header, bool | None)
    if chosen and used[:1] != [0]:
        raise InputError(f"There is no header on line {header}. Name a line with text.")
    if not used:
        raise InputError("It is empty. Save the table again.")
    body = Body.of([rows[at] for at in used])
    top, named = _top(rows, used, body, header) if isinstance(header, bool | None) else (0, True)
    if above := [at for at in used if at < top]:
        title = next(filter(None, rows[above[0]]))
        notes.append(f"{counted(len(above), 'line')} above the table skipped ({quote(title[:40])})")
    below = [at for at in used if at > top]
    table = Body.of([rows[at] for at in (top, *below)])
    width = median_low(len(rows[at]) for at in below or [top])
    if not named:
        notes.append("no header")
        return Layout([""] * max(width, len(rows[top])), top, table, lines[top], chosen)
    names, start = rows[top], top + 1
    if names[0] == "#" and len(names) == width + 1:  # NumPy writes its header as a comment
        names = names[1:]
    if len(below) > 2 and body.is_units(rows[below[0]]):
        start = below[0] + 1
        notes.append(f"line {lines[below[0]]} skipped as units or labels")
    if (
        width == len(names) + 1
        and names[-1]
        and any(row[-1] for at in below if len(row := rows[at]) == width)
    ):
        _check_row_names([rows[at] for at in below if at >= start], len(names))
        names = ["", *names]
    return Layout(names, start, table, lines[top], chosen)


def _first_table(rows: list[Row]) -> list[Row]:
    """Less any other table below an empty line, which must have no say in what the first one is like."""
    for at in range(2, len(rows)):
        if any(rows[at - 1]) and not any(rows[at]):
            above, below = Body.of(list(filter(any, rows[:at]))), rows[at:]
            if _is_table(above, below) and other_table(above, below) and _holds_up(above, below):
                return rows[:at]
    return rows


def _holds_up(above: Body, below: list[Row]) -> bool:
    """A few rows may not show that a column mixes numbers and words. The many below them do."""
    many = list(filter(any, below))
    if len(many) < max(_TITLE_ROWS, len(above.rows)):
        return True
    return bool(other_table(above, list(map(Body.of(many).unmixed, below))))


def _is_table(above: Body, below: list[Row]) -> bool:
    """Whether the rows above an empty line are a table, and not a title or a list of export details."""
    longer = len(above.rows) > sum(map(any, below))
    pairs = above.filled <= 2 < max(map(filled, below)) and 0 not in above.looks  # as in "Exported,today"
    if len(above.rows) < 3 or (pairs and not longer and len(above.rows) < _TITLE_ROWS):
        return False
    if above.looks:
        return not any(above.labels(row) > above.values(row) for row in above.later)
    return bool(above.categories) or (longer and not pairs)


def _top(rows: list[Row], used: list[int], body: Body, header: bool | None) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    broad = [at for at in used if filled(rows[at]) > body.filled / 2 or _names_series(rows[at], body)] or used
    broad = broad[_after_title(rows, broad, body) :]
    candidates: list[int] = []
    for at in broad:
        row = rows[at]
        full, found = filled(row) >= body.filled, any(body.labels(rows[c]) > 1 for c in candidates)
        if named := not (found and body.values(row)) and body.is_header(row):
            candidates.append(at)
        if full and not (named and body.looks):
            break
    if not candidates or header is False:
        return broad[0], bool(header)
    # Between spaces, each word of a title or a comment is a cell.
    width = max(len(rows[at]) for at in used if at >= min(candidates[-1] + 1, used[-1]))
    candidates = [at for at in candidates if filled(rows[at]) <= width] or candidates[-1:]
    # A row of group names or of units has fewer distinct cells than the names do.
    return max(candidates, key=lambda at: len(set(rows[at]) - {""})), True


def _names_series(row: Row, body: Body) -> bool:
    """R and pandas head one column of values, beside its row names, with an empty cell and a name."""
    return body.filled == len(row) == 2 and not row[0] and body.labels(row) == 1


def _after_title(rows: list[Row], broad: list[int], body: Body) -> int:
    """What stands above an empty line is a title, however broad, where a new header follows that line."""
    for place in range(min(_TITLE_ROWS, len(broad) // 2), 0, -1):
        at = broad[place]
        new = rows[at] not in rows[:at] and len(set(rows[at]) - {""}) >= body.filled
        if not any(rows[at - 1]) and new and body.labels(rows[at]) > body.values(rows[at]):
            below = list(filter(any, rows[at:]))
            if body.labels(Body.of(below).unmixed(rows[at])) > body.values(rows[at]):
                return place
    return 0


def _check_row_names(rows: list[Row], names: int) -> None:
    """R writes no name over its row names. Anything else that long is a fault, such as a bare 1,200."""
    first = [row[0] for row in rows]
    counts = all(map(str.isdigit, first))
    if len(set(first)) < len(first) or (
        not counts and any(_are_thousands(rows, at) for at in range(1, names))
    ):
        raise InputError(
            f"The header has {counted(names, 'name')}, but the rows have {names + 1} cells. "
            "Add the missing name, put quotes around values that hold the separator, "
            "or name the right one with --separator."
        )


def _are_thousands(rows: list[Row], at: int) -> bool:
    return all(re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}(\.\d+)?", ",".join(row[at : at + 2])) for row in rows)
