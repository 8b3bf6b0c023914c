"""Whether the rows below an empty line go on with a table, or are another one."""

from itertools import groupby
from statistics import median_low
from typing import Literal, TypeAlias

from foldwise.tables.rows.body import Body, Row, filled
from foldwise.tables.rows.strays import REMARK
from foldwise.tables.rows.totals import is_label

Verdict: TypeAlias = Literal["surely", "perhaps"] | None

JUDGED_ROWS = 30


def other_table(body: Body, below: list[Row]) -> Verdict:
    """None where the rows `below` an empty line are more of `body`, or only notes and totals."""
    rows = _first_run(below[:JUDGED_ROWS], body)
    if not rows:
        return None
    first, *rest = rows
    if body.known(first) and body.values(first):
        return None
    own = Body.of(rest or rows)
    if not body.is_plainly_header(first) and not own.is_plainly_header(body.unmixed(first)):
        if own.is_plainly_header(first) and own.misfits(first) > 1:
            return "perhaps"
        return _without_header(body, [row for row in rows if not is_label(next(filter(None, row)))])
    if body.misfits(first) != 1 or not all(_fits(body, row) for row in rest):
        return "surely"
    # One word over a column of numbers may be an odd cell in a row of data.
    return "perhaps" if rest and not body.known(first) else None


def _without_header(body: Body, rows: list[Row]) -> Verdict:
    if len(rows) < 2:
        return None
    if all(body.misfits(row) > (body.values(row) if _as_broad(body, row) else 0) for row in rows):
        return "surely"
    if any(map(body.known, rows)):
        return None
    if not body.looks and body.categories and not Body.of(rows).recurring(rows[0]):
        return "surely"  # words under words, where only new values show a header
    narrow = max(map(filled, rows)) <= min(map(filled, body.later)) / 2
    return "perhaps" if narrow and 0 not in body.looks else None


def _first_run(rows: list[Row], body: Body) -> list[Row]:
    """The rows up to the end of the first run of two or more, less the title and the notes above them."""
    broad: list[Row] = []
    for _, run in groupby(rows, any):
        own = [row for row in run if filled(row) >= min(2, body.filled)]
        broad += own
        if len(own) > 1:
            break
    for at, row in enumerate(broad):
        usual = median_low(map(filled, broad[at + 1 :] or [row]))
        corner = not row[0]  # a cross table has no name over its first column
        if body.values(row) or (filled(row) + corner >= usual and not REMARK.match(row[0])):
            return broad[at:]
    return []


def _fits(body: Body, row: Row) -> bool:
    return not body.misfits(row) and _as_broad(body, row)


def _as_broad(body: Body, row: Row) -> bool:
    return min(map(filled, body.later)) <= filled(row) <= max(map(filled, body.rows))
