"""R² and explained variance."""

from dataclasses import dataclass

import numpy as np

from foldwise.data import Array, Data
from foldwise.metrics.base import SKILL, Pooling, one_row_folds, ratio, side_by_side, walks_forward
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

    def tally(self, batch: Batch) -> Array:
        y, weight = columns(batch.y), batch.totals[None, :, None]
        with np.errstate(all="ignore"):
            errors = y - columns(self.read(batch))
            centre = ratio(batch.add(batch.weigh(y)), weight, 0)
            bias = np.zeros_like(centre)
            if self.centred:
                bias = ratio(batch.add(batch.weigh(errors)), weight, 0)
                errors -= batch.spread(bias)
            squares = [batch.add(batch.weigh(_square(part))) for part in (y - batch.spread(centre), errors)]
        return side_by_side(weight, centre, bias, *squares)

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

    def influence(self, batch: Batch, tally: Array) -> Array:
        centre, bias, spread, error = _parts(tally, 4)
        y = columns(batch.y)
        errors = y - columns(self.read(batch))
        if self.centred:
            errors -= batch.spread(bias)
        moves = _square(y - batch.spread(centre))
        moves *= batch.spread(error / spread)
        moves -= _square(errors)
        moves /= batch.spread(spread)
        return batch.weigh(over_outputs(moves))

    def obstacle(self, data: Data, plan: Plan) -> str | None:
        if one_row_folds(plan) and (walks_forward(plan) or len(plan) == len(plan.rounds)):
            return 'it is undefined on folds of one row. Use longer folds, or "rmse".'
        return None


def _parts(tally: Array, count: int) -> list[Array]:
    """What follows the weight, cut into equal parts."""
    width = (tally.shape[-1] - 1) // count
    return [tally[..., start : start + width] for start in range(1, tally.shape[-1], width)]


def _square(own: Array) -> Array:
    return np.square(own, out=own)
