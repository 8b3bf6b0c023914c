"""Cutting work on rows into pieces that fit a core's cache, the same on any number of threads."""

from typing import NamedTuple

import numpy as np

from foldwise.data import Array
from foldwise.plan import Segments

CACHED = 2**16  # numbers that stay in a core's own cache


class Piece(NamedTuple):
    """Equally many rows from each of some segments, so that one array operation serves them all."""

    segments: Array
    starts: Array  # positions in `Segments.rows`
    length: int

    @property
    def at(self) -> Array | slice:
        if len(self.starts) == 1:
            return slice(self.starts[0], self.starts[0] + self.length)
        return (self.starts[:, None] + np.arange(self.length)).ravel()

    def rows(self, of: Segments) -> Array:
        return of.rows[self.at].reshape(-1, self.length)


def pieces(
    rows: Array, starts: Array, sizes: Array, longest: int, together: int, abreast: int = 1
) -> list[Piece]:
    """Cover segments with pieces of at most `longest` rows of each. Up to `abreast` segments share a piece,
    or as many short ones as make `together` rows.
    """
    whole, rest = np.divmod(sizes, longest)
    cut = []
    for number in range(whole.max(initial=0)):
        alike = np.flatnonzero(whole > number)
        for part in runs(len(alike), abreast):
            cut.append(Piece(alike[part], starts[alike[part]] + number * longest, longest))
    for length in np.unique(rest[rest > 0]).tolist():
        alike = np.flatnonzero(rest == length)
        for part in runs(len(alike), max(together // length, abreast)):
            cut.append(Piece(alike[part], (starts + sizes)[alike[part]] - length, length))
    # Pieces of different folds then read the same stretch of a column while it is still cached.
    return sorted(cut, key=lambda piece: rows[piece.starts[0]])


def runs(count: int, most: int) -> list[slice]:
    """The fewest slices of about equal length, and of at most `most`, that cover `count` items."""
    parts = -(-count // max(most, 1))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
