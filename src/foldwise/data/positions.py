"""Choosing among positions, and numbering what stands at them."""

import numpy as np

from foldwise.data.rows import Array


def other_rows(total: int, *taken: Array) -> Array:
    free = np.ones(total, bool)
    for rows in taken:
        free[rows] = False
    return np.flatnonzero(free)


def spaced(count: int, most: int) -> Array:
    """At most this many evenly spaced positions, the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def sampled(count: int, most: int) -> Array:
    """The same positions each time, but at random, so that they cannot fall in step with the table."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False, shuffle=False))


def renumbered(codes: Array) -> tuple[Array, Array]:
    """The codes that occur, and each entry's position among them, without a sort."""
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), codes if occurs.all() else (np.cumsum(occurs) - 1)[codes]


def firsts(codes: Array, count: int | None = None) -> Array:
    """For each code from 0, or each of `count`, the first position that holds it; -1 where none does."""
    count = codes.max(initial=-1) + 1 if count is None else count
    positions = np.full(count + 1, -1)  # with a spare place for the code -1
    positions[codes[::-1]] = np.arange(len(codes))[::-1]  # of equal codes, the last one written stays
    return positions[:-1]


def grid_cells(values: Array, size: float) -> Array:
    """Each value's cell on a grid through 0. One on a line, as 0.3 is for a size of 0.1, starts a cell."""
    return np.asarray(np.floor(np.round(values / size, 9)))
