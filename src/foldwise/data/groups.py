"""Reading which rows belong together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from foldwise.data.columns import column, column_names
from foldwise.data.roles import Groups, refuse_missing
from foldwise.data.rows import Array, take

_HEAD_ROWS, _SEARCHED_COLUMNS = 200, 100


def read_groups(columns: Sequence[pd.Series]) -> Groups:
    """Rows that share a value in any of the columns stay together."""
    codes, labels = zip(*map(_factorize, columns), strict=True)
    names = tuple(str(column.name) for column in columns if column.name is not None)
    if len(columns) == 1:
        return Groups(codes[0], names, labels=labels[0])
    joined = link(codes)
    # A linked group goes by one of its values in the first column.
    members = np.empty(joined.max(initial=-1) + 1, np.intp)
    members[joined] = codes[0]
    return Groups(joined, names, labels=labels[0][members])


def named_groups(codes: Array, table: Any) -> Groups:
    """A fold file numbers its groups. They go by the column of codes that tells the same rows apart."""
    head, wanted = take(table, np.arange(min(len(codes), _HEAD_ROWS))), pd.factorize(codes)[0]

    def matches(values: pd.Series) -> bool:
        coded = values.dtype.kind in "iuO"
        return coded and np.array_equal(pd.factorize(values.astype(str))[0], wanted[: len(values)])

    for name in column_names(table)[:_SEARCHED_COLUMNS]:
        if all(matches(column(rows, name, "group")) for rows in (head, table)):
            return Groups(codes, (str(name),))
    return Groups(codes)


def link(codes: Sequence[Array]) -> Array:
    """One code for each set of rows that any chain of shared codes connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    starts = np.cumsum([0, *(each.max(initial=-1) + 1 for each in codes)])
    first = np.tile(codes[0], len(codes) - 1)
    others = np.concatenate([each + start for each, start in zip(codes[1:], starts[1:], strict=False)])
    edges = coo_array((np.ones(len(first), bool), (first, others)), shape=(starts[-1], starts[-1]))
    return np.asarray(connected_components(edges, directed=False)[1][codes[0]], np.intp)


def _factorize(column: pd.Series) -> tuple[Array, Array]:
    # Sorted codes give the same folds in any row order, and scikit-learn's splitters the folds of the labels.
    try:
        codes, values = pd.factorize(column, sort=True)
    except (TypeError, NotImplementedError):  # lists, or values that cannot be compared
        codes, values = pd.factorize(column.astype(object).map(str, na_action="ignore"), sort=True)
    labels = np.asarray(values)
    if labels.dtype != object:
        refuse_missing(codes < 0, column.name, "group")
        return codes, labels
    spellings = np.array([str(label).strip() for label in labels], object)
    refuse_missing(np.append(spellings == "", True)[codes], column.name, "group")
    # 7, "7" and "7 " are one customer: pandas reads a long column in pieces, and guesses a type for each.
    merged = pd.factorize(spellings)[0]
    return merged[codes], labels[np.unique(merged, return_index=True)[1]]
