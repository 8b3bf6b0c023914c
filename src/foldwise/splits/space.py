"""Square blocks of space, which then act as groups, and the buffer around validated rows."""

from typing import Any

import numpy as np

from foldwise.data import Array, Data, Groups
from foldwise.data.positions import grid_cells
from foldwise.data.roles import refuse_missing
from foldwise.errors import InputError
from foldwise.splits.splitters import spatial
from foldwise.text import quote


def read_points(data: Data, splitter: spatial) -> Array:
    return np.column_stack([_coordinate(data, splitter.x, "x"), _coordinate(data, splitter.y, "y")])


def blocks(data: Data, splitter: spatial) -> Groups:
    """Cells of a grid through the origin. Cells that share a group are one block."""
    from foldwise.data.groups import link

    cells = grid_cells(read_points(data, splitter), splitter.size)
    (xs, across), (ys, up) = (np.unique(axis, return_inverse=True) for axis in cells.T)
    found, codes = np.unique(across * len(ys) + up, return_inverse=True)
    names = tuple(name for name in (splitter.x, splitter.y) if isinstance(name, str))
    if data.group is not None:
        return Groups(
            link([codes, data.group.codes]), (*data.group.names, *names), called="block", spatial=True
        )
    corners = np.column_stack([xs[found // len(ys)], ys[found % len(ys)]]) * splitter.size
    return Groups(codes, names, labels=corners.round(9), called="block", spatial=True)


def beyond(points: Array, train: Array, held: Array, buffer: float) -> Array:
    """The training rows that are farther than `buffer` from every row held out."""
    from scipy.spatial import KDTree

    tree = KDTree(np.unique(points[held], axis=0))
    distances = tree.query(points[train], distance_upper_bound=buffer * (1 + 1e-9))[0]
    if not (far := np.isinf(distances)).any():
        raise InputError(
            f"A buffer of {buffer:g} leaves nothing to train on. Use a smaller buffer, or larger blocks."
        )
    return np.asarray(train[far])


def _coordinate(data: Data, given: Any, axis: str) -> Array:
    from foldwise.data.columns import as_floats, filled
    from foldwise.data.declare import read_column

    role = f"{axis} coordinate"
    values = read_column(data.whole_table, given, role)
    values = filled(values, np.isin(np.arange(len(data)), data.unlabelled))
    numbers = as_floats(values)
    if len(text := values[np.isnan(numbers) & values.notna()]):
        raise InputError(
            f"{quote(text.iloc[0])} is no number, as the {role} must be. Use decimal degrees, or metres."
        )
    refuse_missing(~np.isfinite(numbers), values.name, role)
    return numbers
