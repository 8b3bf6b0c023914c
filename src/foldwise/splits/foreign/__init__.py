"""Folds that were made elsewhere: by a scikit-learn splitter, as pairs of rows, or as a finished plan."""

from foldwise.splits.foreign.accept import accepted
from foldwise.splits.foreign.pairs import from_pairs, on_both_sides, positions, rounds_of
from foldwise.splits.foreign.splitter import from_splitter

__all__ = ["accepted", "from_pairs", "from_splitter", "on_both_sides", "positions", "rounds_of"]
