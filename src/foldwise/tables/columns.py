"""Each column of text as what it holds: numbers, truth values, dates or text."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.data.dates import AmbiguousDatesError, parse_dates
from foldwise.errors import InputError
from foldwise.tables.cells import MISSING, Text, cleaned, mask
from foldwise.tables.numbers import Written, plain_numbers, proves_point
from foldwise.tables.options import Options
from foldwise.text import counted, listed, quote

_TRUTH = {"true": True, "false": False}


@dataclass(frozen=True, eq=False)
class Column:
    values: pd.Series | Written  # `Written` until the whole table has had its say on the decimal mark
    mark: str | None = None  # the decimal mark that this column proves
    note: str | None = None


def typed(
    table: dict[str, Text], usual: str | None, options: Options, notes: list[str]
) -> dict[str, pd.Series]:
    """`usual` is the decimal mark to assume where no number in the table proves one."""
    columns = _each(lambda name: _column(name, table[name], options), table)
    proved = {column.mark for column in columns} - {None}
    mark = options.decimal or (proved.pop() if len(proved) == 1 else usual)
    if "," in (mark, *proved):
        notes.append("decimal commas")
    series = {}
    for name, column in zip(table, columns, strict=True):
        values = column.values
        if isinstance(values, Written):
            values = _numbers(name, values, options.decimal or column.mark or mark, notes)
        series[name] = values
        notes.extend(filter(None, [column.note]))
    return series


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
    series = _as_text(text).rename(name)
    if (truths := _truths(series)) is not None:
        return Column(truths)
    if written := Written.of(text):
        return Column(written, written.mark)
    return _dates(series, options) or Column(series)


def _plain(text: Text, options: Options) -> Column | None:
    numbers = plain_numbers(text)
    if numbers is None:
        return None
    if pa.types.is_integer(numbers.type):
        return Column(pd.Series(numbers.to_numpy(), copy=False))
    if options.decimal != "," and proves_point(text):
        return Column(pd.Series(numbers.to_numpy(), copy=False), ".")
    return None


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
    return pd.Series(values)


def _dates(series: pd.Series, options: Options) -> Column | None:
    try:
        dates = parse_dates(series, options.date_order)
    except AmbiguousDatesError:
        return Column(
            series, note=f"{quote(series.name)} kept as text, as its dates read two ways (--date-order)"
        )
    if dates is None:
        return None
    lost = series[dates.isna() & series.notna()] if dates.hasnans else []
    return Column(dates, note=_lost(series.name, list(lost)) if len(lost) else None)


def _lost(name: object, cells: list[str]) -> str:
    examples = listed((quote(cell[:20]) for cell in dict.fromkeys(cells)), most=2)
    return f"{counted(len(cells), 'cell')} of {quote(name)} read as missing ({examples})"


def _truths(series: pd.Series) -> pd.Series | None:
    first = series.first_valid_index()
    if first is None or series[first].lower() not in _TRUTH:
        return None
    lower = series.str.lower()
    if not lower.dropna().isin(_TRUTH).all():
        return None
    return (lower == "true").astype("boolean").mask(series.isna()) if series.hasnans else lower == "true"


def _as_text(text: Text) -> pd.Series:
    missing = pc.is_in(text, pa.array(MISSING, text.type))
    if pc.any(missing).as_py():
        # Among two-letter codes, NA is Namibia or North America.
        rest = text.filter(pc.invert(missing))
        if _all(rest.slice(0, 20), "^[A-Z]{2}$") and _all(rest, "^[A-Z]{2}$"):
            missing = pc.and_(missing, pc.not_equal(text, "NA"))
        text = pc.if_else(missing, None, text)
    return text.to_pandas()


def _all(text: Any, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, pattern)).as_py())
