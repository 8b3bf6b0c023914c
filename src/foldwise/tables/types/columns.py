"""Each column of text as what it holds: numbers, truth values, dates or text."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.data.dates import AmbiguousDatesError, parse_dates
from foldwise.errors import InputError
from foldwise.tables.cells import MISSING, Text, cleaned, mask
from foldwise.tables.options import Options
from foldwise.tables.types.numbers import Written
from foldwise.tables.types.plain import plain_numbers, proves_point, whole_if_exact
from foldwise.tables.types.words import as_truths, as_words, one_spelling
from foldwise.text import counted, listed, quote

_DATE_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|datum|fecha)($|[\W_])|^day$|(?-i:[a-z]Date$)")
_RUNNING_TOTAL = re.compile(r"(?i:\w[\W_]to[\W_]date)|[a-z]ToDate")  # sales to date
_SERIAL_DAYS = (30_000, 55_000)  # 1982 to 2050, as spreadsheets count


@dataclass(frozen=True, eq=False)
class Column:
    values: pd.Series | Written  # `Written` until the whole table has had its say on the decimal mark
    mark: str | None = None  # the decimal mark that this column proves
    notes: list[str] = field(default_factory=list)


def typed(
    table: dict[str, Text], usual: str | None, options: Options, notes: list[str]
) -> dict[str, pd.Series]:
    """`usual` is the decimal mark to assume where no number in the table proves one."""
    columns = _each(lambda name: _column(name, table[name], options), table)
    proved = {column.mark for column in columns} - {None}
    mark = options.decimal or _shared_mark(proved, usual)
    if options.decimal == "," or (not options.decimal and "," in proved):
        notes.append("decimal commas")
    series = {}
    for name, column in zip(table, columns, strict=True):
        values = column.values
        if isinstance(values, Written):
            values = _numbers(name, values, options.decimal or column.mark or mark, notes)
        series[name] = _serial_dates(name, values, notes)
        notes.extend(column.notes)
    return series


def _shared_mark(proved: set[str | None], usual: str | None) -> str | None:
    """The mark for columns that prove none. A table that shows both marks settles nothing."""
    marks = (proved | {usual}) - {None}
    return marks.pop() if len(marks) == 1 else None


def _each(function: Callable[[str], Column], table: dict[str, Text]) -> list[Column]:
    if all(len(text) < 50_000 for text in table.values()):
        return list(map(function, table))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow lets go of the interpreter
        return list(pool.map(function, table))


def _column(name: str, text: Text, options: Options) -> Column:
    if plain := _plain(text, options):
        return plain
    text = cleaned(text)
    if plain := _plain(text, options):
        return plain
    words = as_words(text, name)
    if (truths := as_truths(words)) is not None:
        return Column(truths)
    notes: list[str] = []
    if written := Written.of(text, name, notes):
        return Column(written, written.mark)
    dates = _dates(words, options, notes)
    return Column(one_spelling(words, text, notes) if dates is None else dates, notes=notes)


def _plain(text: Text, options: Options) -> Column | None:
    numbers = plain_numbers(text)
    if numbers is None:
        return None
    if numbers.dtype.kind == "i":
        return Column(pd.Series(numbers, copy=False))
    if options.decimal != "," and proves_point(text):
        return Column(pd.Series(whole_if_exact(numbers), copy=False), ".")
    return (
        None
        if pc.any(pc.match_substring(text, ".")).as_py()
        else Column(pd.Series(whole_if_exact(numbers), copy=False))
    )


def _numbers(name: str, written: Written, mark: str | None, notes: list[str]) -> pd.Series:
    if mark is None and (cell := written.two_ways):
        raise InputError(
            f"The numbers in {quote(name)} read two ways: in {quote(cell)} the mark may set off decimals or "
            'thousands. Say which with --decimal point or --decimal comma; in Python, decimal="." or ",".'
        )
    mark = mark or "."
    odd = written.odd(written.fits[mark])
    if written.counts[odd].sum() > written.counts[written.fits[mark]].sum():
        raise InputError(
            f"The numbers in {quote(name)} do not have {quote(mark)} as their decimal mark: one is "
            f"{quote(written.cells.filter(odd)[0])}. Leave out --decimal, or give the other mark."
        )
    if written.unit:
        notes.append(f"{quote(name)} read as numbers in {quote(written.unit)}")
    values = written.values(mark)
    lost = (
        np.isnan(values) & ~mask(pc.is_in(written.cells, pa.array(MISSING, written.cells.type)))[written.rows]
    )
    if lost.any():
        notes.append(_lost(name, written.cells.take(written.rows[lost]).to_pylist()))
    return pd.Series(whole_if_exact(values))


def _dates(words: pd.Series, options: Options, notes: list[str]) -> pd.Series | None:
    try:
        dates = parse_dates(words, options.date_order)
    except AmbiguousDatesError:
        notes.append(f"{quote(words.name)} kept as text, as its dates read two ways (--date-order)")
        return None
    if dates is not None and dates.count() < words.count():
        notes.append(_lost(words.name, list(words[dates.isna() & words.notna()])))
    return dates


def _serial_dates(name: str, values: pd.Series, notes: list[str]) -> pd.Series:
    """Under a name such as "date", 45292 and 20240101 are both the first of January 2024."""
    if values.dtype.kind not in "if" or not _DATE_NAME.search(name) or _RUNNING_TOTAL.search(name):
        return values
    low, high = values.min(), values.max()
    if _SERIAL_DAYS[0] <= low and high <= _SERIAL_DAYS[1]:
        dates = pd.to_datetime(values, unit="D", origin="1899-12-30").dt.round("s").dt.as_unit("us")
    elif low >= 1900_00_00 and high < 2100_00_00:
        dates = parse_dates(values.round().astype("Int64").astype("string"))
    else:
        return values
    if dates is None or dates.count() < values.count():
        return values
    notes.append(f"{quote(name)} read as dates")
    return dates


def _lost(name: object, cells: list[str]) -> str:
    examples = listed((quote(cell[:20]) for cell in dict.fromkeys(cells)), most=2)
    return f"{counted(len(cells), 'cell')} of {quote(name)} read as missing ({examples})"
