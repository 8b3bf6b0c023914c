"""From the lines of a text file to columns."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from foldwise.errors import InputError
from foldwise.tables.cells import Text, by_column
from foldwise.tables.formats.dialect import Dialect
from foldwise.tables.formats.source import Content
from foldwise.tables.rows.body import Row
from foldwise.text import counted, quote


@dataclass
class Uneven:
    """The rows that do not have `width` cells."""

    width: int
    short: list[int] = field(default_factory=list)
    long: dict[int, Row] = field(default_factory=dict)
    last_full: int = -1

    def watch(self, rows: Iterable[Row]) -> Iterator[Row]:
        for at, row in enumerate(rows):
            if any(map(str.strip, row[self.width :])):
                self.long[at] = row
            elif len(row) >= self.width:
                self.last_full = at
            elif len(row) > 1:
                self.short.append(at)
            yield row

    def check(self, rows: int, spaced: bool, line_of: Callable[[int], int], notes: list[str]) -> None:
        """Refuse or remark those among the first `rows`."""
        if (at := min(self.long, default=rows)) < rows:
            raise InputError(
                f"Line {line_of(at):,} has {len(self.long[at])} cells, but the table has "
                f"{counted(self.width, 'column')}. Put quotes around a value that holds the separator, "
                "or name the right one with --separator."
            )
        if not (short := [at for at in self.short if at < rows]):
            return
        line = line_of(short[0])
        if spaced and short[0] < self.last_full:
            raise InputError(
                f"Line {line:,} has too few cells, and spaces do not show which are missing. "
                "Write NA in each gap, or save the table with commas."
            )
        notes.append(f"{counted(len(short), 'short row')} filled with missing values, from line {line:,}")


def lines_of(content: Content, start: int) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(pa.py_buffer(content)[start:]), "utf-8", newline="")


def parse(content: Content, start: int, width: int, dialect: Dialect) -> tuple[list[Text], Uneven]:
    """The columns, with a row for each empty line too.

    Arrow is several times faster than `csv`, but takes only even rows with no spaces before quotes.
    """
    uneven = Uneven(width)
    if dialect.separator != " " and dialect.separator.isascii() and not dialect.padded:
        names = list(map(str, range(width)))
        with suppress(pa.ArrowInvalid):
            table = arrow_csv.read_csv(
                pa.BufferReader(pa.py_buffer(content)[start:]),
                arrow_csv.ReadOptions(column_names=names, block_size=2**22),
                arrow_csv.ParseOptions(
                    delimiter=dialect.separator,
                    quote_char=dialect.quote,
                    escape_char=dialect.escape or False,
                    newlines_in_values=content.find(dialect.quote.encode(), start) >= 0,
                    ignore_empty_lines=False,
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            return list(table.columns), uneven
    return by_column(uneven.watch(dialect.rows(lines_of(content, start))), width), uneven


def check_quotes(content: Content, column: Text, dialect: Dialect) -> None:
    """A quote that is not closed takes whole rows into one cell, up to the next quote or the file's end."""
    at, closing = 0, re.compile(f" *{dialect.quote}".encode())
    for cell in _with_line_ends(column):
        end = dialect.ending(cell)
        while (at := content.find(end, at)) >= 0 and not closing.match(content, at + len(end)):
            at += 1
        if at < 0:
            opening = dialect.quote + cell.splitlines()[0][:40]
            raise InputError(f"A quote is never closed, at {quote(opening)}. Close it or remove it.")


def _with_line_ends(column: Text) -> Iterator[str]:
    for chunk in column.chunks:
        data = bytes(chunk.buffers()[2] or b"")  # searched many times faster than the cells
        if b"\n" in data or b"\r" in data:
            yield from chunk.filter(pc.match_substring_regex(chunk, r"[\r\n]")).to_pylist()
