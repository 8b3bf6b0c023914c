"""Text files: chardet names the encoding, CleverCSV the dialect, and Arrow or `csv` cuts the cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from foldwise.errors import InputError
from foldwise.tables.cells import Cells, Text, by_column
from foldwise.tables.layout import HEAD_ROWS, find_layout
from foldwise.tables.options import SEPARATORS, Options
from foldwise.tables.source import Content
from foldwise.text import counted, quote

_BLOCK = 2**16
_SAMPLE = 6_000  # characters for CleverCSV, which is slow
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# A few accents cannot tell one single-byte code page from another, so only the commonest is on offer.
_ENCODINGS = [*_UNICODE, "cp1252", "cp932", "gb18030", "cp949"]
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_ONE_COLUMN = re.compile(r"[^,\n]+(\n-?\d+(,\d+)?)+")
_NOT_A_TABLE = re.compile(r'\s*(\[?\s*\{\s*"|<(\?xml|!doctype|html|table))', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    separator: str  # " " stands for any run of spaces
    quote: str = '"'
    escape: str | None = None
    padded: bool = False  # spaces stand between separators and quotes

    def rows(self, lines: Any) -> Any:
        csv.field_size_limit(2**31 - 1)
        return csv.reader(
            map(str.strip, lines) if self.separator == " " else lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )


def read_text(content: Content, options: Options, notes: list[str]) -> Cells:
    encoding = codecs.lookup(options.encoding or _encoding(content)).name
    try:
        if encoding not in ("utf-8", "utf-8-sig"):
            content = str(content, encoding).encode()
        start = len(codecs.BOM_UTF8) if content[:3] == codecs.BOM_UTF8 else 0
        lines = list(islice(_lines(content, start), HEAD_ROWS))
        dialect = _dialect(lines, options.separator)
        notes.append(f"{SEPARATORS.get(dialect.separator, quote(dialect.separator))}-separated")
        notes.append(encoding.upper().removesuffix("-SIG").replace("CP125", "Windows-125"))
        if not options.encoding and encoding not in _UNICODE:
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
    _check_quotes(content, columns, dialect)
    if len(columns) == 1:
        _check_one_column(layout.names[0], columns[0])
    return Cells(layout.names, columns, decimal="." if dialect.separator in ", " else None)


def _encoding(content: Content) -> str:
    import chardet

    # ASCII says nothing of the encoding, so the sample is of lines that hold more. In UTF-16 that is NUL.
    blocks = range(0, len(content), _BLOCK)
    start = next((at for at in blocks if not content[at : at + _BLOCK].isascii()), 0)
    # It ends between two characters: at a multiple of four bytes, after a digit, a separator or a NUL.
    ends = range(start + _BLOCK, len(content), 4)
    lines = content[start : next((at for at in ends if content[at - 1] < ord("@")), len(content))]
    sample = b"".join(line for line in lines.splitlines(True) if b"\0" in line or not line.isascii())
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
    if encoding is None:
        raise InputError(
            "It is not Parquet, Feather, a workbook or text in a usual encoding. "
            "Name its encoding with --encoding, or save it as UTF-8."
        )
    return encoding


def _lines(content: Content, start: int) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(pa.py_buffer(content)[start:]), "utf-8", newline="")


def _dialect(lines: list[str], separator: str | None) -> Dialect:
    import clevercsv

    filled = [line.strip("\r\n").replace("\0", "") for line in lines if line.strip()]
    if _NOT_A_TABLE.match("".join(filled[:3])):
        raise InputError("It holds JSON or markup, not a table. Save the table as CSV or Parquet.")
    if filled and (hint := _EXCEL_HINT.fullmatch(filled[0])):
        separator = separator or hint[1]
    rows = max(3, _SAMPLE // max(map(len, filled), default=1))
    sample = "\n".join(filled if len(filled) <= rows else [filled[0], *filled[-rows:]])
    found = clevercsv.Detector().detect(sample, delimiters=[separator] if separator else list(SEPARATORS))
    separator = separator or _separator(filled, found.delimiter if found else None)
    mark = "'" if found and found.quotechar == "'" else '"'
    escape = "\\" if found and found.escapechar == "\\" else None
    return Dialect(separator, mark, escape, padded=any(f"{separator} {mark}" in line for line in filled))


def _separator(lines: list[str], found: str | None) -> str:
    """A table of one column has none, though its numbers may have commas and its words spaces."""
    if found == "," and _ONE_COLUMN.fullmatch("\n".join(lines)):
        return ";"
    if found == " " and not all(
        re.search(r"(^|\s)[-+]?\.?\d|\"", line) for line in lines[len(lines) // 2 :][:3]
    ):
        return ","
    return found or ","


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
    return by_column(_checked(dialect.rows(_lines(content, start)), above, width, notes), width)


def _checked(reader: Any, above: int, width: int, notes: list[str]) -> Iterator[list[str]]:
    short = []
    for row in filter(None, reader):
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"Line {above + reader.line_num:,} has {len(row)} cells, but the table has "
                f"{counted(width, 'column')}. Put quotes around a value that holds the separator, "
                "or name the right one with --separator."
            )
        if 1 < len(row) < width:
            short.append(above + reader.line_num)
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


def _check_quotes(content: Content, columns: list[Text], dialect: Dialect) -> None:
    """A quote that is never closed takes the rest of the file, to its last character, into one cell."""
    tail = content[-_BLOCK:].decode(errors="ignore")
    for column in columns:
        cell = column[-1].as_py() if len(column) else ""
        if (
            re.search(r"[\r\n].", cell)
            and cell.rstrip()[-20:] == tail.rstrip()[-min(20, len(cell.rstrip())) :]
        ):
            opening = dialect.quote + cell.splitlines()[0][:40]
            raise InputError(f"A quote is never closed, at {quote(opening)}. Close it or remove it.")
