"""Fitted models, applied to the rows that a tile scores."""

import numpy as np

from foldwise.data import Array
from foldwise.predictions import Predictions
from foldwise.request import Request
from foldwise.shortcuts.moments.models.base import Fitted, Model
from foldwise.shortcuts.moments.pieces import CACHED, Piece, pieces
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.spread import spread

_REFUSED = "moments: some folds were refitted, since the model would fail, warn or lose digits on them"


class Answers:
    """A tile's predictions. A cell whose fit or scores cannot be trusted stays unanswered."""

    def __init__(self, tile: Request, table: Table, model: Model) -> None:
        self.tile, self.table, self.model = tile, table, model
        self.predictions = tile.blank()
        truth = tile.data.truth
        assert truth is not None
        classes = 0 if truth.classes is None else len(truth.classes)
        tails = {
            "predict": truth.values.shape[1:],
            "predict_proba": (classes,),
            "decision_function": (classes,) if classes > 2 else (),
        }
        for output in tile.outputs:
            dtype = model.output(output, np.empty((0, 0, 2, 0)), table).dtype
            shape = len(tile.candidates), self.predictions.size, *tails[output]
            self.predictions.values[output] = np.zeros(shape, dtype)

    def add(self, splits: Array, fitted: Fitted) -> None:
        """Predict for the splits at these positions."""
        scored, segments = self.tile.scored, self.tile.segments(splits)
        sound = np.isfinite(fitted[0].reshape(*fitted[0].shape[:2], -1)).all(axis=2)
        starts = scored.bounds[segments]
        sizes = scored.bounds[segments + 1] - starts
        sound &= sizes[: len(splits), None] > 0
        numbers = self.table.width - self.table.levels + len(self.table.encoded) + len(self.tile.candidates)
        step = max(2 * CACHED // numbers, 256)
        abreast, longest = self.table.abreast(scored) or (1, step)

        def predict(piece: Piece) -> None:
            sets = piece.segments % len(splits)
            scores = self.model.scores(self.table, piece.rows(scored), tuple(each[sets] for each in fitted))
            if not (trusted := self.model.trusted(scores)).all():
                scores[~trusted] = 0
                at, candidates = np.nonzero(~trusted)
                sound[sets[at], candidates] = False
            self._write(piece.at, scores)

        cut = pieces(scored.rows, starts, sizes, min(step, longest), step, abreast)
        spread(predict, cut, sizes.sum() * numbers)
        self.predictions.answered[:, splits] = sound.T

    def _write(self, at: Array | slice, scores: Array) -> None:
        for output, held in self.predictions.values.items():
            values = self.model.output(output, scores, self.table)
            held[:, at] = values.transpose(1, 0, 3, 2).reshape(len(held), -1, *held.shape[2:])

    def finish(self) -> Predictions:
        if not self.predictions.answered.all():
            self.predictions.declined.add(_REFUSED)
        if not self.predictions.answered.any():
            self.predictions.values.clear()
        return self.predictions
