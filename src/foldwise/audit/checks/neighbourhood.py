"""The rows among which near-copies and interpolated rows are sought."""

from dataclasses import dataclass

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.table import statistics
from foldwise.audit.table.view import TableView
from foldwise.data import Array

_ROWS = 2_500


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """All the rows of one region of the features, so that a row's near-copies are among them."""

    rows: Array
    points: Array
    distances: Array  # squared
    usual: float  # the distance to the nearest neighbour once each column is shuffled

    @classmethod
    def of(cls, view: TableView, rows: Array) -> "Neighbourhood | None":
        measured = view.varying[view.kinds[view.varying] == "number"]
        if view.sparse or len(measured) < 2 or len(rows) < 2 * thresholds.FEWEST_ROWS:
            return None
        if len(rows) > _ROWS:
            axes = statistics.standardised(view.numbers(rows, measured[:4]))
            rows = np.sort(rows[np.argpartition((axes**2).sum(axis=1), _ROWS)[:_ROWS]])
        placed = statistics.points(view, rows, view.varying, limit=np.inf)
        first = statistics.distinct(placed)
        rows, placed = rows[first], placed[first]  # rows that are just equal have a check of their own
        if len(rows) < 2 * thresholds.FEWEST_ROWS:
            return None
        shuffled = statistics.distances(view.rng().permuted(placed, axis=0)[:1_000]).min(axis=1)
        return cls(rows, placed, statistics.distances(placed), float(np.median(shuffled).clip(0) ** 0.5))
