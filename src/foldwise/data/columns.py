"""Finding the columns that a user names, in any kind of table."""

from collections.abc import Hashable
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from foldwise.data.rows import Array
from foldwise.errors import InputError
from foldwise.text import quote, suggestion

# What pandas.api.types.infer_dtype calls a column of objects that are all numbers.
NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}


def column_names(table: Any) -> list[Any]:
    """The names of a table's columns; none for an array, a sparse matrix or a list of texts."""
    if isinstance(table, pd.DataFrame):
        return list(table.columns)
    frame = nw.from_native(table, eager_only=True, pass_through=True)
    return [] if frame is table else list(frame.columns)


def find_column(table: Any, name: Any, role: str) -> Any:
    """The table's own spelling of a name, whatever its letter case or the spaces around it."""
    names = column_names(table)
    if not isinstance(name, Hashable):
        raise InputError(f"{role} is given a {type(name).__name__}. Give the name of a column.")
    if name in names:
        return name
    if not names:
        raise InputError(
            f"{role} names the column {quote(name)}, but a {type(table).__name__} has no named columns. "
            "Pass a data frame, or the values themselves as an array."
        )
    alike = [known for known in names if str(known).strip().casefold() == str(name).strip().casefold()]
    if len(alike) != 1:
        raise InputError(f"There is no column {quote(name)} for {role}. {suggestion(name, names)}")
    return alike[0]


def column(table: Any, name: Any, role: str) -> pd.Series:
    """A named column as a pandas Series indexed by row position."""
    name = find_column(table, name, role)
    if isinstance(table, pd.DataFrame):
        return as_series(table[name])
    return as_series(nw.from_native(table, eager_only=True)[name].to_native())


def as_series(values: Any) -> pd.Series:
    """Any library's column, an array or a list, indexed by row position."""
    if isinstance(values, pd.Series):
        return values.reset_index(drop=True)
    series = nw.from_native(values, series_only=True, pass_through=True)
    if series is values:
        kept = isinstance(values, list | pd.Index | pd.api.extensions.ExtensionArray | np.ma.MaskedArray)
        return pd.Series(values if kept else np.asarray(values))
    if "Int128" in str(series.dtype):  # signed or not, nested or not: Arrow has no such type
        return pd.Series(series.to_list(), dtype=object, name=series.name or None).infer_objects()
    # As floats, which pandas would make of them, long ids that differ would be equal.
    exact = series.dtype.is_integer() and series.null_count()
    converted = series.to_arrow().to_pandas(types_mapper=pd.ArrowDtype) if exact else series.to_pandas()
    return converted.rename(series.name or None)


def as_floats(values: pd.Series) -> Array:
    """NaN for each cell that is no number, which a date is not."""
    numbers = pd.to_numeric(values.astype(object) if values.dtype.kind in "Mm" else values, errors="coerce")
    return np.asarray(numbers.to_numpy(np.float64, na_value=np.nan))


def filled(values: pd.Series, lacking: Array) -> pd.Series:
    """With the value of the first other row in each row that is marked, so that all keep their positions."""
    stand_in = np.where(lacking, lacking.argmin(), np.arange(len(values)))
    return values.take(stand_in).reset_index(drop=True)


def without(table: Any, names: list[Any]) -> Any:
    if not names:
        return table
    if isinstance(table, pd.DataFrame):
        return table.drop(columns=names)
    return nw.from_native(table, eager_only=True).drop(names).to_native()
