"""Every class in every fold, by integer programming, for small tables where nothing simpler gets there."""

import numpy as np

from foldwise.data import Array
from foldwise.splits.rows import Census

# The problem is NP-hard. The limits count work and not seconds, so that every machine gives the same folds.
_MOST_VARIABLES = 600
_MOST_NODES = 200


def cover_by_program(census: Census, folds: Array, k: int) -> Array:
    """`folds` with some units moved so that the fewest classes are absent from a fold."""
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    # A class in this many units can be given to each fold after all scarcer ones have been.
    scarce = (census.holders > 1) & (census.holders < k * census.width)
    entries = scarce[census.classes]
    units, rows = np.unique(census.units[entries], return_inverse=True)
    width = int(scarce.sum())
    if not 0 < width * k <= _MOST_VARIABLES:
        return folds
    holds = np.zeros((len(units), width), bool)
    holds[rows, (np.cumsum(scarce) - 1)[census.classes[entries]]] = True
    kinds, kind, stock = np.unique(holds, axis=0, return_inverse=True, return_counts=True)
    if len(kinds) * k > _MOST_VARIABLES:
        return folds

    # Variables: how many units of each kind each fold gets, then whether each class is in each fold.
    counts, flags = len(kinds) * k, width * k
    dealt = sparse.hstack(
        [sparse.kron(sparse.eye(len(kinds)), np.ones((1, k))), np.zeros((len(kinds), flags))]
    )
    present = sparse.hstack([sparse.kron(kinds.T.astype(float), sparse.eye(k)), -sparse.eye(flags)])
    found = milp(
        np.repeat([0, -1], [counts, flags]),
        constraints=[LinearConstraint(dealt, stock, stock), LinearConstraint(present, lb=0)],
        integrality=np.ones(counts + flags),
        bounds=Bounds(0, np.repeat([np.inf, 1], [counts, flags])),
        options={"node_limit": _MOST_NODES},
    )
    if found.x is None:
        return folds
    covered = folds.copy()
    given = np.rint(found.x[:counts]).astype(np.intp)
    covered[units[np.argsort(kind.ravel(), kind="stable")]] = np.repeat(np.arange(counts) % k, given)
    return covered
