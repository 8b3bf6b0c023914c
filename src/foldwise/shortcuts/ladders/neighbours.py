"""Neighbour counts. The nearest k are the first of any longer list, unless a tie straddles the cut."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from foldwise.data import Array, Truth, take
from foldwise.fitting import fit
from foldwise.fitting.jobs import within_budget
from foldwise.request import Fold, Request
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.ladders.ladder import Ladder, Rung, Values, models, names, require_count

_KNOWN = names("algorithm leaf_size metric metric_params n_jobs n_neighbors p weights")
_TREE_COLUMNS = 15  # up to which algorithm="auto" builds a tree for these metrics
_TREE_METRICS = ("euclidean", "manhattan", "chebyshev")


class NeighbourCounts(Ladder):
    name = "neighbour counts"
    varied = ("n_neighbors", "weights")
    known: ClassVar = {"sklearn.KNeighborsClassifier": _KNOWN, "sklearn.KNeighborsRegressor": _KNOWN}

    def admit(self, params: Mapping[str, Any], request: Request) -> None:
        require_count(params, "n_neighbors")
        if params["weights"] not in ("uniform", "distance"):
            raise Declined('weights is neither "uniform" nor "distance"')
        if not isinstance(params["metric"], str) or params["metric"] in ("precomputed", "nan_euclidean"):
            raise Declined("the metric is precomputed, code, or allows missing values")
        if request.training == "all" and params["metric"] in ("cosine", "correlation"):
            raise Declined("the metric rounds the training rows' distances to themselves in its own way")

    def check(self, request: Request) -> None:
        super().check(request)
        assert request.data.truth is not None
        classifies = hasattr(models(request)[0].template, "predict_proba")
        if request.data.truth.task != ("classification" if classifies else "regression"):
            raise Declined("the target is neither one column of classes nor numbers for a regressor")

    def climb(self, tile: Request, fold: Fold) -> Iterator[Rung]:
        steps = models(tile)
        # From half of the rows on, the model changes its way of searching, and later refuses.
        rungs = sorted(
            (step.params["weights"], int(step.params["n_neighbors"]), position)
            for position, step in enumerate(steps)
            if step.params["n_neighbors"] < len(fold.train) // 2
        )
        if not rungs:
            raise Declined("the neighbours are half of the training rows or more")
        _, most, top = max(rungs, key=lambda rung: rung[1])
        data = tile.data_for(tile.candidates[0])
        assert data.truth is not None
        fitted = fit(steps[top].build(), data, fold.train)
        model = fitted.model
        tree = _has_tree(model, data.X)
        # The top rung's own search breaks its ties rightly. Only a classifier's brute force under other
        # metrics searches another way, and there one more neighbour shows the ties.
        depth = most + (not tree and model.effective_metric_ != "euclidean")
        with within_budget(model, fitting=False):
            distances, nearest = model.kneighbors(take(data.X, fold.rows), depth)
        poll = _Poll(distances, data.truth.take(fold.train[nearest]))
        for weights, count, position in rungs:
            values, unsure = poll.result(weights, count)
            if unsure.any():
                # The model decides for itself. A tree answers each row alone, but the rounding of
                # brute force, and so its ties, may depend on which rows are asked together.
                asked = unsure if tree else slice(None)
                model.set_params(n_neighbors=count, weights=weights)
                for output, own in fitted.predict(data.X, fold.rows[asked], tile.outputs).items():
                    values[output][asked] = own
            yield Rung(position, {output: values[output] for output in tile.outputs}, fitted.notes)


class _Poll:
    """The votes of each row's neighbours, nearest first. Counts are asked for in rising order."""

    def __init__(self, distances: Array, voters: Truth) -> None:
        self.distances, self.targets, self.classes = distances, voters.values, voters.classes
        self.rounding = 4 * distances.shape[1] * np.finfo(distances.dtype).eps
        self.contested = _contested(distances, self.targets, self.rounding)
        self.tallies: dict[str, tuple[int, Array, Array]] = {}

    def result(self, weights: str, count: int) -> tuple[Values, Array]:
        """The outputs for the nearest `count`, and the rows in which a tie may decide them."""
        totals, mass = self._tally(weights, count)
        shares, unsure = (totals.T / mass).T, self.contested[:, count - 1]
        if self.classes is None:
            return {"predict": shares}, unsure
        if weights == "distance":
            leaders = shares >= shares.max(axis=1, keepdims=True) - self.rounding
            unsure = unsure | (leaders.sum(axis=1) > 1)
        return {"predict": totals.argmax(axis=1), "predict_proba": shares}, unsure

    def _tally(self, weights: str, count: int) -> tuple[Array, Array]:
        rows = np.arange(len(self.targets))
        shape = self.targets.shape[2:] if self.classes is None else self.classes.shape
        done, totals, mass = self.tallies.get(weights) or (
            0,
            np.zeros((len(rows), *shape)),
            np.zeros(len(rows)),
        )
        for rank in range(done, count):
            weight = 1.0 if weights == "uniform" else self._closeness(rank)
            mass += weight
            if self.classes is None:
                totals += (self.targets[:, rank].T * weight).T
            else:
                totals[rows, self.targets[:, rank]] += weight
        self.tallies[weights] = count, totals, mass
        return totals, mass

    def _closeness(self, rank: int) -> Array:
        """The inverse distance; but where a row has neighbours at no distance, they alone vote."""
        with np.errstate(divide="ignore"):
            nearest, inverse = 1 / self.distances[:, 0], 1 / self.distances[:, rank]
        return np.where(np.isinf(nearest), np.isinf(inverse), inverse)


def _contested(distances: Array, targets: Array, rounding: float) -> Array:
    """Whether a cut after each neighbour falls among equally distant ones, whose targets may differ."""
    contested = np.zeros(distances.shape, bool)
    tied = np.diff(distances, axis=1) <= rounding * distances[:, 1:]
    rows = tied.any(axis=1)
    if rows.any():
        tied, targets = tied[rows], targets[rows]
        runs = np.cumsum(np.column_stack([np.ones(len(tied), bool), ~tied])).reshape(len(tied), -1)
        differ = (targets[:, 1:] != targets[:, :-1]).reshape(*tied.shape, -1).any(axis=2)
        mixed = np.zeros(runs[-1, -1] + 1, bool)
        mixed[runs[:, 1:][tied & differ]] = True
        mixed[runs[:, -1]] = True  # the last run may go on beyond the list
        contested[rows, :-1] = tied & mixed[runs[:, 1:]]
    return contested


def _has_tree(model: Any, X: Any) -> bool:
    """False where in doubt."""
    automatic = model.n_features_in_ <= _TREE_COLUMNS and model.effective_metric_ in _TREE_METRICS
    dense = not sparse.issparse(X) and not hasattr(X, "sparse")
    return bool(dense and (automatic if model.algorithm == "auto" else model.algorithm != "brute"))
