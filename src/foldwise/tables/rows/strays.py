"""Rows that are not data: empty ones, repeats of the header, totals, and notes below the table."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from foldwise.data import Array
from foldwise.tables.cells import NO_VALUE, Cells, Text, mask
from foldwise.text import counted, quote

_TOTALS = (
    "(grand |sub-? ?)?totals?|sum|summe|gesamt(summe|ergebnis)?|insgesamt|zwischensumme|totale?|totaal"
    "|suma|somme|razem|toplam|итого|всего|合計|合计|总计|総計|小計|합계"
)
_SUMMARIES = f"{_TOTALS}|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio"
_TOTAL = re.compile(rf"(?i)^ *(?:(?:{_TOTALS})(?:[ :].*)?|.* (?:sub)?total) *$")
_SUMMARY = re.compile(rf"(?i)\W*(?:{_SUMMARIES})(?: g[eé]n[eé]ral| geral| *\(.*)?\W*")
# Max is a name too.
_PERHAPS_SUMMARY = re.compile(r"(?i)\W*(?:overall|all|count|rows|records|min|max|std|sd)\W*")
_REMARK = re.compile(r"(?i)[^\w+-]+(\D|\d+ |$)|(sources?|notes?|quelle|generated|exported)\b|.*: ")
_VALUE = re.compile(r"[-+]?\.?\d[-+\d.,/:TZe ]*")
_LAST_ROWS = 30
_SEARCHED_ROWS = 200_000  # sheets with subtotals are smaller
_LABEL_COLUMNS = 3


def without_strays(cells: Cells, notes: list[str]) -> list[Text]:
    columns = cells.columns
    for what, find in (
        ("empty row", _empty),
        ("repeated header", lambda columns: _equal_to(columns, cells.names)),
        ("closing line", _closing),
        ("totals row", _totals),
    ):
        rows = find(columns) if len(columns[0]) else np.arange(0)
        if len(rows):
            label = next(filter(None, _row(columns, rows[0])), None)
            notes.append(
                f"{counted(len(rows), what)} left out" + (f" ({quote(label[:40])})" if label else "")
            )
            columns = _without(columns, rows)
    return columns


def remark_totals(columns: list[Text], notes: list[str]) -> None:
    if len(kept := _labelled_total(columns)):
        label = next(filter(_TOTAL.match, _row(columns, kept[0])))
        notes.append(f"{counted(len(kept), 'row')} labelled like {quote(label[:40])} kept as data")


def ends_in_sums(frame: pd.DataFrame) -> bool:
    """Whether the last row holds the sums of the others, whatever its label."""
    numbers = [values.to_numpy() for _, values in frame.items() if values.dtype.kind in "if"]
    sums = list(filter(_ends_in_sum, numbers))
    if len(sums) != 1 or len(frame) < 10:
        return len(sums) > 1 and len(frame) > 3
    # One sum of a few parts can be chance, unless the row also leaves empty what all others fill.
    gaps = frame.iloc[-1].isna() & frame.iloc[:-1].notna().all()
    return bool(np.count_nonzero(np.nan_to_num(sums[0])) >= 10 or gaps.any())


def _ends_in_sum(values: Array) -> bool:
    last, others = values[-1], values[:-1]
    # A sum that is no larger than its parts, as among zeros and ones, can be chance.
    if not np.isfinite(last) or (np.abs(others[:1000]) >= abs(last)).any():
        return False
    rounding = 1e-4 * abs(last) if values.dtype.kind == "f" else 0
    return bool(np.count_nonzero(np.nan_to_num(others)) >= 3 and abs(np.nansum(others) - last) <= rounding)


def _row(columns: list[Text], at: int) -> list[str]:
    return [column[at].as_py().strip() for column in columns]


def _without(columns: list[Text], rows: Array) -> list[Text]:
    if rows[0] == len(columns[0]) - len(rows):
        return [column.slice(0, rows[0]) for column in columns]
    keep = np.ones(len(columns[0]), bool)
    keep[rows] = False
    return [column.filter(keep) for column in columns]


def _empty(columns: list[Text]) -> Array:
    return _equal_to(columns, [""] * len(columns))


def _equal_to(columns: list[Text], cells: list[str]) -> Array:
    rows = np.flatnonzero(mask(pc.equal(pc.ascii_trim_whitespace(columns[0]), cells[0])))
    for column, cell in zip(columns[1:], cells[1:], strict=True):
        if len(rows):
            rows = rows[mask(pc.equal(pc.ascii_trim_whitespace(column.take(rows)), cell))]
    return rows


def _closing(columns: list[Text]) -> Array:
    """The last rows, where they hold only a remark: a source, a footnote, a count of rows."""
    size = end = len(columns[0])
    while len(columns) > 1 and end > max(1, size - _LAST_ROWS) and _is_remark(columns, end - 1):
        end -= 1
    return np.arange(end, size)


def _is_remark(columns: list[Text], at: int) -> bool:
    first, *rest = _row(columns, at)
    if any(rest):  # a remark with a comma in it spills into the next cell
        spills = len(rest) > 2 and not any(rest[len(rest) // 2 :]) and not any(map(_VALUE.fullmatch, rest))
        return spills and bool(_REMARK.match(first)) and any(_row(columns, 0)[len(rest) // 2 + 1 :])
    if _VALUE.fullmatch(first) or NO_VALUE.fullmatch(first):
        return False
    usual = _row(columns, 0)[0]
    return bool(_REMARK.match(first) or _VALUE.fullmatch(usual) or first.count(" ") > usual.count(" ") + 1)


def _totals(columns: list[Text]) -> Array:
    """Rows with a label such as "Total" that close the table, or that leave empty what other rows fill."""
    size = end = len(columns[0])
    while end > max(1, size - _LAST_ROWS) and _is_summary(columns, end - 1):
        end -= 1
    labelled = _labelled_total(columns)
    if 0 < len(labelled) < size / 2:
        empty = np.column_stack([mask(pc.equal(column, "")) for column in columns])
        always_filled = ~np.delete(empty, labelled, axis=0).any(axis=0)
        labelled = labelled[empty[labelled][:, always_filled].any(axis=1)]
    else:
        labelled = labelled[:0]
    return np.union1d(labelled, np.arange(end, size))


def _is_summary(columns: list[Text], at: int) -> bool:
    """Whether a row opens with a word such as "Total" or "Mean" that is not one of its column's values."""
    row, usual = _row(columns, at), _row(columns, 0)
    place = next((place for place, cell in enumerate(row) if cell), 0)
    misfit = _VALUE.fullmatch(usual[place]) or _SUMMARY.fullmatch(_row(columns, at - 1)[place])
    if not (_SUMMARY.fullmatch(row[place]) or (misfit and _PERHAPS_SUMMARY.fullmatch(row[place]))):
        return False
    return bool(pc.sum(pc.equal(columns[place], columns[place][at])).as_py() == 1)


def _labelled_total(columns: list[Text]) -> Array:
    """Rows with a label such as "Total" or "North total" in one of the first columns."""
    start = 0 if len(columns[0]) <= _SEARCHED_ROWS else len(columns[0]) - _LAST_ROWS
    found = [mask(pc.match_substring_regex(c.slice(start), _TOTAL.pattern)) for c in columns[:_LABEL_COLUMNS]]
    return start + np.flatnonzero(np.any(found, axis=0))
