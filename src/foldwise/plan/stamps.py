"""A table's fingerprint: a stamp for each column, the same whichever library read the table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.data import Array
from foldwise.data.columns import as_series, column, column_names

_MOST_COLUMNS = 500  # a spreadsheet's cell holds 32,767 characters
_STAMP = re.compile(r"\b([0-9a-f]{6})([ntx])([0-9a-f]{10})\b")
_NO_VALUE = ["", "na", "nan", "nat", "none", "null", "n"]  # as `_letters` leaves them


class Stamp(NamedTuple):
    name: str
    kind: str  # n for numbers, t for times, x for text
    digest: str


def read_stamps(text: str) -> list[Stamp]:
    return [Stamp(*parts) for parts in _STAMP.findall(text)]


def stamps(table: Any, order: Array | None = None) -> dict[Any, Stamp]:
    """By column name, for the rows in this order. A constant column, which says nothing, has none."""
    found = {}
    for name, values in islice(_columns(table), _MOST_COLUMNS):
        kind, cells = _canonical(values if order is None else values.take(order))
        if (cells != cells[0]).any():
            found[name] = Stamp(name_digest(name), kind, sha256(cells.astype("<i8").data).hexdigest()[:10])
    return found


def changed(saved: list[Stamp], found: dict[Any, Stamp]) -> list[Any] | None:
    """The columns that prove this another table, or none if it shares no column. None for the same table.

    Columns may have been added, dropped or renamed, and one reader may see dates where another sees text.
    """
    digests = {stamp.digest for stamp in found.values()}
    lost = {stamp[:2] for stamp in saved if stamp.digest not in digests}
    differing = [name for name, stamp in found.items() if stamp[:2] in lost]
    return differing if differing or (saved and not digests & {stamp.digest for stamp in saved}) else None


def reordered(table: Any, other: Any) -> bool:
    """Whether the columns that two equally long tables share hold the same rows in another order."""
    names, moved = set(column_names(table)) & set(column_names(other)), False
    for name in names:
        ours, theirs = (_canonical(column(each, name, "the plan"))[1] for each in (table, other))
        if (ours != theirs).any():
            moved = moved or np.array_equal(np.sort(ours), np.sort(theirs))
        elif (ours != ours[0]).any():
            return False
    return moved


def name_digest(name: Any) -> str:
    return sha256(str(name).strip().casefold().encode(errors="replace")).hexdigest()[:6]


def _columns(table: Any) -> Iterator[tuple[Any, pd.Series]]:
    if names := column_names(table):
        return ((name, column(table, name, "the fingerprint")) for name in names)
    if sparse.issparse(table):
        return iter([(0, pd.Series(table @ np.sqrt(np.arange(2, table.shape[1] + 2))))])
    if isinstance(table, np.ndarray):
        return enumerate(map(pd.Series, np.asarray(table).reshape(len(table), -1).T))
    return iter([(0, as_series(table))])


def _canonical(values: pd.Series) -> tuple[str, Array]:
    """A column's kind, and an integer for each cell."""
    if values.dtype.kind in "biuf":
        return "n", _numbers(values.to_numpy(float, na_value=np.nan))
    if values.dtype.kind in "Mm" or pd.api.types.infer_dtype(values) in ("date", "datetime", "time"):
        with suppress(TypeError):  # times that cannot be compared count as text
            return "t", pd.factorize(values, sort=True)[0]
    codes, distinct = pd.factorize(values.astype(object).map(str, na_action="ignore"))
    text = pd.Series([*distinct, ""], dtype=object)  # the last stands for the missing, whose code is -1
    letters = _letters(text)
    numbers = pd.to_numeric(text.str.strip(), errors="coerce")
    if (numbers.notna() | (letters == "")).all():
        return "n", _numbers(numbers.to_numpy(float)[codes])
    return "x", np.array([crc32(word.encode(errors="replace")) for word in letters])[codes]


def _letters(text: pd.Series) -> pd.Series:
    """Without what readers treat differently: spaces, quotes, letter case and words for no value."""
    letters = text.str.normalize("NFC").str.casefold().str.replace(r"\W+", "", regex=True)
    return letters.mask(letters.isin(_NO_VALUE), "")


def _numbers(values: Array) -> Array:
    """Whole numbers exactly, and others to 5 digits, since parsers differ in the last ones."""
    values = np.where(np.isfinite(values), values + 0.0, np.inf)
    if ((values == np.rint(values)) & ((np.abs(values) < 1e15) | np.isinf(values))).all():
        return values.view(np.int64)
    with np.errstate(over="ignore"):
        return (values.astype(np.float32).view(np.int32).astype(np.int64) + 64) >> 7
