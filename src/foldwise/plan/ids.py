"""The ids that key a fold file: written so that a spreadsheet leaves them alone, and matched on return."""

import calendar
from typing import Any

import numpy as np
import pandas as pd

from foldwise.data import Array
from foldwise.data.columns import column
from foldwise.data.roles import refuse_missing
from foldwise.errors import InputError
from foldwise.text import counted, listed, plain, quote

USE_ITS_TABLE = "Use the table that it was made for, or make the file again."
# A spreadsheet keeps short whole numbers, and words that are no date or truth value. R takes NA for missing.
_MONTHS = "|".join(calendar.month_abbr[1:])
_KEPT_AS_IT_IS = rf"(?is)0|[1-9]\d{{0,10}}|(?!(?:{_MONTHS})[a-z]*\W*\d|(?:true|false|nan?|null)$)[^\W\d].*"


def table_ids(table: Any, name: Any) -> pd.Series:
    """The id column as text."""
    values = column(table, name, "id")
    refuse_missing(values.isna().to_numpy(), name, "id")
    if values.dtype.kind == "f" and (values % 1 == 0).all():
        values = values.map("{:.0f}".format)
    elif pd.api.types.infer_dtype(values) == "bytes":  # such as UUIDs from a database
        values = values.map(lambda cell: plain(cell.decode(errors="backslashreplace")))
    ids = values.astype(str).astype(object).str.strip()
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(
            f"The id column {quote(name)} has {quote(repeated.iloc[0])} in several rows. "
            "Name a column with a different value in each row, or leave id out to key the rows by position."
        )
    return ids


def guarded(text: pd.Series) -> pd.Series:
    """With an apostrophe before all that a spreadsheet would run, or rewrite as a number or a date."""
    return text.where(text.str.fullmatch(_KEPT_AS_IT_IS), "'" + text)


def find_rows(written: pd.Series, table: Any, name: Any) -> Array:
    """The table's row for each id in the file."""
    saved, ids = written.str.removeprefix("'"), table_ids(table, name)
    rows = pd.Index(ids).get_indexer(saved)
    # One reader keeps "007" as text or "2024-01-31" as a date, and another does not.
    for read in (pd.to_numeric, _moments) if (rows < 0).any() else ():
        ours, theirs = read(ids, errors="coerce"), read(saved, errors="coerce")
        if ours.notna().all() and ours.is_unique and theirs.notna().all():
            rows = pd.Index(ours).get_indexer(theirs)
            break
    listings = np.bincount(rows[rows >= 0], minlength=len(ids))
    for strays, fault in (
        (saved[rows < 0], "the table lacks"),
        (ids[listings == 0], "the file lacks"),
        (ids[listings > 1], "the file repeats"),
    ):
        if len(strays):
            raise InputError(
                f"It was made for another table: {fault} {counted(len(strays), 'id')} in {quote(name)}: "
                f"{listed(map(quote, strays), most=3)}. {USE_ITS_TABLE}"
            )
    return np.asarray(rows)


def _moments(text: pd.Series, errors: str) -> pd.Series:
    return pd.to_datetime(text, errors=errors, format="ISO8601", utc=True)
