"""One pass over blocks of rows, to their moments."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from scipy import sparse

from foldwise.data import Array
from foldwise.plan import Segments
from foldwise.shortcuts.moments.pieces import CACHED, pieces, runs
from foldwise.shortcuts.moments.spread import spread
from foldwise.shortcuts.moments.sums.moments import Moments, centre, nonzero, products
from foldwise.shortcuts.moments.table.table import Table

_MANY_LEVELS = 100  # from here on, one-hot columns are faster counted than multiplied


def block_size(width: int, classes: int, diagonal: bool) -> int:
    """The numbers in one block's moments."""
    return classes * width * (2 if diagonal else width + 1)


@dataclass(frozen=True, eq=False)
class Measurer:
    """What to measure: the table's columns and then the targets', class by class."""

    table: Table
    diagonal: bool
    weights: Array | None = None
    targets: Array | None = None  # rows x columns
    labels: Array | None = None
    classes: int = 1

    @property
    def width(self) -> int:
        return self.table.width + (0 if self.targets is None else self.targets.shape[1])

    @property
    def size(self) -> int:
        return block_size(self.width, self.classes, self.diagonal)

    def __call__(self, blocks: Segments) -> Moments:
        cells, width = self._by_class(blocks), self.width
        shape = (width,) if self.diagonal else (width, width)
        total = Moments(np.zeros(len(cells)), np.zeros((len(cells), width)), np.zeros((len(cells), *shape)))
        # Enough rows that their moments are small beside them, in memory and in the time to add them up.
        step = max(2 * CACHED // width, 1 if self.diagonal else 1024)
        abreast = 1
        if self.table.levels > _MANY_LEVELS and not self.diagonal:
            step = 8192
        elif reading := self.table.abreast(cells):
            abreast, step = reading
        longest = max(step * (4 if self.table.by_rows else 1), 0 if self.diagonal else 12 * width)
        cut = pieces(cells.rows, cells.bounds[:-1], cells.sizes, longest, CACHED // width, abreast)

        def measure(rows: Array) -> Moments:
            return reduce(add, (self._moments(rows[:, run]) for run in runs(rows.shape[1], step)))

        parts = spread(lambda piece: measure(piece.rows(cells)), cut, len(cells.rows) * width)
        for piece, part in zip(cut, parts, strict=True):
            begun = total.weight[piece.segments].any()
            total[piece.segments] = total[piece.segments] + part if begun else part
        return total.map(lambda array: array.reshape(self.classes, len(blocks), *array.shape[1:]))

    def _by_class(self, blocks: Segments) -> Segments:
        if self.labels is None:
            return blocks
        count = self.classes * len(blocks)
        cells = np.multiply(self.labels[blocks.rows], len(blocks), dtype=np.intp) + blocks.owners
        order = np.argsort(cells.astype(np.min_scalar_type(count)), kind="stable")
        return Segments.sized(blocks.rows[order], np.bincount(cells, minlength=count))

    def _moments(self, rows: Array) -> Moments:
        table, weights = self.table, None if self.weights is None else self.weights[rows]
        counted = table.levels > _MANY_LEVELS and len(rows) == 1 and not self.diagonal
        weight, mean, values = centre(table.numbers(rows) if counted else table.read(rows), weights)
        moments, centred = Moments(weight, mean, products(values, self.diagonal)), [values]
        if self.targets is not None:
            _, level, targets = centre(self.targets.take(rows, axis=0), weights)
            moments = _beside(moments, Moments(weight, level, products(targets)), values.mT @ targets)
            centred.append(targets)
        return (
            self._with_levels(moments, np.concatenate(centred, axis=-1)[0], rows[0]) if counted else moments
        )

    def _with_levels(self, dense: Moments, centred: Array, rows: Array) -> Moments:
        """Add the one-hot columns, whose products are counts and sums, without writing out their zeros."""
        codes, levels = self.table.codes[rows], self.table.levels
        roots = np.ones(len(rows)) if self.weights is None else np.sqrt(self.weights[rows])
        starts = np.arange(0, codes.size + 1, codes.shape[1])
        hot = sparse.csc_array((roots.repeat(codes.shape[1]), codes.ravel(), starts), (levels, len(rows)))
        pairs = (hot @ hot.T).toarray()
        shares = pairs.diagonal() / nonzero(dense.weight)
        pairs -= np.outer(pairs.diagonal(), shares)
        return _beside(Moments(dense.weight, shares[None], pairs[None]), dense, (hot @ centred)[None])


def _beside(left: Moments, right: Moments, cross: Array) -> Moments:
    """The moments of both sets of columns, given their products with each other."""
    mean, at = np.concatenate([left.mean, right.mean], axis=-1), cross.shape[1]
    scatter = np.empty((*mean.shape, mean.shape[1]))
    scatter[:, :at, :at], scatter[:, :at, at:] = left.scatter, cross
    scatter[:, at:, :at], scatter[:, at:, at:] = cross.mT, right.scatter
    return Moments(left.weight, mean, scatter)
