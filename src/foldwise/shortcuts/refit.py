"""Plain refitting: it accepts everything, and is the reference for every other shortcut."""

import traceback
from collections.abc import Hashable
from time import perf_counter
from typing import Any, Literal

import numpy as np

from foldwise.candidate import Candidate
from foldwise.fitting import Fitted, fit
from foldwise.predictions import Failure, Predictions, Tile
from foldwise.request import Fit, Fold, Request
from foldwise.shortcuts.base import Shortcut
from foldwise.shortcuts.calls import calls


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

    def calls(self, tile: Request, fold: Fold) -> list[slice]:
        return calls(tile, fold)

    def refit(self, tile: Request, position: int, fold: Fold, predictions: Predictions) -> None:
        """Fit one candidate on one training set, and enter what comes of it."""
        candidate = tile.candidates[position]
        data, model = tile.data_for(candidate), candidate.build()
        began = perf_counter()
        try:
            fitted = fit(model, data, fold.train)
        except Exception as error:
            _fail(predictions, position, fold.splits.tolist(), error, "fit")
            predictions.seconds[position, fold.splits] = perf_counter() - began, 0
            return
        seconds, batches = perf_counter() - began, self.calls(tile, fold)
        for number, split in enumerate(fold.splits.tolist()):
            try:
                _predict(tile, position, fold, fitted, batches[number :: len(fold.splits)], predictions)
                if tile.watch:
                    where = tile.splits[split], fold.train, tile.scored[split]
                    predictions.seen[position, split] = tile.watch(
                        Fit(fitted.model, candidate, data, *where, seconds)
                    )
            except Exception as error:
                _fail(predictions, position, [split], error, "predict")
        predictions.notes.update(fitted.notes)
        predictions.seconds[position, fold.splits] = seconds, perf_counter() - began - seconds


def _predict(
    tile: Request, position: int, fold: Fold, fitted: Fitted, batches: list[slice], predictions: Predictions
) -> None:
    """One split's validation rows and then, if they go apart, its training rows."""
    for number, call in enumerate(batches):
        # The very array that it was fitted on, by which features can remember those rows.
        rows = fold.train if number and tile.training == "all" else fold.rows[call]
        for output, values in fitted.predict(tile.data.X, rows, tile.outputs).items():
            _require_finite(output, values, len(rows))
            predictions.write(output, position, call if len(tile.twins) == 1 else fold.at[call], values)


def _fail(
    predictions: Predictions,
    position: int,
    splits: list[int],
    error: Exception,
    stage: Literal["fit", "predict"],
) -> None:
    failure = Failure(error, traceback.format_exc(), stage)
    predictions.failures |= {(position, split): failure for split in splits}


def _require_finite(output: str, values: Any, rows: int) -> None:
    if len(values) != rows:
        raise ValueError(f"{output} returned {len(values):,} rows for {rows:,}.")
    if not np.isfinite(values).all():
        raise ValueError(f"{output} returned NaN or infinity.")
