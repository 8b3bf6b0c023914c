"""The engine as a call runs it: with scikit-learn's errors, and with no more cost a fit than its loop has.

The fitting loop is still `Refit`'s. Its jobs are larger, and leave out work that would repeat.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import sklearn

from foldwise.candidate import all_parts, library
from foldwise.data import Array, take
from foldwise.engine import Engine
from foldwise.model_selection.arguments.weights import CONVENTIONAL
from foldwise.predictions import Failure, Predictions, Tile
from foldwise.request import Fold, Request
from foldwise.shortcuts import Job, Refit
from foldwise.shortcuts.serve import Done

_ROWS_A_TILE = 2**17  # to predict; beyond them a job's own cost is nothing beside its fits


@dataclass(frozen=True)
class FatalStages:
    """The stages whose failures end a call with the model's own error."""

    fit: bool
    predict: bool

    def check(self, failure: Failure | None) -> None:
        if failure and getattr(self, failure.stage):
            raise failure.error


def engine_for(
    engine: Engine,
    fatal: FatalStages,
    after: Callable[[Job, Predictions], None] | None = None,
    singly: bool = False,
) -> Engine:
    """The engine of a call: it stops at the failures that raise, and calls `after` as each job ends.

    With `singly`, a job never holds more than one plain fit.
    """

    def execute(request: Request, jobs: list[Job], done: Done) -> None:
        def finish(job: Job, tile: Request, part: Predictions) -> None:
            for failure in part.failures.values():
                fatal.check(failure)
            done(job, tile, part)
            if after:
                after(job, part)

        engine.executor(request, jobs, finish)

    refit = _BatchedRefit(fatal if engine.cores is None and engine.execute is None and not singly else None)
    return replace(engine, execute=execute, shortcuts=(*engine.shortcuts[:-1], refit))


@dataclass(frozen=True)
class _BatchedRefit(Refit):
    """Many splits to a job, which share one shuffle of the target and one check of the parameters."""

    fatal: FatalStages | None  # where fits run one at a time, so that a job may hold many

    def tiles(self, request: Request) -> list[Tile]:
        if self.fatal is None:
            return super().tiles(request)
        candidates, splits = request.whole
        # Each job shuffles the whole target anew.
        shuffled = any(candidate.shuffle for candidate in request.candidates)
        rows = max(_ROWS_A_TILE, 2 * len(request.data) * shuffled)
        step = max(1, rows // max(1, int(request.scored_sizes.max())))
        runs = [splits[start : start + step] for start in range(0, len(splits), step)]
        return [Tile(one, run) for one in candidates[:, None] for run in runs]

    def predict(self, state: Any, tile: Request) -> Predictions:
        (candidate,) = tile.candidates
        data = tile.data_for(candidate)
        scores_training = tile.training == "all" or getattr(tile.watch, "training", False)
        # A model of an unusual kind may tell its training set by identity.
        if scores_training and (data.truth is None or _leaves_rows_alone(tile)):
            data = replace(data, X=_Remembered(data.X))
        if data is tile.data:
            return super().predict(state, tile)
        return super().predict(state, tile.recast((replace(candidate, shuffle=None),), data))

    def refit(self, tile: Request, position: int, fold: Fold, predictions: Predictions) -> None:
        # Parameters that one fit has accepted need no second check.
        checked = bool(fold.splits[0]) and not predictions.failures and tile.data.truth is not None
        with sklearn.config_context(skip_parameter_validation=checked or None):
            super().refit(tile, position, fold, predictions)
        if self.fatal and predictions.failures:
            self.fatal.check(predictions.failures.get((position, int(fold.splits[0]))))


def _leaves_rows_alone(tile: Request) -> bool:
    """Whether no part of a model can work in place: none is the user's own code, or told not to copy."""
    for part in all_parts(tile.candidates):
        if library(part) not in {*CONVENTIONAL, "builtins", "numpy"} or callable(part):
            return False
        if not all(getattr(part, name, True) for name in ("copy", "copy_X", "copy_x", "copy_X_train")):
            return False
    return not any("copy" in name for candidate in tile.candidates for name in candidate.params)


class _Remembered:
    """Features that give the rows of a fold once, however often they are asked for."""

    def __init__(self, X: Any) -> None:
        self.X, self.shape = X, getattr(X, "shape", None) or (len(X),)
        self.latest: deque[tuple[Array, Any]] = deque(maxlen=2)

    def __getitem__(self, rows: Array) -> Any:
        for known, taken in self.latest:
            if known is rows:
                return taken
        self.latest.append((rows, take(self.X, rows)))
        return self.latest[-1][1]
