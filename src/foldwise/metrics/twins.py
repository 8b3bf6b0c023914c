"""Vectorised equals of scikit-learn's named scorers, which own up to the folds that they cannot match."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.data import Array, Truth
from foldwise.metrics.base import Metric, side_by_side
from foldwise.metrics.batch import Batch, columns
from foldwise.metrics.catalogue import Kind, catalogue, kind_of, plain_name
from foldwise.metrics.counts import Counts

_SINGLE_OUTPUT = {"max_error", "poisson_deviance", "gamma_deviance"}
_OF_CLASS_ONE = {"precision", "recall", "f1", "jaccard", "average_precision"}
# scikit-learn refuses these, or defines them otherwise.
_UNLIKE: dict[Kind, set[str]] = {
    "numbers": set(),
    "two classes": {"roc_auc_ovr"},
    "more than two classes": {"roc_auc", "average_precision"},
    "several labels": {"neg_log_loss", "neg_brier_score", "roc_auc_ovr"},
}
_SUM_TOLERANCE = 1e-8  # stricter than scikit-learn's, at which it warns that probabilities do not sum to 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Twin(Metric):
    """Its folds are NaN wherever scikit-learn would warn, raise or use a special case.

    The tally is that of `inner`, then whether the fold is an ordinary one.
    """

    inner: Metric
    positive: int | None = None

    def tally(self, batch: Batch) -> Array:
        if batch.truth.positive != self.positive:
            batch = replace(batch, truth=replace(batch.truth, positive=self.positive))
        batch = replace(batch, outputs={o: batch.outputs[o] for o in [self.output(batch.outputs)] if o})
        tally = self.inner.tally(batch)
        return side_by_side(tally, self._ordinary(batch, tally)[..., None])

    def folds(self, tally: Array) -> Array:
        scores = self.inner.folds(tally[..., :-1])
        return np.where((tally[..., -1] == 1) & np.isfinite(scores), scores, np.nan)

    def _ordinary(self, batch: Batch, tally: Array) -> Array:
        ordinary: Array = batch.add(self._odd_entries(batch)) == 0
        if batch.w is not None:
            ordinary = ordinary & (batch.add(self._odd_weights(batch.w)[None]) == 0)
        if isinstance(self.inner, Counts):
            _, true, predicted = np.split(tally, 3, axis=-1)
            needed = true * predicted if self.name.startswith(("precision", "mcc")) else true
            return np.asarray(ordinary & (needed > 0).all(axis=-1))
        if self.reads != ("predict",):
            return np.asarray(ordinary & _has_every_class(batch))
        return ordinary

    def _odd_weights(self, weights: Array) -> Array:
        if self.name == "max_error":  # whose scorer takes none
            return np.ones(len(weights), bool)
        return weights <= 0 if self.name.endswith("_samples") else weights < 0

    def _odd_entries(self, batch: Batch) -> Array:
        values, task = self.read(batch), batch.truth.task
        if task == "regression":
            return np.zeros((1, values.shape[1]), bool)
        odd = ~np.isfinite(values)
        if self.reads == ("predict",):
            odd = values < 0 if task == "classification" else (values != 0) & (values != 1)
            if self.name.endswith("_samples"):
                odd = odd | (values.sum(axis=-1, keepdims=True) * batch.y.sum(axis=-1, keepdims=True) == 0)
        elif self.reads == ("predict_proba",):
            tolerance = max(_SUM_TOLERANCE, 8 * float(np.finfo(np.result_type(values, np.float32)).eps))
            odd |= (values < 0) | (values > 1) | (abs(values.sum(axis=-1, keepdims=True) - 1) > tolerance)
        return np.asarray(columns(odd).any(axis=-1))


def sklearn_twin(name: str, truth: Truth) -> Metric | None:
    """A metric such that `metric.sign * metric.folds(...)` is what the scorer of that name gives."""
    from sklearn.metrics import get_scorer_names

    kind = kind_of(truth)
    inner = catalogue(kind).get(plain_name(name))
    if inner is None or name in _UNLIKE[kind] or name not in get_scorer_names():
        return None
    if inner.name in _SINGLE_OUTPUT and truth.values.ndim > 1:
        return None
    positive = None
    if kind == "two classes":
        assert truth.classes is not None
        labels = truth.classes.tolist()
        if inner.name in _OF_CLASS_ONE and 1 not in labels:
            return None
        if len(labels) < 2 or (inner.name == "brier" and isinstance(labels[0], str)):
            return None
        positive = labels.index(1) if inner.name in _OF_CLASS_ONE else 1
    reads = ("predict_proba",) if name == "roc_auc_ovr" else inner.reads
    return Twin(
        name=inner.name, higher_is_better=inner.higher_is_better, reads=reads, inner=inner, positive=positive
    )


def _has_every_class(batch: Batch) -> Array:
    """Whether each segment has weight in every class, or on both sides of every label."""
    if batch.truth.task == "multilabel":
        marks = np.concatenate([batch.y == 0, batch.y == 1], axis=-1)
    else:
        assert batch.truth.classes is not None
        marks = batch.y[..., None] == np.arange(len(batch.truth.classes))
    return np.asarray((batch.add(batch.weigh(marks)) > 0).all(axis=-1))
