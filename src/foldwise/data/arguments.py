"""What an argument such as `group=` stands for: columns of the table, levels of its index, or values."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.data.columns import as_series, column, column_names, find_column
from foldwise.data.rows import count_rows, has_rows
from foldwise.errors import InputError
from foldwise.text import counted, quote


class Source(NamedTuple):
    values: pd.Series  # indexed by row position
    name: Any = None  # of the table's column, where the values are one


def sources(table: Any, given: Any, role: str) -> list[Source]:
    """The columns of values that an argument names or holds."""
    if given is None:
        return []
    if np.isscalar(given):
        return [_named(table, given, role)]
    if not _lists_columns(table, given):
        return [Source(values) for values in _values(table, given, role)]
    found = (source for each in given for source in sources(table, each, role))
    # A column that is named twice counts once.
    return list({id(each) if each.name is None else (each.name,): each for each in found}.values())


def target_sources(table: Any, given: Any) -> list[Source]:
    """`table["y"]` as the target means that column, which as a feature would give the answer away."""
    found, names = sources(table, given, "target"), column_names(table)
    return [
        Source(values, values.name)
        if name is None and values.name in names and values.equals(column(table, values.name, "target"))
        else Source(values, name)
        for values, name in found
    ]


def _levels(table: Any) -> list[Any]:
    indexed = isinstance(table, pd.DataFrame | pd.Series)
    return [name for name in table.index.names if name is not None] if indexed else []


def _named(table: Any, name: Any, role: str) -> Source:
    if _levels(table).count(name) == 1 and name not in column_names(table):
        return Source(as_series(table.index.get_level_values(name)))
    name = find_column(table, name, role)
    return Source(column(table, name, role), name)


def _lists_columns(table: Any, given: Any) -> bool:
    """Whether a list holds names or whole columns, as against a value for each row."""
    if not isinstance(given, list | tuple | pd.Index):
        return False
    known, rows = [*column_names(table), *_levels(table)], count_rows(table)
    if len(given) == rows:
        return rows <= len(known) and all(np.isscalar(each) and each in known for each in given)
    if all(map(np.isscalar, given)):
        return len(given) <= len(known) and all(isinstance(each, str) or each in known for each in given)
    return all(np.isscalar(each) or (has_rows(each) and count_rows(each) == rows) for each in given)


def _values(table: Any, given: Any, role: str) -> list[pd.Series]:
    if not has_rows(given):
        raise InputError(f"The {role} is a {type(given).__name__}. Pass a column's name, or an array.")
    if count_rows(given) != (rows := count_rows(table)):
        raise InputError(
            f"The {role} has {counted(count_rows(given), 'value')} and the data has {counted(rows, 'row')}. "
            "Pass one value for each row."
        )
    require_aligned(table, given, role)
    if isinstance(given, pd.MultiIndex):
        return [as_series(given.get_level_values(level)) for level in range(given.nlevels)]
    if its_own := column_names(given):
        return [column(given, name, role) for name in its_own]
    if sparse.issparse(given):
        given = given.toarray()
    nested = isinstance(given, list | tuple) and has_rows(given[0])
    if not nested and len(getattr(given, "shape", ())) < 2:
        return [as_series(given)]
    if (grid := np.asarray(given, dtype=object if nested else None)).ndim != 2:
        raise InputError(
            f"The rows of the {role} are not single values, or lists of one length. "
            "Pass one value for each row or, for several labels, a column of 0 and 1 for each."
        )
    return [pd.Series(values).infer_objects() for values in grid.T]


def require_aligned(table: Any, given: Any, role: str) -> None:
    """Rows go by position, so a value for each row may not carry an index that says otherwise."""
    if not (isinstance(table, pd.DataFrame | pd.Series) and isinstance(given, pd.DataFrame | pd.Series)):
        return
    if table.index.equals(given.index):
        return
    # Indexes of different types may still hold the same labels.
    ours, theirs = pd.factorize(table.index.append(given.index).to_numpy(object))[0].reshape(2, -1)
    for at in np.flatnonzero(ours != theirs)[:1]:
        raise InputError(
            f"The index of the {role} does not match the table's: at position {at} it has "
            f"{quote(given.index[at])} where the table has {quote(table.index[at])}. Align it with "
            ".loc[table.index], or pass .to_numpy() if the rows are already in the same order."
        )
