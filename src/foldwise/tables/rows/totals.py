"""Rows of totals and averages. A label makes a row suspect, and its values decide: "Total" is a firm too."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from foldwise.data import Array
from foldwise.data.dates import is_date
from foldwise.tables.cells import Text, mask, probe, row_at
from foldwise.tables.rows.strays import LAST_ROWS, VALUE, left_out
from foldwise.text import counted, quote

_TOTALS = (
    "(grand |sub-? ?)?totals?|sum|summe|gesamt(summe|ergebnis)?|insgesamt|zwischensumme|totale?|totaal"
    "|suma|somme|razem|toplam|celkem|yhteensä|summa|итого|всего|разом|σύνολο|合計|合计|总计|総計|小計|합계"
)
_AVERAGES = (
    "average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde|średnia|průměr"
    "|ortalama|keskiarvo|medel(värde)?|среднее|середнє|μέσος όρος|平均[値值]?|평균"
)
_OTHERS = "overall|all|count|rows|records|min|max|std|sd"
_TOTAL = re.compile(rf"(?i)^ *(?:(?:{_TOTALS})(?:[ :].*)?|.* (?:sub)?total) *$")
_SUMMARY = re.compile(rf"(?i)\W*(?:{_TOTALS}|{_AVERAGES}|{_OTHERS})(?: g[eé]n[eé]ral| geral| *\(.*)?\W*")
_SEARCHED_ROWS = 200_000  # sheets with subtotals are smaller
_LABEL_COLUMNS = 3
_MANY_PARTS = 9  # a sum of so many is no chance
_ROUNDING = 1e-4  # of a sum of fractions


def totals_rows(columns: list[Text], frame: pd.DataFrame, notes: list[str]) -> Array:
    """The positions of such rows in `frame`, which was read from `columns`."""
    numbers = [values.to_numpy() for _, values in frame.items() if values.dtype.kind in "if"]
    labelled, closing = _labelled(columns), _closing(columns)
    suspects = np.union1d(labelled, closing)
    totals = suspects[_misplaced(columns, suspects)]
    # A workbook holds no values for formulas that were never calculated.
    blank = [row for row in closing if _is_bare_total(row_at(columns, row))]
    totals = np.union1d(totals, np.array(blank, int))
    if len(suspects) and numbers:
        totals = np.union1d(totals, _subtotals(numbers, suspects, labelled, columns))
        totals = np.union1d(totals, _summaries(numbers, labelled, closing, frame))
    # Below the first summary stand only others, such as a count.
    totals = np.union1d(totals, closing[np.cumsum(np.isin(closing, totals)) > 0])
    if len(totals):
        notes.append(left_out("totals row", columns, totals))
    elif _ends_in_sums(numbers, frame):
        notes.append("1 totals row left out (the last, which sums the others)")
        totals = np.array([len(frame) - 1])
    elif _ends_in_sums([values[::-1] for values in numbers], frame.iloc[::-1].reset_index(drop=True)):
        notes.append("1 totals row left out (the first, which sums the others)")
        totals = np.array([0])
    if len(kept := np.setdiff1d(suspects, totals)):
        label = next(filter(is_label, row_at(columns, kept[0])))
        notes.append(f"{counted(len(kept), 'row')} labelled like {quote(label[:40])} kept as data")
    return totals


def _labelled(columns: list[Text]) -> Array:
    """Rows with a label such as "Total" or "North total" in one of the first columns."""
    start = 0 if len(columns[0]) <= _SEARCHED_ROWS else len(columns[0]) - LAST_ROWS
    return start + np.flatnonzero(np.any([_totalled(c[start:]) for c in columns[:_LABEL_COLUMNS]], axis=0))


def _totalled(text: Text) -> Array:
    return mask(pc.match_substring_regex(text, _TOTAL.pattern))


def _closing(columns: list[Text]) -> Array:
    """The last rows that each open with a word such as "Total" or "Mean", used once in its column."""
    size = end = len(columns[0])
    while end > max(1, size - LAST_ROWS):
        column, label = _opening(columns, end - 1)
        if not _SUMMARY.fullmatch(label) or pc.sum(pc.equal(column, column[end - 1])).as_py() > 1:
            break
        end -= 1
    return np.arange(end, size)


def _is_bare_total(row: list[str]) -> bool:
    cells = list(filter(None, row))
    return len(cells) == 1 < len(row) and bool(_TOTAL.match(cells[0]))


def _opening(columns: list[Text], at: int) -> tuple[Text, str]:
    """A row's first filled cell, and its column."""
    return next(((c, cell) for c in columns if (cell := c[at].as_py().strip())), (columns[0], ""))


def _misplaced(columns: list[Text], rows: Array) -> Array:
    """Which of these rows have their label in a column of numbers or dates, where it cannot be a value."""
    found = np.zeros(len(rows), bool)
    for column in columns[:_LABEL_COLUMNS] if len(rows) else []:
        words = [cell for cell in map(str.strip, probe(column).to_pylist()) if cell and not is_label(cell)]
        if sum(bool(VALUE.fullmatch(cell)) or is_date(cell) for cell in words) > 0.8 * len(words):
            found |= [is_label(cell.strip()) for cell in column.take(rows).to_pylist()]
    return found


def is_label(cell: str) -> bool:
    return bool(_TOTAL.match(cell) or _SUMMARY.fullmatch(cell))


def _subtotals(numbers: list[Array], suspects: Array, labelled: Array, columns: list[Text]) -> Array:
    """The suspects that sum a run of rows. A sum of a few parts can be chance, and needs support."""
    counts = np.array([_parts(values, suspects) for values in numbers])  # by column and suspect
    parts, sums = counts.max(axis=0), (counts > 0).sum(axis=0)
    filled = np.sum([np.nan_to_num(values[suspects]) != 0 for values in numbers], axis=0)
    likely = (parts >= 3) | (sums > filled / 2)
    if likely.sum() == 1:
        label = next(filter(is_label, row_at(columns, suspects[likely][0])))
        bare = bool(_SUMMARY.fullmatch(label))  # unlike "Total Recall"
        likely &= (parts >= 2) & (bare or (sums > 1) & (sums > filled / 2)) & np.isin(suspects, labelled)
    supported = likely.sum() > len(labelled) / 2
    return np.compress((parts >= _MANY_PARTS) | (likely & supported), suspects)


def _parts(values: Array, suspects: Array) -> Array:
    """How many numbers each suspect's value is the sum of, or 0.

    They stand next to it, up to the next suspect or to the next two in a row, or are all on one side or both.
    """
    own, others = values[suspects], np.nan_to_num(values.astype(float), posinf=0, neginf=0)
    others[suspects] = 0
    sums, sizes, counts = (np.append(0, np.cumsum(each)) for each in (others, np.abs(others), others != 0))
    before, after = np.append(0, suspects[:-1]), np.append(suspects[1:], len(values))
    outer = np.append(0, np.maximum.accumulate(np.where(suspects - before == 1, suspects, 0))[:-1])
    found = np.zeros(len(suspects), int)
    for start, end in (before, suspects), (suspects, after), (outer, suspects), (0, suspects), (0, -1):
        total, size, count = (each[end] - each[start] for each in (sums, sizes, counts))
        # A sum that is no larger than its parts, as of signed numbers, is easily hit by chance.
        count = np.where(np.abs(own) * count > 2 * size, count, np.minimum(count, 2))
        found = np.maximum(found, np.where((own != 0) & _is_sum(own, total), count, 0))
    return found


def _is_sum(values: Array, total: Array) -> Array:
    close: Array = np.abs(values - total) <= (_ROUNDING * np.abs(total) if values.dtype.kind == "f" else 0)
    return close


def _summaries(numbers: list[Array], labelled: Array, closing: Array, frame: pd.DataFrame) -> Array:
    """The closing rows that hold averages or the like, or a sum from before some rows were changed."""
    statistics: list[Callable[[Array], Any]] = [np.mean, np.median]
    if len(closing) > 1:  # alone, Max is a name
        statistics += [np.min, np.max, np.std, lambda parts: np.std(parts, ddof=1), len]
    suspects = np.union1d(labelled, closing)
    parts = [kept[np.isfinite(kept)] for kept in (np.delete(values, suspects) for values in numbers)]
    found = []
    for row in closing:
        cells = [
            (v[row], p) for v, p in zip(numbers, parts, strict=True) if np.isfinite(v[row]) and len(p) > 1
        ]
        hits = [(value, p) for value, p in cells if any(_rounds_to(each(p), value) for each in statistics)]
        # A row of data can hold a few middling values too.
        marked = len(closing) > 1 or len(hits) > 2 or _has_gap(frame, row, suspects)
        fresh = any(value % 1 and value not in p for value, p in hits)
        stale = row in labelled and any(_dwarfs(*cell) for cell in cells)
        if stale or (len(hits) > len(cells) / 2 and (marked or fresh)):
            found.append(row)
    return np.array(found, int)


def _rounds_to(exact: float, written: float) -> bool:
    decimals = len(np.format_float_positional(written).partition(".")[2])
    return bool(abs(exact - written) <= max(0.5001 * 10.0**-decimals, 1e-9 * abs(written)))


def _dwarfs(value: float, parts: Array) -> bool:
    return bool(np.count_nonzero(parts) >= _MANY_PARTS and abs(value) >= 0.9 * np.abs(parts).sum())


def _has_gap(frame: pd.DataFrame, row: int, suspects: Array) -> bool:
    """Whether a row leaves empty a cell that all rows but the suspects fill."""
    empty = frame.iloc[:, frame.iloc[row].isna().to_numpy()]
    return bool(empty.drop(index=suspects).notna().all().any())


def _ends_in_sums(numbers: list[Array], frame: pd.DataFrame) -> bool:
    """Whether the last row holds the sums of the others, whatever its label."""
    sums, last = list(filter(_ends_in_sum, numbers)), len(frame) - 1
    if len(sums) != 1 or last < _MANY_PARTS:
        return len(sums) > 1
    many = bool(np.count_nonzero(np.nan_to_num(sums[0])) > _MANY_PARTS)
    return many or _has_gap(frame, last, np.array([last]))


def _ends_in_sum(values: Array) -> bool:
    last, others = values[-1], values[:-1]
    # A sum that is no larger than its parts, as among zeros and ones, can be chance.
    if not np.isfinite(last) or (np.abs(others[:1000]) >= abs(last)).any():
        return False
    if np.count_nonzero(np.nan_to_num(others)) < 3 or not _is_sum(last, np.nansum(others)):
        return False
    doubles = np.allclose(others[-4:] * 2, values[-len(others[-4:]) :], rtol=_ROUNDING)  # as dilutions do
    return not doubles
