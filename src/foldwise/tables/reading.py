"""From a path to a data frame, with an account of every choice made on the way."""

import os
from collections import Counter
from itertools import count

import pandas as pd
import pyarrow.compute as pc

from foldwise.data.dates import DateOrder, is_date
from foldwise.errors import InputError
from foldwise.tables.cells import Cells, Text, without_rows
from foldwise.tables.formats.columnar import read_columnar
from foldwise.tables.formats.delimited import read_text
from foldwise.tables.formats.source import format_of, load
from foldwise.tables.formats.workbook import read_workbook
from foldwise.tables.options import Options
from foldwise.tables.rows.strays import without_strays
from foldwise.tables.rows.totals import totals_rows
from foldwise.tables.types.columns import typed
from foldwise.text import counted, listed, quote

_MOST_NOTES = 12


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    date_order: DateOrder | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header: bool | int | None = None,
) -> pd.DataFrame:
    """Read CSV or other delimited text, a workbook, Parquet or Feather; "-" is standard input.

    The options are for a file that does not speak for itself:

    - `sheet`: a sheet's name, or its position from 1.
    - `date_order`: "dmy", "mdy" or "ymd", for dates such as 2/1/2019. Without it they stay text.
    - `decimal`: "." or ",", for numbers such as 1,234.
    - `separator`, `encoding`: where the detected one is wrong.
    - `header`: whether the table has one, or the line that it is on, from 1. That also chooses
      among several tables in a file.

    `frame.attrs["account"]` says in one line how the file was read.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f'Cannot read a {type(path).__name__}. Give a path, or "-" for standard input.')
    options = Options(sheet, date_order, decimal, separator, encoding, header).checked()
    path, notes = os.fspath(path), list[str]()
    name = "standard input" if path == "-" else quote(path)
    try:
        frame = _frame(path, options, notes)
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from error.__cause__
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"and {counted(len(notes) - _MOST_NOTES, 'more note')}"]
    size = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    frame.attrs["account"] = f"Read {size} from {name}: {'; '.join(notes)}."
    return frame


def _frame(path: str, options: Options, notes: list[str]) -> pd.DataFrame:
    content = load(path, notes)
    kind = format_of(content)
    if options.sheet is not None and kind != "workbook":
        raise InputError(
            f"It is not a workbook, so it has no sheet {quote(options.sheet)}. Leave out --sheet."
        )
    if kind in ("Parquet", "Feather"):
        return read_columnar(content, kind, options, notes)
    cells = (read_workbook if kind == "workbook" else read_text)(content, options, notes)
    columns = without_strays(cells, notes)
    if not len(columns[0]):
        raise InputError("It has a header but no rows. Save it again with its data.")
    table = _named(cells.names, columns, notes)
    frame = _typed(table, cells, options, remarks := list[str]())
    if len(totals := totals_rows(list(table.values()), frame, notes)):
        # Read again, since the labels and empty cells of those rows have had a say in the types.
        table = dict(zip(table, without_rows(list(table.values()), totals), strict=True))
        frame = _typed(table, cells, options, remarks := [])
    notes.extend(remarks)
    return _with_row_names(frame, notes) if any(cells.names) and _opens_unnamed(cells, table) else frame


def _typed(table: dict[str, Text], cells: Cells, options: Options, notes: list[str]) -> pd.DataFrame:
    return pd.DataFrame(typed(table, cells.decimal, options, notes), copy=False)


def _named(names: list[str], columns: list[Text], notes: list[str]) -> dict[str, Text]:
    """A name of its own for each column, less those that have neither a name nor a value."""
    table: dict[str, Text] = {}
    taken, repeated = set(names), []
    for number, (name, column) in enumerate(zip(names, columns, strict=True), 1):
        if not name and not pc.any(pc.not_equal(pc.ascii_trim_whitespace(column), "")).as_py():
            continue
        if not name or name in table:
            stem, first = (name, 2) if name else ("column", number)
            repeated.extend([name] if name else [])
            name = next(free for n in count(first) if (free := f"{stem}_{n}") not in taken)
            taken.add(name)
        table[name] = column
    if repeated:
        notes.append(f"repeats of the name {listed(map(quote, Counter(repeated)), most=3)} numbered from _2")
    return table


def _opens_unnamed(cells: Cells, table: dict[str, Text]) -> bool:
    return len(table) > 1 and next(iter(table)) not in cells.names


def _with_row_names(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """R and pandas write their row names as a first column with no name. They are no feature."""
    first = frame.iloc[:, 0]
    if first.dtype.kind in "fM" or not first.is_unique or is_date(str(first.iloc[0])):
        return frame
    notes.append("first column taken as row names")
    return frame.set_index(frame.columns[0]).rename_axis(None)
