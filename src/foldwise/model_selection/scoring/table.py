"""The scores, times and failures of a call, by candidate and split."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from foldwise.data import Array
from foldwise.model_selection.arguments.call import Call
from foldwise.model_selection.scoring.from_models import ModelScores
from foldwise.predictions import Cell, Predictions, Tile


class ScoreTable:
    def __init__(self, call: Call, shape: tuple[int, int], training: bool) -> None:
        self.error_score = call.error_score
        self.shape = (*shape, 1 + training)  # the last axis: validation rows, training rows
        self.several = call.scorers.several
        self.seconds = np.zeros((*shape, 2))  # fitting, scoring
        self.traces: dict[Cell, str] = {}  # of the fits that failed
        self.unscored = np.zeros(shape, bool)  # fitted, but without predictions that can be scored
        self._names = list(call.scorers.each)
        self._from_predictions = np.full((len(self._names), *self.shape), self._fallback, float)
        self._from_models: dict[Cell, ModelScores] = {}

    @property
    def _fallback(self) -> Any:
        return np.nan if self.error_score == "raise" else self.error_score

    def record(self, tile: Tile, part: Predictions, scorers: Sequence[str]) -> None:
        """Enter a tile's answers. `scorers` names those along the third axis of its scores."""
        self.seconds[tile.cells] = part.seconds
        if part.scores is not None:
            candidates, splits = np.nonzero(part.succeeded)
            at = tile.candidates[candidates], tile.splits[splits]
            found = part.scores[candidates, splits]
            for position, name in enumerate(scorers):
                self._from_predictions[self._names.index(name)][at] = found[:, position]
        for own, by_model in part.seen.items():
            cell = tile.place(own)
            self._from_models[cell] = by_model
            self.several |= by_model.named
            if not scorers:
                self.seconds[cell][1] = by_model.seconds
        for own, failure in part.failures.items():
            cell = tile.place(own)
            if failure.stage == "fit":
                self.traces[cell] = failure.trace
            else:
                self.unscored[cell] = True

    def cell(self, cell: Cell) -> dict[str, Sequence[Any]]:
        """One fit's scores: for each metric, on the validation rows and then on the training rows."""
        scores = {name: self._from_predictions[position][cell] for position, name in enumerate(self._names)}
        if (by_model := self._from_models.get(cell)) is None:
            return scores
        found = {
            name: [side.get(name, self._fallback) for side in by_model.scores] for name in by_model.scores[0]
        }
        return {**({} if by_model.named else scores), **found}

    def scores(self) -> dict[str, Array]:
        """For each metric, candidates x splits x (validation, training)."""
        by_model = [each for _, each in sorted(self._from_models.items())]
        named = [each for each in by_model if each.named]
        scores = {} if named else dict(zip(self._names, self._from_predictions, strict=True))
        for name in dict.fromkeys(name for each in named or by_model for name in each.scores[0]):
            scores[name] = self._gather(name, scores.get(name))
        return scores

    def model(self, cell: Cell) -> Any:
        """The fitted model, where models are kept and its fit did not fail."""
        return self._from_models[cell].model if cell in self._from_models else None

    def _gather(self, name: str, predicted: Array | None) -> Array:
        """As objects first, so that a scorer which returns integers gives integers."""
        table = np.full(self.shape, self._fallback, object) if predicted is None else predicted.astype(object)
        for cell, by_model in self._from_models.items():
            for side, scores in enumerate(by_model.scores):
                if name in scores:
                    table[cell][side] = scores[name]
        return np.array(table.tolist())

    def report_failures(self) -> None:
        if not self.traces:
            return
        failed, fits = len(self.traces), self.unscored.size
        counts = Counter(trace for _, trace in sorted(self.traces.items()))
        details = "Below are more details about the failures:\n" + "\n".join(
            f"{'-' * 80}\n{count} fits failed with the following error:\n{trace}"
            for trace, count in counts.items()
        )
        if failed == fits:
            raise ValueError(
                f"\nAll the {fits} fits failed.\nIt is very likely that your model is misconfigured.\n"
                f"You can try to debug the error by setting error_score='raise'.\n\n{details}"
            )
        warnings.warn(
            f"\n{failed} fits failed out of a total of {fits}.\nThe score on these train-test partitions for "
            f"these parameters will be set to {self.error_score}.\nIf these failures are not expected, "
            f"you can try to debug them by setting error_score='raise'.\n\n{details}",
            FitFailedWarning,
            stacklevel=2,
        )
