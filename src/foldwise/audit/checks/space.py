"""`space`: coordinates at which neighbours have much the same target."""

from math import floor, log10

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.suspect import Suspect
from foldwise.audit.table import names
from foldwise.audit.table.numeric import coded
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups
from foldwise.data.positions import grid_cells

_ROWS = 10_000
_BLOCKS = 30  # at least, that hold rows


def find(view: TableView) -> Suspect | None:
    if (view.data.group and view.data.group.spatial) or not (pair := _coordinates(view)):
        return None
    rows = view.rng().permutation(view.draw(_ROWS))
    places = view.numbers(rows, pair)
    known = ~np.isnan(places).any(axis=1)
    rows, places = rows[known], places[known]
    if len(rows) < 2 * _BLOCKS or (size := _block_size(places)) is None:
        return None
    correlation = _neighbourliness(places, view.target(rows))
    if correlation < max(thresholds.NEIGHBOURLY, thresholds.SOME_Z / len(rows) ** 0.5):
        return None
    x, y = (view.reference(at) for at in pair)
    fix = f"cv=fw.spatial({x}, {y}, size={size:g})"
    return Suspect(
        "space",
        view.labels(pair),
        "faint" if names.are_plain_axes(view.names[pair[0]]) else "weak",
        f"Rows that lie next to each other in {view.show(pair)} have much the same target, "
        f"with a correlation of {correlation:.2f}.",
        f"If the model is to predict in new areas, use {fix}.",
        fix,
        by_target=True,
        group=Groups(_cells(view.numbers(np.arange(len(view.data)), pair), size), called="block"),
        honest=f"by blocks of side {size:g}",
    )


def _coordinates(view: TableView) -> list[int]:
    usable = (view.kinds == "number") & (view.levels >= thresholds.SOME_LEVELS)
    axes = {names.axis(view.names[at]): at for at in reversed(np.flatnonzero(usable[: view.stored]).tolist())}
    for system, _ in sorted(filter(None, axes)):
        if (system, 0) in axes and (system, 1) in axes:
            return [axes[system, 0], axes[system, 1]]
    return []


def _neighbourliness(places: Array, target: Array) -> float:
    from scipy.spatial import KDTree

    # A place with thousands of rows would make the search quadratic; a few of them tell as much.
    few = pd.DataFrame(places).groupby([0, 1]).cumcount().to_numpy() < 20
    places, target = places[few], target[few] - target[few].mean(axis=0)
    first, second = KDTree(places).query(places, k=2)[1].T
    nearest = np.where(first == np.arange(len(places)), second, first)
    return float((target * target[nearest]).sum() / total) if (total := (target**2).sum()) else 0


def _block_size(places: Array) -> float | None:
    """The largest round side that cuts the map into enough blocks, none of them with most of the rows."""
    if not 0 < (extent := np.ptp(places, axis=0).max()) < np.inf:
        return None
    for power in range(floor(log10(extent)), floor(log10(extent)) - 6, -1):
        for size in (5 * 10.0**power, 2 * 10.0**power, 10.0**power):
            sizes = np.bincount(_cells(places, size))
            if len(sizes) >= _BLOCKS and sizes.max() <= len(places) / 3:
                return size
    return None


def _cells(places: Array, size: float) -> Array:
    """The blocks of `fw.spatial`, but for places that may be missing."""
    across, up = map(coded, grid_cells(places, size).T)
    return coded(across * (up.max() + 1) + up)
