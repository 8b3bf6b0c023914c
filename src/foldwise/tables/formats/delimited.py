"""Text files cut into cells, by Arrow or `csv`."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from foldwise.errors import InputError
from foldwise.tables.cells import Cells, Text, by_column
from foldwise.tables.formats.dialect import Dialect, dialect_of
from foldwise.tables.formats.encoding import UNICODE, encoding_of
from foldwise.tables.formats.source import Content
from foldwise.tables.options import SEPARATORS, Options
from foldwise.tables.rows.layout import HEAD_ROWS, find_layout
from foldwise.text import counted, quote


def read_text(content: Content, options: Options, notes: list[str]) -> Cells:
    encoding = codecs.lookup(options.encoding or encoding_of(content)).name
    try:
        if encoding not in ("utf-8", "utf-8-sig"):
            content = str(content, encoding).encode()
        start = len(codecs.BOM_UTF8) if content[:3] == codecs.BOM_UTF8 else 0
        lines = list(islice(_lines(content, start), HEAD_ROWS))
        dialect = dialect_of(lines, options.separator)
        notes.append(f"{SEPARATORS.get(dialect.separator, quote(dialect.separator))}-separated")
        notes.append(encoding.upper().removesuffix("-SIG").replace("CP125", "Windows-125"))
        if not options.encoding and encoding not in UNICODE:
            notes[-1] += " (if letters look wrong, use --encoding)"
        reader = dialect.rows(lines)
        head = [(row, reader.line_num) for row in reader]
        ends = [0, *(end for _, end in head)]
        layout = find_layout([row for row, _ in head], options.header, notes, [end + 1 for end in ends])
        above = ends[layout.start]
        start += len("".join(lines[:above]).encode())
        columns = _columns(content, start, above, len(layout.names), dialect, notes)
    except UnicodeError as error:
        raise InputError(
            f"It is not all {encoding.upper()} text. Name its encoding with --encoding, or save it as UTF-8."
        ) from error
    if content.find(dialect.quote.encode(), start) >= 0:
        for column in columns:
            _check_quotes(content, column, dialect)
    if len(columns) == 1:
        _check_one_column(layout.names[0], columns[0])
    return Cells(layout.names, columns, decimal="." if dialect.separator in ", " else None)


def _lines(content: Content, start: int) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(pa.py_buffer(content)[start:]), "utf-8", newline="")


def _columns(
    content: Content, start: int, above: int, width: int, dialect: Dialect, notes: list[str]
) -> list[Text]:
    """Arrow cuts even rows on all cores. Only `csv` takes short rows, and spaces before quotes."""
    if dialect.separator != " " and dialect.separator.isascii() and not dialect.padded:
        names = list(map(str, range(width)))
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(pa.py_buffer(content)[start:]),
                arrow_csv.ReadOptions(column_names=names, block_size=2**22),
                arrow_csv.ParseOptions(
                    delimiter=dialect.separator,
                    quote_char=dialect.quote,
                    escape_char=dialect.escape or False,
                    newlines_in_values=content.find(dialect.quote.encode(), start) >= 0,
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            pass
        else:
            return list(table.columns)
    return by_column(_checked(dialect.rows(_lines(content, start)), above, width, dialect, notes), width)


def _checked(reader: Any, above: int, width: int, dialect: Dialect, notes: list[str]) -> Iterator[list[str]]:
    short: list[int] = []
    for row in filter(None, reader):
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"Line {above + reader.line_num:,} has {len(row)} cells, but the table has "
                f"{counted(width, 'column')}. Put quotes around a value that holds the separator, "
                "or name the right one with --separator."
            )
        if 1 < len(row) < width:
            short.append(above + reader.line_num)
        elif short and len(row) == width and dialect.separator == " ":
            raise InputError(
                f"Line {short[0]:,} has too few cells, and spaces do not show which are missing. "
                "Write NA in each gap, or save the table with commas."
            )
        yield row
    if short:
        notes.append(f"{counted(len(short), 'short row')} filled with missing values, from line {short[0]:,}")


def _check_one_column(name: str, column: Text) -> None:
    lines = [line for line in (name, *column[:HEAD_ROWS].to_pylist()) if line]
    for sign in ",;\t|~^:¦§\x1f\x01":
        counts = {line.count(sign) for line in lines}
        if name and len(lines) > 1 and len(counts) == 1 and 0 not in counts:
            raise InputError(
                f"It reads as one column, but each line holds {quote(sign)}. Name the separator with "
                "--separator, or remove the quotes around whole lines."
            )


def _check_quotes(content: Content, column: Text, dialect: Dialect) -> None:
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
