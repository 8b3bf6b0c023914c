"""`duplicates`, where the rows were jittered, or are one thing measured several times with no column to say so."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from foldwise.audit import thresholds
from foldwise.audit.measures import Neighbourhood
from foldwise.audit.sheet import Sheet
from foldwise.audit.suspect import Suspect
from foldwise.data import Array, Groups

_RADII = (0.35, 0.25, 0.17, 0.1, 0.05, 0.02, 0.005)  # as shares of the distance between unrelated neighbours


def find(sheet: Sheet, near: Neighbourhood) -> Suspect | None:
    for radius in _RADII:
        sets = _clusters(near.distances, (radius * near.usual) ** 2)
        if sets is None:
            continue
        sizes = np.bincount(sets)
        share = float((sizes[sets] > 1).mean())
        if (sizes > 1).sum() < thresholds.SOME_LEVELS or share < thresholds.NEAR_SHARE:
            return None
        codes = np.arange(len(sheet.data)) + len(sizes)
        codes[near.rows] = sets
        return Suspect(
            "duplicates",
            (),
            "hunch",
            f"{share:.0%} of the rows come in sets that are almost equal, as jittered copies and repeated "
            "measurements do.",
            "Name what they have in common with group=, or make such copies inside the pipeline.",
            group=Groups(codes, inferred=True, called="set of rows"),
            honest="with each set kept together",
            rows=near.rows,
        )
    return None


def _clusters(distances: Array, reach: float) -> Array | None:
    """Sets of rows within reach of each other, if they are small and have empty space around them."""
    close = distances < reach
    pairs = np.count_nonzero(close)
    if not thresholds.NEAR_SHARP * np.count_nonzero(distances < 4 * reach) < pairs < close.size / 10:
        return None
    sets = connected_components(coo_array(close), directed=False)[1]
    return sets if np.bincount(sets).max() <= max(2, 2 * thresholds.CROWD * len(sets)) else None
