"""`duplicates`, where rows were jittered, or one thing was measured again with no column to say so."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from foldwise.audit import thresholds
from foldwise.audit.checks.neighbourhood import Neighbourhood
from foldwise.audit.suspect import Suspect
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups

# As shares of the distance between unrelated neighbours.
_RADII = (0.7, 0.5, 0.35, 0.25, 0.17, 0.1, 0.05, 0.02, 0.005)


def find(view: TableView, near: Neighbourhood) -> Suspect | None:
    for close in _closenesses(view, near):
        sets = connected_components(coo_array(close), directed=False)[1]
        sizes = np.bincount(sets)
        share, small = (sizes[sets] > 1).mean(), sizes.max() <= 3 * thresholds.CROWD * len(sets)
        many = (sizes > 1).sum() >= thresholds.SOME_LEVELS and share >= thresholds.NEAR_SHARE
        if small and many and not _are_classes(view, near.rows, sizes[sets]):
            break
    else:
        return None
    codes = np.arange(len(view.data)) + len(sizes)
    codes[near.rows] = sets
    return Suspect(
        "duplicates",
        (),
        "faint",
        f"{share:.0%} of the rows come in sets that are almost equal, as jittered copies and repeated "
        "measurements do.",
        "Name what they have in common with group=, or make such copies inside the pipeline.",
        group=Groups(codes, inferred=True, called="set of rows"),
        honest="with each set kept together",
        rows=near.rows,
    )


def _are_classes(view: TableView, rows: Array, sizes: Array) -> bool:
    """Whether the sets, of these sizes row by row, are just classes that lie well apart."""
    if view.truth is None or view.truth.classes is None:
        return False
    y = view.truth.values[rows]
    return bool((sizes > np.bincount(y)[y] / 2)[sizes > 1].mean() > 0.5)


def _closenesses(view: TableView, near: Neighbourhood) -> Iterator[Array]:
    """Which pairs may be near-copies: they share a target, or have empty space around them."""
    distances, truth = near.distances, view.truth
    if truth and truth.task == "regression":
        y = truth.values[near.rows].reshape(len(distances), -1)[:, 0]
        close, same = distances < near.usual**2, y[:, None] == y
        if same.mean() < thresholds.CROWD and (close & same).sum() > 10 * same.mean() * close.sum():
            yield close & same
    yield from _isolated(distances, near.usual)
    if truth and truth.classes is not None:
        yield from _of_one_class(distances, near.usual, truth.values[near.rows])


def _of_one_class(distances: Array, usual: float, y: Array) -> Iterator[Array]:
    """Few columns leave no empty space, but close rows differ in class far less than those a bit further."""
    close, further = distances < (_RADII[0] * usual) ** 2, distances < (3 * usual) ** 2
    differ = y[:, None] != y
    expected = close.sum() * (further & differ).sum() / max(1, further.sum())
    if expected > 2 * max(thresholds.FEWEST_ROWS, (close & differ).sum()):
        yield close


def _isolated(distances: Array, usual: float) -> Iterator[Array]:
    nearest = np.partition(distances.min(axis=1), least := int(thresholds.NEAR_SHARE * len(distances)))[least]
    for reach in ((radius * usual) ** 2 for radius in _RADII):
        if reach > nearest:
            pairs = np.count_nonzero(close := distances < reach)
            if thresholds.NEAR_SHARP * np.count_nonzero(distances < 4 * reach) < pairs < close.size / 10:
                yield close
