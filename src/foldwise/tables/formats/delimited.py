"""Text files cut into cells."""

import codecs
from functools import partial
from itertools import islice

import pyarrow.compute as pc

from foldwise.errors import InputError
from foldwise.tables.cells import Cells, Text
from foldwise.tables.formats.dialect import dialect_of
from foldwise.tables.formats.encoding import as_utf8, not_all
from foldwise.tables.formats.parser import check_quotes, lines_of, parse
from foldwise.tables.formats.source import Content
from foldwise.tables.options import SEPARATORS, Options
from foldwise.tables.rows.ending import first_table
from foldwise.tables.rows.layout import HEAD_ROWS, find_layout
from foldwise.text import quote


def read_text(content: Content, options: Options, notes: list[str]) -> Cells:
    content = as_utf8(content, options.encoding, notes)
    try:
        return _cells(content, options, notes)
    except UnicodeError as error:
        raise not_all("UTF-8") from error


def _cells(content: Content, options: Options, notes: list[str]) -> Cells:
    start = len(codecs.BOM_UTF8) if content[:3] == codecs.BOM_UTF8 else 0
    skipped = options.lines_above
    lines = list(islice(lines_of(content, start), skipped + HEAD_ROWS))
    dialect = dialect_of(lines[skipped:], options.separator)
    notes.insert(-1, f"{SEPARATORS.get(dialect.separator, quote(dialect.separator))}-separated")
    reader = dialect.rows(lines[skipped:])
    head = [(row, skipped + reader.line_num) for row in reader]
    above = [skipped, *(end for _, end in head)]  # how many lines stand above each row
    layout = find_layout([row for row, _ in head], options.header, notes, [count + 1 for count in above])
    start += len("".join(lines[: above[layout.start]]).encode())
    columns, uneven = parse(content, start, len(layout.names), dialect)
    if content.find(dialect.quote.encode(), start) >= 0:
        for column in columns:
            check_quotes(content, column, dialect)
    line_of = partial(_line_of, columns, above[layout.start] + 1)
    columns = first_table(columns, layout, line_of, uneven.long, notes)
    uneven.check(len(columns[0]), dialect.separator == " ", line_of, notes)
    if len(columns) == 1:
        _check_one_column(layout.names[0], columns[0])
    return Cells(layout.names, columns, decimal="." if dialect.separator in ", " else None)


def _line_of(columns: list[Text], first: int, row: int) -> int:
    """The line of a row, where the first is on line `first`. A quoted cell may hold line ends."""
    return first + row + sum(pc.sum(pc.count_substring(c[:row], "\n")).as_py() or 0 for c in columns)


def _check_one_column(name: str, column: Text) -> None:
    lines = [line for line in (name, *column[:HEAD_ROWS].to_pylist()) if line]
    for sign in ",;\t|~^:¦§\x1f\x01":
        counts = {line.count(sign) for line in lines}
        if name and len(lines) > 1 and len(counts) == 1 and 0 not in counts:
            raise InputError(
                f"It reads as one column, but each line holds {quote(sign)}. Name the separator with "
                "--separator, or remove the quotes around whole lines."
            )
