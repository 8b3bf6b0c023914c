"""Columns of text, as every format hands them over."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.data import Array

Text: TypeAlias = Any  # an Arrow chunked array of strings, with "" for an empty cell

# Missing in any column, and missing only where the other cells are numbers or dates.
MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N")
NO_VALUE = re.compile(
    r"[-–—.?*_/:]*|n[./]?[ad]\.?|nan|nat|null|nil|none|missing|unknown|tb[adc]|k\.? ?a\.?|<na>|\\n"
    r"|#[a-z][^ ]*|not (available|applicable|known)",
    re.IGNORECASE,
)

_PROBE = 200


@dataclass(frozen=True)
class Cells:
    names: list[str]  # as written; "" where a column has none
    columns: list[Text]
    decimal: str | None  # the mark that goes with the format, for a table whose numbers prove neither


def by_column(rows: Iterable[Sequence[str]], width: int) -> list[Text]:
    """Rows as columns. Short rows are filled with empty cells, and cells past `width` are cut."""
    chunks: list[list[Any]] = [[] for _ in range(width)]
    rest = iter(rows)
    while batch := list(islice(rest, 10_000)):
        for chunk, cells in zip(chunks, zip_longest([""] * width, *batch, fillvalue=""), strict=False):
            chunk.append(pa.array(cells[1:], pa.large_string()))
    return [pa.chunked_array(chunk, pa.large_string()) for chunk in chunks]


def cleaned(text: Text) -> Text:
    """Without outer spaces and quotes, and with one form for each space and accent."""
    text = text.cast(pa.large_string())  # as pandas holds text
    if pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.ascii_trim(text, " \t\r\n\0")
    else:
        cells, rows = distinct(text)
        text = pa.chunked_array([_one_form(cells).take(rows)])
    return pc.utf8_trim(text, "'") if all_match(text, "^'[^']*'$") else text


def _one_form(cells: Any) -> Any:
    spaced = pc.replace_substring_regex(cells, "[\u00a0\u2009\u202f\u3000]", " ")
    return pc.utf8_trim(pc.utf8_normalize(spaced, "NFC"), " \t\r\n\0\ufeff\u200b")


def probe(text: Text) -> Text:
    """A few cells from all over a column."""
    step = max(1, len(text) // _PROBE)
    if step == 1:
        return text
    # `take` would first join the chunks, which copies the whole column.
    return pa.chunked_array([chunk.take(np.arange(0, len(chunk), step)) for chunk in text.chunks], text.type)


def all_match(text: Text, pattern: str) -> bool:
    return all(pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in (text[:5], text))


def any_match(text: Text, pattern: str) -> bool:
    return any(pc.any(pc.match_substring_regex(part, pattern)).as_py() for part in (text[:_PROBE], text))


def mask(flags: Any) -> Array:
    values: Array = flags.fill_null(False).to_numpy(zero_copy_only=False)
    return values


def rows_equal_to(columns: list[Text], cells: list[str]) -> Array:
    rows = np.flatnonzero(mask(pc.equal(pc.ascii_trim_whitespace(columns[0]), cells[0])))
    for column, cell in zip(columns[1:], cells[1:], strict=True):
        if len(rows):
            rows = rows[mask(pc.equal(pc.ascii_trim_whitespace(column.take(rows)), cell))]
    return rows


def empty_rows(columns: list[Text]) -> Array:
    return rows_equal_to(columns, [""] * len(columns))


def row_at(columns: list[Text], at: int) -> list[str]:
    return [column[at].as_py().strip() for column in columns]


def without_rows(columns: list[Text], rows: Array) -> list[Text]:
    if rows[0] == len(columns[0]) - len(rows):
        return [column.slice(0, rows[0]) for column in columns]
    keep = np.ones(len(columns[0]), bool)
    keep[rows] = False
    return [column.filter(keep) for column in columns]


def distinct(text: Text) -> tuple[Any, Array]:
    """The distinct cells, and the position of each row's cell among them."""
    encoded = text.combine_chunks().dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()
