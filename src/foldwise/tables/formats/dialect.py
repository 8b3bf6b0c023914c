"""How a text file separates and quotes its cells, as CleverCSV names it."""

import csv
import re
from dataclasses import dataclass
from typing import Any

from foldwise.errors import InputError
from foldwise.tables.options import SEPARATORS

_SAMPLE = 6_000  # characters for CleverCSV, which is slow
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_ONE_COLUMN = re.compile(r"[^,\n]+(\n-?\d+(,\d+)?)+")
_NOT_A_TABLE = re.compile(r'\s*(\[?\s*\{\s*"|<(\?xml|!doctype|html|table))', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    separator: str  # " " stands for any run of spaces and tabs
    quote: str = '"'
    escape: str | None = None
    padded: bool = False  # spaces stand between separators and quotes

    def rows(self, lines: Any) -> Any:
        csv.field_size_limit(2**31 - 1)
        return csv.reader(
            (line.replace("\t", " ").strip() + "\n" for line in lines) if self.separator == " " else lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )

    def ending(self, cell: str) -> bytes:
        """As much of a quoted cell's end as is sure to stand in the file."""
        cell = cell.rstrip(" ")
        if self.separator == " ":
            cell = cell.strip().rpartition("\n")[2]
        end = re.split(r"[\"'\\]", cell)[-1] if self.escape else cell.replace(self.quote, 2 * self.quote)
        return end.encode()


def dialect_of(lines: list[str], separator: str | None) -> Dialect:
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
    if found != " ":
        return found or ","
    later = lines[len(lines) // 2 :]
    # Spaces inside values can be as regular as any separator. One that a header shares is the true one.
    headers = [line for line in lines if not re.search(r"\d", line)]
    spaced = any(len(line.split()) == len(later[0].split()) > 1 for line in headers)
    for sign in "" if spaced else ",;\t|":
        counts = {line.count(sign) for line in later}
        if counts != {0} and any({line.count(sign)} == counts for line in headers):
            return sign
    return " " if all(re.search(r"(^|\s)[-+]?\.?\d|\"", line) for line in later[:3]) else ","
