"""From what the user passes to a study, to checked `Data`."""

from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from os import PathLike
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.data.arguments import sources, target_sources
from foldwise.data.columns import as_floats, column_names, filled, find_column, without
from foldwise.data.data import Data
from foldwise.data.groups import read_groups
from foldwise.data.rows import Array, count_rows, has_rows
from foldwise.data.target import read_target, unlabelled_rows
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
    roles = {"target": target_sources(table, target)}
    if target is not None and not roles["target"]:
        raise InputError("The target is an empty list. Name at least one column.")
    for role, given in (("group", group), ("time", time), ("weight", weight)):
        roles[role] = sources(table, given, role)
    columns = {role: [source.values for source in each] for role, each in roles.items()}
    unlabelled = unlabelled_rows(columns["target"])
    if unlabelled.any():  # no split ever holds these rows, so any roles will do for them
        columns = {role: [filled(one, unlabelled) for one in each] for role, each in columns.items()}
    y, truth, undecided = read_target(columns["target"], task) if columns["target"] else (None, None, False)
    dates = [source for source in roles["time"] if not _is_numeric(source.values)]
    taken = [source.name for source in (*roles["target"], *roles["group"], *roles["weight"], *dates)]
    drop = [] if drop is None else drop if isinstance(drop, Iterable) and not np.isscalar(drop) else [drop]
    dropped = [find_column(table, name, "drop") for name in drop]
    return Data(
        X=_features(table, [name for name in (*taken, *dropped) if name is not None]),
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
    if len(found := sources(table, given, role)) != 1:
        raise InputError(f"{role} is given {len(found)} columns. Pass one.")
    return found[0].values


def _checked(table: Any) -> Any:
    if isinstance(table, str | PathLike):
        raise InputError(
            f"The data is the path {quote(table)}, not a table. Read it with fw.read_table first."
        )
    lazy = hasattr(table, "collect") and isinstance(nw.from_native(table, pass_through=True), nw.LazyFrame)
    if lazy or not has_rows(table):
        raise InputError(
            f"The data is a {type(table).__name__}. Pass a pandas, Polars or Arrow table that is in memory, "
            "a NumPy array, a sparse matrix or a list of texts."
        )
    if count_rows(table) < 2:
        raise InputError(f"The data has {counted(count_rows(table), 'row')}. A split needs at least 2.")
    if 0 in getattr(table, "shape", ()):
        raise InputError("The data has no columns. Pass at least one feature.")
    if repeated := [name for name, count in Counter(column_names(table)).items() if count > 1]:
        raise InputError(
            f"Several columns are called {listed(map(quote, repeated))}. Give each its own name."
        )
    return table.tocsr() if sparse.issparse(table) else table


def _is_numeric(values: pd.Series) -> bool:
    held = values.cat.categories if isinstance(values.dtype, pd.CategoricalDtype) else values
    return pd.api.types.infer_dtype(held) in ("integer", "floating", "mixed-integer-float", "decimal")


def _features(table: Any, left_out: list[Any]) -> Any:
    names = list(dict.fromkeys(left_out))
    if names and len(names) == len(column_names(table)):
        raise InputError(
            f"No features are left once {listed(map(quote, names))} are taken out. Keep at least one column."
        )
    features = without(table, names)
    if isinstance(features, pd.DataFrame) and features.shape[1] >= 100 and features.size <= 5_000_000:
        return features.copy()  # read from a file, each column lies apart, and rows are slow to take
    return features


def _weights(columns: list[pd.Series]) -> Array:
    if len(columns) > 1:
        raise InputError(f"The weight has {len(columns)} columns. Pass one.")
    (given,) = columns
    called = "The weight" if given.name is None else f"The weight {quote(given.name)}"
    weight = as_floats(given)
    if len(bad := np.flatnonzero(~(np.isfinite(weight) & (weight >= 0)))):
        raise InputError(
            f"{called} is {quote(given.iloc[bad[0]])} at row position {bad[0]} "
            f"({counted(len(bad), 'such row')}). Weights are finite numbers, 0 or more."
        )
    if not weight.any():
        raise InputError(f"{called} is 0 in every row. Give some rows a weight, or leave it out.")
    return weight
