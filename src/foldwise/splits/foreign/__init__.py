"""Folds that were made elsewhere: by a scikit-learn splitter, as pairs of rows, or as a finished plan."""

from foldwise.splits.foreign.accept import accepted
from foldwise.splits.foreign.pairs import from_pairs, positions, rounds_of
from foldwise.splits.foreign.splitter import from_splitter

__all__ = ["accepted", "from_pairs", "from_splitter", "positions", "rounds_of"]
