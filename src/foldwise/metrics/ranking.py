"""AUC and average precision. They compare rows with each other, so they never pool two models' scores."""

from dataclasses import dataclass

import numpy as np

from foldwise.data import Array, Data
from foldwise.metrics.base import SHARE, Metric, ratio
from foldwise.metrics.batch import Batch
from foldwise.metrics.ranked import Ranked, rank
from foldwise.plan import Plan


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranking(Metric):
    """Each class or label against the rest, and the mean over those that a fold has on both sides.

    The tally is the sum of their scores, and their count.
    """

    precision: bool = False  # average precision, and not AUC
    limits: tuple[float, float] = SHARE
    by_class: bool = True

    @np.errstate(all="ignore")
    def tally(self, batch: Batch) -> Array:
        tally = np.zeros((len(self.read(batch)), len(batch.segments), 2))
        for segments, ranked in rank(batch, self.sides(batch)):
            tally[:, segments] += self._tally(ranked)
        return tally

    @np.errstate(all="ignore")
    def tally_with_contributions(self, batch: Batch, starts: Array) -> tuple[Array, Array]:
        tally = np.zeros((1, len(batch.segments), 2))
        moves, shares = np.zeros((2, 1, len(batch.segments.rows)))
        for segments, ranked in rank(batch, self.sides(batch)):
            tally[:, segments] += self._tally(ranked)
            ranked.add_to(
                moves[0], ranked.average_precision_moves() if self.precision else ranked.auc_moves()
            )
            ranked.add_to(shares[0], ranked.shares())
        # Moves within a fold sum to 0, so its rows also share out its distance from the other folds.
        sides = tally[..., 1]
        shares *= batch.spread(np.where(sides > 0, self.folds(tally) - self.average(tally), 0))
        moves += shares
        scored = np.add.reduceat(sides > 0, starts[:-1], axis=1).repeat(np.diff(starts), axis=1)
        moves /= batch.spread(np.maximum(sides * scored, 1))
        return tally, moves[0]

    def folds(self, tally: Array) -> Array:
        return ratio(tally[..., 0], tally[..., 1])

    def obstacle(self, data: Data, plan: Plan) -> str | None:
        assert data.truth is not None
        if not plan.has_one_row_folds:
            targets = (data.truth.values[plan.validation(split)] for split in range(len(plan)))
            if any((y != y[:1]).any() for y in targets):
                return None
        return (
            "it ranks rows within a fold, and no fold holds two classes. Ranking across folds would compare "
            "different models, which is biased. Use cv=fw.kfold(), or another metric."
        )

    def sides(self, batch: Batch) -> list[tuple[Array, Array]]:
        """For each class or label, which entries have it and their scores for it."""
        y, scores, positive = batch.y, self.read(batch), int(batch.truth.positive != 0)
        if batch.truth.task == "multilabel":
            return [(y[..., label] == 1, scores[..., label]) for label in range(y.shape[-1])]
        if scores.ndim == 2:
            return [(y == positive, scores if positive else -scores)]
        labels = [positive] if scores.shape[-1] == 2 else range(scores.shape[-1])
        return [(y == label, scores[..., label]) for label in labels]

    def _tally(self, ranked: Ranked) -> Array:
        score = np.minimum(ranked.average_precision if self.precision else ranked.auc, 1)
        score = np.where(np.isnan(ranked.scores[..., :1]), np.nan, np.where(ranked.defined, score, 0))
        return np.concatenate([score, ranked.defined], axis=-1)
