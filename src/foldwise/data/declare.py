"""From what the user passes to a study, to checked `Data`."""

from collections import Counter
from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.data.columns import as_series, column, column_names, find_column, without
from foldwise.data.data import Data
from foldwise.data.groups import read_groups
from foldwise.data.rows import Array, count_rows
from foldwise.data.target import read_target
from foldwise.data.time import read_time
from foldwise.errors import InputError
from foldwise.text import counted, listed, plain, quote


def declare(
    table: Any,
    target: Any,
    *,
    group: Any = None,
    time: Any = None,
    horizon: Any = None,
    weight: Any = None,
    drop: Any = None,
    task: str | None = None,
    seed: int = 0,
) -> Data:
    """A target of None gives data that can be split but not scored."""
    table = _checked(table)
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        raise InputError(f"The seed is {plain(repr(seed))}. Use a whole number from 0 to {2**32 - 1:,}.")
    if horizon is not None and time is None:
        raise InputError(f"horizon={quote(horizon)} needs an order in time. Name its column with time=.")
    roles = {"target": _as_name(table, target), "group": group, "time": time, "weight": weight}
    named = {role: _names(table, given, role) for role, given in roles.items()}
    columns = {role: _columns(table, given, named[role], role) for role, given in roles.items()}
    unlabelled = _unlabelled(columns["target"])
    if unlabelled.any():
        columns = {role: [_filled(one, unlabelled) for one in each] for role, each in columns.items()}
    y, truth, undecided = read_target(columns["target"], task) if columns["target"] else (None, None, False)
    dates = [n for n, one in zip(named["time"], columns["time"], strict=False) if one.dtype.kind not in "iuf"]
    dropped = [find_column(table, name, "drop") for name in _each(drop)]
    return Data(
        X=_features(table, [*named["target"], *named["group"], *named["weight"], *dates, *dropped]),
        y=y,
        truth=truth,
        weight=_weights(columns["weight"]) if columns["weight"] else None,
        group=read_groups(columns["group"]) if columns["group"] else None,
        time=read_time(columns["time"], horizon) if columns["time"] else None,
        seed=int(seed),
        table=table,
        unlabelled=np.flatnonzero(unlabelled),
        undecided=undecided,
    )


def read_column(table: Any, given: Any, role: str) -> pd.Series:
    """One more column of a table that is already declared, named or given as values."""
    first, *others = _columns(table, given, _names(table, given, role), role)
    if others:
        raise InputError(f"{role} is given {1 + len(others)} columns. Pass one.")
    return first


def _checked(table: Any) -> Any:
    if isinstance(table, str | PathLike):
        raise InputError(
            f"The data is the path {quote(table)}, not a table. Read it with fw.read_table first."
        )
    lazy = (
        isinstance(nw.from_native(table, pass_through=True), nw.LazyFrame)
        if hasattr(table, "collect")
        else False
    )
    sized = len(table.shape) > 0 if hasattr(table, "shape") else hasattr(table, "__len__")
    if lazy or not sized or isinstance(table, Mapping | set):
        raise InputError(
            f"The data is a {type(table).__name__}. Pass a pandas, Polars or Arrow table that is in memory, "
            "a NumPy array, a sparse matrix or a list of texts."
        )
    if count_rows(table) < 2:
        raise InputError(f"The data has {counted(count_rows(table), 'row')}. A split needs at least 2.")
    if repeated := [name for name, count in Counter(column_names(table)).items() if count > 1]:
        raise InputError(
            f"Several columns are called {listed(map(quote, repeated))}. Give each its own name."
        )
    return table.tocsr() if sparse.issparse(table) else table


def _each(given: Any) -> list[Any]:
    return [] if given is None else [given] if np.isscalar(given) else list(given)


def _as_name(table: Any, target: Any) -> Any:
    """`table["y"]` as the target means that column, which as a feature would give the answer away."""
    name = getattr(target, "name", None)
    if name is None or name not in column_names(table):
        return target
    _require_aligned(table, target, "target")
    return name if as_series(target).equals(column(table, name, "target")) else target


def _names(table: Any, given: Any, role: str) -> list[Any]:
    """The columns that an argument names; none where it holds the values themselves."""
    if isinstance(given, list | tuple | pd.Index):
        known = column_names(table)
        if not all(map(np.isscalar, given[: len(known) + 1])) or len(given) > len(known):
            return []
        values = len(given) == count_rows(table) or not any(isinstance(name, str) for name in given)
        if values and not set(given) <= set(known):
            return []
    elif not np.isscalar(given):
        return []
    return list(dict.fromkeys(find_column(table, name, role) for name in _each(given)))


def _columns(table: Any, given: Any, names: list[Any], role: str) -> list[pd.Series]:
    if names or given is None:
        return [column(table, name, role) for name in names]
    rows = count_rows(table)
    if isinstance(given, list | tuple) and len(given) < rows and not any(map(np.isscalar, given)):
        return [one for each in given for one in _columns(table, each, _names(table, each, role), role)]
    if not hasattr(given, "__len__") and not hasattr(given, "shape"):
        raise InputError(f"The {role} is a {type(given).__name__}. Pass a column's name, or an array.")
    if count_rows(given) != rows:
        raise InputError(
            f"The {role} has {counted(count_rows(given), 'value')} and the data has {counted(rows, 'row')}. "
            "Pass one value for each row."
        )
    _require_aligned(table, given, role)
    if its_own := column_names(given):
        return [column(given, name, role) for name in its_own]
    if sparse.issparse(given):
        given = given.toarray()
    if np.ndim(given[:1]) == 2:
        return [pd.Series(values) for values in np.asarray(given).T]
    return [as_series(given)]


def _require_aligned(table: Any, given: Any, role: str) -> None:
    indexed = isinstance(table, pd.DataFrame | pd.Series) and isinstance(given, pd.DataFrame | pd.Series)
    if indexed and len(table) == len(given) and not table.index.equals(given.index):
        pairs = enumerate(zip(table.index, given.index, strict=True))
        at, (ours, theirs) = next((at, pair) for at, pair in pairs if pair[0] != pair[1])
        raise InputError(
            f"The index of the {role} does not match the table's: at position {at} it has {quote(theirs)} "
            f"where the table has {quote(ours)}. Align it with .loc[table.index], or pass .to_numpy() "
            "if the rows are already in the same order."
        )


def _unlabelled(targets: list[pd.Series]) -> Array:
    missing = np.any([target.isna().to_numpy() for target in targets], axis=0)
    if targets and missing.all():
        raise InputError("The target is missing in every row. Choose a column that has values.")
    return np.atleast_1d(missing)


def _filled(values: pd.Series, unlabelled: Array) -> pd.Series:
    """Rows with no target keep their positions, with a labelled row's roles. No split ever holds them."""
    stand_in = np.where(unlabelled, unlabelled.argmin(), np.arange(len(values)))
    return values.take(stand_in).reset_index(drop=True)


def _features(table: Any, left_out: list[Any]) -> Any:
    names = list(dict.fromkeys(left_out))
    if names and len(names) == len(column_names(table)):
        raise InputError(
            f"No features are left once {listed(map(quote, names))} are taken out. Keep at least one column."
        )
    return without(table, names)


def _weights(columns: list[pd.Series]) -> Array:
    if len(columns) > 1:
        raise InputError(f"The weight has {len(columns)} columns. Pass one.")
    (given,) = columns
    called = "The weight" if given.name is None else f"The weight {quote(given.name)}"
    weight: Array = pd.to_numeric(given, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if len(bad := np.flatnonzero(~(np.isfinite(weight) & (weight >= 0)))):
        raise InputError(
            f"{called} is {quote(given.iloc[bad[0]])} at row position {bad[0]} "
            f"({counted(len(bad), 'such row')}). Weights are finite numbers, 0 or more."
        )
    if not weight.any():
        raise InputError(f"{called} is 0 in every row. Give some rows a weight, or leave it out.")
    return weight
