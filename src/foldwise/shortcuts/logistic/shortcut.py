"""Claiming logistic regressions, and cutting their folds and candidates into batches."""

from collections.abc import Hashable
from math import ceil, log2

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import type_of_target

from foldwise.candidate import Candidate
from foldwise.data import take
from foldwise.predictions import Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts.base import TILE_BYTES, Declined, Shortcut
from foldwise.shortcuts.logistic.batch import answer
from foldwise.shortcuts.logistic.lbfgs import MEMORY
from foldwise.shortcuts.logistic.pipelines import require_plain
from foldwise.shortcuts.logistic.settings import RULES
from foldwise.shortcuts.moments.rules import require

_SHAPES = [LogisticRegression], [StandardScaler, LogisticRegression]
_FEWEST = 3  # fits in a batch, for it to beat fitting each
_PLENTY = 32  # fits in a batch, beyond which matrix products get no cheaper
_WORTH_A_CORE = 2**17  # rows x fits
_THINNEST = 0.25  # the mean share of the rows that a fold trains on, for folds to gain from one pass over all


class Logistic(Shortcut):
    name = "logistic"

    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        if [step.kind for step in candidate.steps] not in _SHAPES:
            return None
        for step in candidate.steps:
            require(step, RULES[step.kind])
        return id(candidate.model), *(
            step.key("C", "tol", "max_iter", "random_state") for step in candidate.steps
        )

    def check(self, request: Request) -> None:
        data = request.data
        if (
            data.truth is None
            or data.truth.task != "classification"
            or len(getattr(data.X, "shape", ())) != 2
        ):
            raise Declined("it serves one column of classes and a table of numbers")
        require_plain(request.candidates)
        folds, candidates = _batch_shape(request)
        if folds * candidates < _FEWEST:
            raise Declined("too few fits can share their rows")

    def prepare(self, request: Request) -> None:
        data = request.data
        assert data.truth is not None and data.truth.classes is not None
        some = take(data.y, np.arange(1))
        kinds = {type_of_target(labels) for labels in (some, data.truth.classes)}
        if np.ndim(some) != 1 or not kinds <= {"binary", "multiclass"}:
            raise Declined("scikit-learn would not take the target as it is")
        if data.weight is not None and not (np.isfinite(data.weight) & (data.weight >= 0)).all():
            raise Declined("some weights are negative or not finite")

    def tiles(self, request: Request) -> list[Tile]:
        folds, candidates = _batch_shape(request)
        whole, twins = request.whole, request.twins
        batches = np.array_split(whole.candidates, ceil(len(whole.candidates) / candidates))
        runs = np.array_split(np.arange(len(twins)), ceil(len(twins) / folds))
        return [
            Tile(batch, np.sort(np.concatenate([twins[at] for at in run])))
            for run in runs
            for batch in batches
        ]

    def predict(self, state: None, tile: Request) -> Predictions:
        with np.errstate(all="ignore"):
            return answer(tile)


def _batch_shape(request: Request) -> tuple[int, int]:
    """How many folds and how many candidates to fit together."""
    data, folds, candidates = request.data, len(request.splits), len(request.candidates)
    assert data.truth is not None and data.truth.classes is not None
    rows, classes = len(data), len(data.truth.classes)
    history = 8 * (2 * MEMORY + 10) * (data.X.shape[1] + 1) * (1 if classes == 2 else classes)
    each = max(history, rows, 24 * classes * int(request.scored_sizes.max()))  # bytes
    most = max(min(max(_PLENTY, 8 * _WORTH_A_CORE // rows), 4 * TILE_BYTES // each), 1)
    candidates = min(candidates, most)
    if request.plan.train_sizes[request.splits].mean() < _THINNEST * rows:
        return 1, candidates
    # A power of two of runs fills the cores evenly, and rounds alike however many they are.
    runs = 2 ** ceil(log2(ceil(folds / (most // candidates))))
    if runs == 1 and folds * candidates >= max(2 * _WORTH_A_CORE / rows, 2 * _FEWEST):
        runs = 2
    return ceil(folds / runs), candidates
