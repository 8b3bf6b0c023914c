"""One pass over blocks of rows, to their moments."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from scipy import sparse

from foldwise.data import Array
from foldwise.plan import Segments
from foldwise.shortcuts.moments.pieces import CACHED, Piece, pieces, runs
from foldwise.shortcuts.moments.sums.moments import Moments, centre, nonzero
from foldwise.shortcuts.moments.table.columns import gather
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.spread import spread

_MANY_LEVELS = 100  # from here on, one-hot columns are faster counted than multiplied
_COUNTED_ROWS = 8192  # at once, since each sparse product has a high fixed cost


def block_size(features: int, targets: int, classes: int, diagonal: bool) -> int:
    """The numbers in one block's moments."""
    return classes * (features + targets) * (2 if diagonal else features + 2)


@dataclass(frozen=True, eq=False)
class Measurer:
    """Takes the moments of the table's columns and then the targets', class by class."""

    table: Table
    diagonal: bool  # whether to leave out the products of two different columns
    weights: Array | None = None
    targets: Array | None = None  # rows x columns
    labels: Array | None = None
    classes: int = 1

    @property
    def outputs(self) -> int:
        return 0 if self.targets is None else self.targets.shape[1]

    @property
    def size(self) -> int:
        return block_size(self.table.width, self.outputs, self.classes, self.diagonal)

    def __call__(self, blocks: Segments) -> Moments:
        cells, width = self._by_class(blocks), self.table.width + self.outputs
        tails = (), (width,), (width,), (0 if self.diagonal else self.table.width, width)
        total = Moments(*(np.zeros((len(cells), *tail)) for tail in tails))
        cut, step = self._cut(cells, width)

        def measure(piece: Piece) -> Moments:
            rows = piece.rows(cells)
            return reduce(add, (self._moments(rows[:, run]) for run in runs(piece.length, step)))

        for piece, part in zip(cut, spread(measure, cut, len(cells.rows) * width), strict=True):
            begun = total.weight[piece.segments].any()
            total[piece.segments] = total[piece.segments] + part if begun else part
        return total.map(lambda array: array.reshape(self.classes, len(blocks), *array.shape[1:]))

    @property
    def _counts_levels(self) -> bool:
        return self.table.levels > _MANY_LEVELS and not self.diagonal

    def _by_class(self, blocks: Segments) -> Segments:
        if self.labels is None:
            return blocks
        count = self.classes * len(blocks)
        cells = np.multiply(self.labels[blocks.rows], len(blocks), dtype=np.intp) + blocks.owners
        order = np.argsort(cells.astype(np.min_scalar_type(count)), kind="stable")
        return Segments.sized(blocks.rows[order], np.bincount(cells, minlength=count))

    def _cut(self, cells: Segments, width: int) -> tuple[list[Piece], int]:
        """The pieces for threads to share, and how many rows of one to read at a time."""
        abreast, step = 1, max(2 * CACHED // width, 1 if self.diagonal else 1024)
        if self._counts_levels:
            step = _COUNTED_ROWS
        elif reading := self.table.abreast(cells):
            abreast, step = reading
        # Enough rows that a piece's moments are small beside them, in memory and in the time to add them up.
        longest = max(step * (4 if self.table.by_rows else 1), 0 if self.diagonal else 12 * self.table.width)
        return pieces(cells.rows, cells.bounds[:-1], cells.sizes, longest, CACHED // width, abreast), step

    def _moments(self, rows: Array) -> Moments:
        table, weights = self.table, None if self.weights is None else self.weights[rows]
        counted = self._counts_levels and len(rows) == 1
        values = table.numbers(rows) if counted else table.read(rows)
        moments, values = centre(values, weights, 0 if self.diagonal else values.shape[-1])
        centred = [values]
        if self.targets is not None:
            own, targets = centre(gather(self.targets, rows), weights, 0)
            moments = _beside(moments, own, np.concatenate([moments.cross, values.mT @ targets], axis=-1))
            centred.append(targets)
        if counted:
            return self._with_levels(moments, np.concatenate(centred, axis=-1)[0], rows[0])
        return moments

    def _with_levels(self, dense: Moments, centred: Array, rows: Array) -> Moments:
        """Add the one-hot columns, whose products are counts and sums, without writing out their zeros."""
        codes, levels = self.table.codes[rows], self.table.levels
        roots = np.ones(len(rows)) if self.weights is None else np.sqrt(self.weights[rows])
        starts = np.arange(0, codes.size + 1, codes.shape[1])
        hot = sparse.csc_array((roots.repeat(codes.shape[1]), codes.ravel(), starts), (levels, len(rows)))
        pairs, sums = (hot @ hot.T).toarray(), hot @ centred
        shares = pairs.diagonal() / nonzero(dense.weight)
        pairs -= np.outer(pairs.diagonal(), shares)
        own = Moments(dense.weight, shares[None], pairs.diagonal()[None], pairs[None])
        return _beside(own, dense, np.block([[pairs, sums], [sums.T[: dense.paired], dense.cross[0]]])[None])


def _beside(left: Moments, right: Moments, cross: Array) -> Moments:
    """The moments of two sets of columns of the same rows, given their joint cross-products."""
    mean = np.concatenate([left.mean, right.mean], axis=-1)
    return Moments(left.weight, mean, np.concatenate([left.squares, right.squares], axis=-1), cross)
