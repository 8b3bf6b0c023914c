"""Columns that only spell a category in another way, and so are no sign that its rows are alike."""

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.table import names, statistics
from foldwise.audit.table.view import TableView
from foldwise.data import Array


def find(view: TableView, at: int, codes: Array) -> Array:
    """The features that encode `codes`, the levels of column `at`: one-hot, binary, renumbered, in words,
    or by each level's size or mean target.
    """
    known = np.flatnonzero(~np.isnan(view.values[:, at]))
    levels, first, own = np.unique(codes[view.sample[known]], return_index=True, return_inverse=True)
    columns = view.varying[(view.varying != at) & (view.levels[view.varying] <= len(levels) + 1)]
    values = view.values[np.ix_(known, columns)]
    fixed = (values == values[first[own]]).all(axis=0)
    columns, values = columns[fixed], values[first][:, fixed]  # now a row for each level
    if len(levels) < 3 or not len(columns):
        return np.empty(0, np.intp)
    steps = np.diff(np.sort(values, axis=0), axis=0)
    counts, text = 1 + np.count_nonzero(steps, axis=0), view.kinds[columns] == "text"
    one_hot = (counts == 2) & ((steps[0] > 0) | (steps[-1] > 0))
    number = view.kinds[columns] == "number"
    # Beside a column that is named as an identifier, a name in words is one more sign of an entity.
    in_words = text & (not names.names_identifier(view.names[at]))
    relabelled = (counts == len(levels)) & (in_words | (number & _are_numberings(values, steps)))
    summary = number & _are_summaries(view, codes, levels, values)
    return np.asarray(columns[one_hot | _are_bits(values, (counts == 2) & ~one_hot) | relabelled | summary])


def _are_numberings(values: Array, steps: Array) -> Array:
    """Which count the levels off in even steps, or keep their order."""
    even = steps.sum(axis=0) < 2 * len(values) * steps.min(axis=0)
    return np.asarray(even | (np.diff(values, axis=0) > 0).all(axis=0))


def _are_bits(values: Array, flags: Array) -> Array:
    """The flags, if they tell every level apart with hardly one to spare."""
    few = 0 < flags.sum() <= len(values).bit_length() + 1
    return flags & bool(few and len(statistics.distinct(values[:, flags])) == len(values))


def _are_summaries(view: TableView, codes: Array, levels: Array, values: Array) -> Array:
    """Which are the levels' sizes or mean targets, on any scale."""
    summaries: list[Array] = [np.bincount(codes)[levels]]
    if view.truth:
        own, y = codes[view.rows], view.truth.values.reshape(len(codes), -1)[view.rows, 0]
        summaries.append(np.bincount(own, y)[levels] / np.bincount(own)[levels])
    products = statistics.standardised(np.column_stack(summaries)).T @ statistics.standardised(values)
    return np.asarray(np.abs(products).max(axis=0) / len(levels) >= thresholds.ENCODED)
