"""The scores, times and failures of a call, by candidate and split."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from foldwise.data import Array
from foldwise.model_selection.call import Call
from foldwise.model_selection.scorers import SOLE
from foldwise.predictions import Cell, Predictions, Tile


class Sheet:
    def __init__(self, call: Call, shape: tuple[int, int], training: bool) -> None:
        self.error_score = call.error_score
        self.shape = (*shape, 1 + training)  # the last axis: validation rows, training rows
        self.several = call.scorers.several
        self.seconds = np.zeros((*shape, 2))  # fitting, scoring
        self.traces: dict[Cell, str] = {}  # of the fits that failed
        self.unscored = np.zeros(shape, bool)  # fitted, but without predictions that can be scored
        self.models: dict[Cell, Any] = {}
        self._names = list(call.scorers.each)
        self._read = np.full((len(self._names), *self.shape), self._fallback, float)
        self._seen: dict[Cell, list[dict[str, Any]]] = {}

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
            self._seen[cell], self.models[cell] = seen.scores, seen.model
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
        """One fit's scores so far."""
        seen = self._seen.get(cell, [{}])
        read = {name: self._read[position][cell] for position, name in enumerate(self._names)}
        found = {name: [side.get(name, self._fallback) for side in seen] for name in seen[0]}
        return found if found and SOLE not in found and self._names == [SOLE] else {**read, **found}

    def scores(self) -> dict[str, Array]:
        """For each metric, candidates x splits x (validation, training)."""
        scores = dict(zip(self._names, self._read, strict=True))
        names = dict.fromkeys(name for _, sides in sorted(self._seen.items()) for name in sides[0])
        if self._names == [SOLE] and names.keys() - {SOLE}:  # a sole scorer that names its own metrics
            scores = {}
            names = {name: None for name in names if name != SOLE or self._beside_others(name)}
        for name in names:
            scores[name] = self._gather(name, scores.get(name))
        return scores

    def _beside_others(self, name: str) -> bool:
        return any(name in sides[0] and len(sides[0]) > 1 for sides in self._seen.values())

    def _gather(self, name: str, read: Array | None) -> Array:
        """As objects first, so that a scorer which returns integers gives integers."""
        table = np.full(self.shape, self._fallback, object) if read is None else read.astype(object)
        for cell, sides in self._seen.items():
            for side, scores in enumerate(sides):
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
