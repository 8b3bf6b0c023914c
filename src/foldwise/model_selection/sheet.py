"""The scores, times and failures of a call, by candidate and split."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from foldwise.data import Array
from foldwise.model_selection.call import Call
from foldwise.model_selection.watch import Seen
from foldwise.predictions import Cell, Predictions, Tile


class Sheet:
    def __init__(self, call: Call, shape: tuple[int, int], training: bool) -> None:
        self.error_score = call.error_score
        self.shape = (*shape, 1 + training)  # the last axis: validation rows, training rows
        self.several = call.scorers.several
        self.seconds = np.zeros((*shape, 2))  # fitting, scoring
        self.traces: dict[Cell, str] = {}  # of the fits that failed
        self.unscored = np.zeros(shape, bool)  # fitted, but without predictions that can be scored
        self._names = list(call.scorers.each)
        self._read = np.full((len(self._names), *self.shape), self._fallback, float)
        self._seen: dict[Cell, Seen] = {}

    @property
    def _fallback(self) -> Any:
        return np.nan if self.error_score == "raise" else self.error_score

    def record(self, tile: Tile, part: Predictions, read: Sequence[str]) -> None:
        """Enter a tile's answers. `read` names the scorers along the third axis of its scores."""
        self.seconds[tile.cells] = part.seconds
        if part.scores is not None:
            candidates, splits = np.nonzero(part.succeeded)
            at = tile.candidates[candidates], tile.splits[splits]
            for position, name in enumerate(read):
                self._read[self._names.index(name)][at] = part.scores[candidates, splits, position]
        for (candidate, split), seen in part.seen.items():
            cell = int(tile.candidates[candidate]), int(tile.splits[split])
            self._seen[cell] = seen
            self.several |= seen.named
            if not read:
                self.seconds[cell][1] = seen.seconds
        for (candidate, split), failure in part.failures.items():
            cell = int(tile.candidates[candidate]), int(tile.splits[split])
            if failure.stage == "fit":
                self.traces[cell] = failure.trace
            else:
                self.unscored[cell] = True

    def cell(self, cell: Cell) -> dict[str, Sequence[Any]]:
        """One fit's scores: for each metric, on the validation rows and then on the training rows."""
        read = {name: self._read[position][cell] for position, name in enumerate(self._names)}
        if (seen := self._seen.get(cell)) is None:
            return read
        found = {name: [side.get(name, self._fallback) for side in seen.scores] for name in seen.scores[0]}
        return {**({} if seen.named else read), **found}

    def scores(self) -> dict[str, Array]:
        """For each metric, candidates x splits x (validation, training)."""
        seen = [each for _, each in sorted(self._seen.items())]
        named = [each for each in seen if each.named]
        scores = {} if named else dict(zip(self._names, self._read, strict=True))
        for name in dict.fromkeys(name for each in named or seen for name in each.scores[0]):
            scores[name] = self._gather(name, scores.get(name))
        return scores

    def model(self, cell: Cell) -> Any:
        """The fitted model, where models are kept and its fit did not fail."""
        return self._seen[cell].model if cell in self._seen else None

    def _gather(self, name: str, read: Array | None) -> Array:
        """As objects first, so that a scorer which returns integers gives integers."""
        table = np.full(self.shape, self._fallback, object) if read is None else read.astype(object)
        for cell, seen in self._seen.items():
            for side, scores in enumerate(seen.scores):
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
