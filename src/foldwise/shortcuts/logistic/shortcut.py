"""Claiming logistic regressions, and cutting their folds and candidates into batches."""

from collections.abc import Hashable
from math import ceil, log2

import numpy as np
from scipy import sparse
from sklearn.utils.multiclass import type_of_target

from foldwise.candidate import Candidate
from foldwise.data import take
from foldwise.predictions import Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts.base import TILE_BYTES, Declined, Shortcut
from foldwise.shortcuts.logistic.batch import answer
from foldwise.shortcuts.logistic.design import numbers
from foldwise.shortcuts.logistic.lbfgs import MEMORY
from foldwise.shortcuts.logistic.settings import RULES
from foldwise.shortcuts.rules import require

_SHAPES = ["sklearn.LogisticRegression"], ["sklearn.StandardScaler", "sklearn.LogisticRegression"]
_VARIED = "C", "tol", "max_iter", "random_state"
# The fits that a row must serve in a batch, on average, for the batch to beat fitting each.
_FEWEST_DENSE, _FEWEST_SPARSE = 2, 4
_PLENTY = 32  # fits in a batch, beyond which matrix products get no cheaper
_WORTH_A_CORE = 2**17  # rows x fits
_THINNEST = 0.25  # the share of the rows that folds must train on, to gain from one pass over all


class Logistic(Shortcut):
    name = "logistic"

    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        if not is_logistic(candidate):
            return None
        for step in candidate.steps:
            require(step, RULES[step.label])
        return id(candidate.model), tuple(step.key(*_VARIED) for step in candidate.steps)

    def check(self, request: Request) -> None:
        X, truth = request.data.X, request.data.truth
        if truth is None or truth.task != "classification" or len(getattr(X, "shape", ())) != 2:
            raise Declined("it serves one column of classes and a table of numbers")
        folds, candidates = _batch_shape(request)
        fewest = _FEWEST_SPARSE if sparse.issparse(X) else _FEWEST_DENSE
        if round(candidates * max(folds * _trained_share(request), 1), 1) < fewest:
            raise Declined("too few fits can share their rows")

    def prepare(self, request: Request) -> None:
        data = request.data
        assert data.truth is not None and data.truth.classes is not None
        first = request.plan.train(request.splits[0])[:1]
        numbers(take(data.X, first))
        some = take(data.y, first)
        # Twice each, since labels that are nearly all distinct draw a warning.
        kinds = {type_of_target(labels) for labels in (some, data.truth.classes.repeat(2))}
        if np.ndim(some) != 1 or len(data.truth.classes) < 2 or not kinds <= {"binary", "multiclass"}:
            raise Declined("scikit-learn would not take the target as it is")

    def tiles(self, request: Request) -> list[Tile]:
        folds, candidates = _batch_shape(request)
        batches = np.array_split(request.whole.candidates, ceil(len(request.candidates) / candidates))
        runs = np.array_split(np.arange(len(request.twins)), ceil(len(request.twins) / folds))
        splits = [np.sort(np.concatenate([request.twins[at] for at in run])) for run in runs]
        return [Tile(batch, run) for run in splits for batch in batches]

    def predict(self, state: None, tile: Request) -> Predictions:
        with np.errstate(all="ignore"):
            return answer(tile)


def is_logistic(candidate: Candidate) -> bool:
    return [step.label for step in candidate.steps] in _SHAPES


def _trained_share(request: Request) -> float:
    return float(request.plan.train_sizes[request.splits].mean() / len(request.data))


def _batch_shape(request: Request) -> tuple[int, int]:
    """How many folds and how many candidates to fit together."""
    folds, rows, most = len(request.splits), len(request.data), _most_fits(request)
    candidates = min(len(request.candidates), most)
    if _trained_share(request) < _THINNEST:
        return 1, candidates
    # A power of two of runs fills the cores evenly, and rounds alike however many they are.
    runs = 2 ** ceil(log2(ceil(folds / (most // candidates))))
    if runs == 1 and folds * candidates >= max(2 * _WORTH_A_CORE / rows, 10):
        runs = 2
    return ceil(folds / runs), candidates


def _most_fits(request: Request) -> int:
    """In one batch: as many as gain from it, within a memory budget that grows with a very long table."""
    data, rows = request.data, len(request.data)
    assert data.truth is not None and data.truth.classes is not None
    classes = len(data.truth.classes)
    history = (2 * MEMORY + 10) * (data.X.shape[1] + 1) * (1 if classes == 2 else classes)
    held = history + rows + 3 * classes * int(request.scored_sizes.max())
    room = max(4 * TILE_BYTES, 128 * rows) // (8 * held)
    return int(max(min(max(_PLENTY, 8 * _WORTH_A_CORE // rows), room), 1))
