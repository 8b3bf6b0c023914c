"""Plain refitting: it accepts everything, and is the reference for every other shortcut."""

import traceback
from collections.abc import Hashable
from time import perf_counter
from typing import Any, Literal

import numpy as np

from foldwise.candidate import Candidate
from foldwise.data import Array
from foldwise.fitting import fit
from foldwise.predictions import Failure, Predictions, Tile
from foldwise.request import Fit, Fold, Request
from foldwise.shortcuts.base import Shortcut


class Refit(Shortcut):
    name = "refit"

    def family(self, candidate: Candidate, request: Request) -> Hashable:
        return self.name

    def tiles(self, request: Request) -> list[Tile]:
        return [Tile(one, splits) for one in request.whole.candidates[:, None] for splits in request.twins]

    def predict(self, state: Any, tile: Request) -> Predictions:
        predictions = tile.blank()
        for fold in tile.folds():
            for position in range(len(tile.candidates)):
                self.refit(tile, position, fold, predictions)
        predictions.answered[:] = True
        return predictions

    def refit(self, tile: Request, position: int, fold: Fold, predictions: Predictions) -> None:
        """Fit one candidate on one training set, and enter what comes of it."""
        _refit(tile, position, fold, predictions)


def _refit(tile: Request, position: int, fold: Fold, predictions: Predictions) -> None:
    candidate = tile.candidates[position]
    data, model = tile.data_for(candidate), candidate.build()
    cells = [(position, split) for split in fold.splits.tolist()]
    stage: Literal["fit", "predict"] = "fit"
    began = perf_counter()
    try:
        fitted = fit(model, data, fold.train)
        stage, seconds = "predict", perf_counter() - began
        for rows, at in _batches(tile, fold):
            for output, values in fitted.predict(data.X, rows, tile.outputs).items():
                _require_finite(output, values, len(rows))
                predictions.write(output, position, at, values)
        if tile.watch:
            (split,) = fold.splits
            shown = Fit(
                fitted.model, candidate, data, tile.splits[split], fold.train, tile.scored[split], seconds
            )
            predictions.seen[cells[0]] = tile.watch(shown)
        predictions.notes.update(fitted.notes)
    except Exception as error:
        predictions.failures |= dict.fromkeys(cells, Failure(error, traceback.format_exc(), stage))
    total = perf_counter() - began
    predictions.seconds[position, fold.splits] = (total, 0) if stage == "fit" else (seconds, total - seconds)


def _batches(tile: Request, fold: Fold) -> list[tuple[Array, Array | slice]]:
    """The rows to predict in each call, and their places.

    Validation rows go apart from a whole training set, since a model may look at all the rows in a call.
    """
    if tile.training != "all" or len(fold.splits) > 1:
        return [(fold.rows, fold.at)]
    validation, training = (slice(*tile.scored.bounds[at : at + 2]) for at in tile.segments(fold.splits))
    return [(tile.scored.rows[validation], validation), (fold.train, training)]


def _require_finite(output: str, values: Any, rows: int) -> None:
    if len(values) != rows:
        raise ValueError(f"{output} returned {len(values):,} rows for {rows:,}.")
    if not np.isfinite(values).all():
        raise ValueError(f"{output} returned NaN or infinity.")
