"""Fitting every candidate of a tile on every fold, and predicting from the fits that can be vouched for."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.utils.class_weight import compute_class_weight

from foldwise.data import Array
from foldwise.predictions import Output, Predictions
from foldwise.request import Fold, Request
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.logistic.design import Design, design
from foldwise.shortcuts.logistic.lbfgs import minimise
from foldwise.shortcuts.logistic.loss import LogLoss, scores

_MOST_STEPS = 1000  # far below SciPy's own limit on evaluations
_TIE = 1e-12  # between two scores


def answer(tile: Request) -> Predictions:
    *before, _ = tile.candidates[0].steps
    folds, predictions = list(tile.folds()), tile.blank()
    features = design(tile.data.X, len(tile.data), folds, before[0].params if before else None)
    loss, candidate = _problems(tile, features, predictions.declined)
    params = [each.steps[-1].params for each in tile.candidates]
    tolerance, limit = (np.array([each[name] for each in params])[candidate] for name in ("tol", "max_iter"))
    # scikit-learn warns even where the last step that it may take converges.
    most_steps = np.minimum(limit - 1, _MOST_STEPS)
    unknowns, solved = minimise(loss, int(np.prod(loss.shape)), tolerance, most_steps)
    if not solved.all():
        predictions.declined.add("logistic: some fits converge too slowly, or on a path that rounding steers")
    place = np.empty(len(tile.data), np.intp)
    place[features.rows] = np.arange(len(features.rows))
    for number, fold in enumerate(folds):
        if len(problems := np.flatnonzero(solved & (loss.fold == number))):
            found = scores(features.X[place[fold.rows]], *loss.unscaled(problems, unknowns[problems]))
            _write(tile, fold, candidate[problems], found, predictions)
    return predictions


def _problems(tile: Request, features: Design, declined: set[str]) -> tuple[LogLoss, Array]:
    """The loss of each cell that scikit-learn would fit without complaint, and that cell's candidate."""
    assert tile.data.truth is not None and tile.data.truth.classes is not None
    classes, params = tile.data.truth.classes, tile.candidates[0].steps[-1].params
    rows = features.rows[: features.counts.shape[1]]
    labels, targets = _labels(tile, rows)
    weight = None if tile.data.weight is None else tile.data.weight[rows].astype(float)
    if weight is not None and not (np.isfinite(weight) & (weight >= 0)).all():
        raise Declined("some weights are negative or not finite")
    totals = np.array(
        [
            [
                np.bincount(target, counts if weight is None else counts * weight, len(classes))
                for target in labels
            ]
            for counts in features.counts
        ]
    )[:, targets]
    class_weight = _class_weight(params["class_weight"], classes, totals)
    # scikit-learn warns of a target in which most rows have a class of their own.
    sizes = features.counts.sum(axis=1, keepdims=True)
    complete = (totals > 0).all(axis=2) & ((sizes <= 20) | (sizes >= 2 * len(classes)))
    if not complete.all():
        declined.add("logistic: a fold has too few training rows of some class")
    if not features.exact.all():
        declined.add("logistic: a column barely varies in a fold's training rows")
    fold, candidate = np.nonzero(complete & features.exact[:, None])
    if not len(fold):
        raise Declined("every fold lacks a class, or has a column that barely varies")
    class_weight = class_weight[fold, candidate]
    total = np.vecdot(class_weight, totals[fold, candidate])
    penalty = 1 / (total * np.array([each.steps[-1].params["C"] for each in tile.candidates])[candidate])
    shares, target = class_weight / total[:, None], targets[candidate]
    return LogLoss(
        features, labels, weight, fold, target, shares, penalty, params["fit_intercept"]
    ), candidate


def _labels(tile: Request, rows: Array) -> tuple[Array, Array]:
    """These rows' classes under each permutation of the target, and which one each candidate has."""
    truth = tile.data.truth
    assert truth is not None and truth.classes is not None
    shuffles = {id(candidate.shuffle): candidate.shuffle for candidate in tile.candidates}
    kind, numbers = np.min_scalar_type(len(truth.classes)), {key: at for at, key in enumerate(shuffles)}
    labels = [truth.values[order()[rows] if order else rows].astype(kind) for order in shuffles.values()]
    return np.array(labels), np.array([numbers[id(candidate.shuffle)] for candidate in tile.candidates])


def _class_weight(wanted: Any, classes: Array, totals: Array) -> Array:
    if wanted == "balanced":
        return np.asarray(totals.mean(axis=2, keepdims=True) / totals)
    weights = compute_class_weight(wanted, classes=classes, y=classes) if wanted else np.ones(len(classes))
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise Declined("some class weights are not positive")
    return np.broadcast_to(weights, totals.shape)


def _write(tile: Request, fold: Fold, candidates: Array, found: Array, predictions: Predictions) -> None:
    """Leave out a model with a row whose class would be chosen by rounding."""
    margins = np.abs(found) if found.shape[1] == 1 else found.max(axis=1, keepdims=True) - found
    clear = (margins > _TIE).sum(axis=(1, 2)) == max(found.shape[1] - 1, 1) * found.shape[2]
    if not clear.all():
        predictions.declined.add("logistic: a row lies on the boundary between two classes")
    for output in tile.outputs:
        for candidate, values in zip(candidates[clear].tolist(), _output(output, found[clear]), strict=True):
            predictions.write(output, candidate, fold.at, values)
    predictions.answered[candidates[clear, None], fold.splits] = True


def _output(output: Output, found: Array) -> Any:
    if found.shape[1] > 2:
        if output == "predict":
            return found.argmax(axis=1)
        return (softmax(found, axis=1) if output == "predict_proba" else found).transpose(0, 2, 1)
    if output == "predict_proba":
        second = expit(found[:, 0])
        return np.stack([1 - second, second], axis=2)
    return (found[:, 0] > 0).astype(np.intp) if output == "predict" else found[:, 0]
