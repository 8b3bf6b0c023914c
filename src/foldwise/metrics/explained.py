"""R² and explained variance."""

from dataclasses import dataclass

import numpy as np

from foldwise.data import Array, Data
from foldwise.metrics.base import SKILL, Pooling, ratio, side_by_side
from foldwise.metrics.batch import Batch, columns
from foldwise.metrics.means import over_outputs
from foldwise.plan import Plan

# A spread below this share of the mean is the rounding of the mean itself.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False, kw_only=True)
class Explained(Pooling):
    """The tally is the weight, then the centres of target and error, then the sums of squares about them.

    Sums about each segment's own centre keep their digits where the target lies far from zero.
    """

    limits: tuple[float, float] = SKILL
    centred: bool = False  # whether a constant error goes unpunished

    def terms(self, batch: Batch) -> Array:
        return columns(batch.y - self.read(batch))

    def total(self, batch: Batch, terms: Array) -> Array:
        y, weight = columns(batch.y), batch.totals[None, :, None]
        centre = ratio(batch.add(batch.weigh(y)), weight, 0)
        bias = ratio(batch.add(batch.weigh(terms)), weight, 0) if self.centred else np.zeros_like(centre)
        spread = batch.add(batch.weigh(_squares_about(centre, y, batch)))
        error = batch.add(batch.weigh(self._squared_errors(batch, terms, bias)))
        return side_by_side(weight, centre, bias, spread, error)

    def merge(self, tally: Array, starts: Array) -> Array:
        weight, (centres, squares) = tally[..., :1], _parts(tally, 2)
        with np.errstate(all="ignore"):
            total = np.add.reduceat(weight, starts[:-1], axis=1)
            centre = ratio(np.add.reduceat(weight * centres, starts[:-1], axis=1), total, 0)
            between = weight * (centres - centre.repeat(starts[1:] - starts[:-1], axis=1)) ** 2
            return side_by_side(total, centre, np.add.reduceat(squares + between, starts[:-1], axis=1))

    def folds(self, tally: Array) -> Array:
        centre, _, spread, error = _parts(tally, 4)
        varies = spread > tally[..., :1] * (_ROUNDING * centre) ** 2
        return over_outputs(1 - ratio(error, spread * varies))

    def influence(self, batch: Batch, terms: Array, tally: Array) -> Array:
        centre, bias, spread, error = _parts(tally, 4)
        moves = _squares_about(centre, columns(batch.y), batch)
        moves *= batch.spread(error / spread)
        moves -= self._squared_errors(batch, terms, bias)
        moves /= batch.spread(spread)
        return over_outputs(moves)

    def obstacle(self, data: Data, plan: Plan) -> str | None:
        if plan.has_one_row_folds and (plan.walks_forward or len(plan) == plan.repeats):
            return 'it is undefined on folds of one row. Use longer folds, or "rmse".'
        return None

    def _squared_errors(self, batch: Batch, errors: Array, bias: Array) -> Array:
        return _squares_about(bias, errors, batch) if self.centred else np.square(errors)


def _parts(tally: Array, count: int) -> list[Array]:
    """What follows the weight, cut into equal parts."""
    width = (tally.shape[-1] - 1) // count
    return [tally[..., start : start + width] for start in range(1, tally.shape[-1], width)]


def _squares_about(centres: Array, values: Array, batch: Batch) -> Array:
    """Each entry's squared distance from the centre of its segment."""
    distances = centres.repeat(batch.sizes, axis=1)
    distances -= values
    return np.square(distances, out=distances)
