"""What a model that ignores the features would predict. It takes no fit, only the training targets."""

from dataclasses import replace

import numpy as np

from foldwise.data import Array
from foldwise.metrics import Batch
from foldwise.metrics.base import ratio
from foldwise.plan import Blocks, Partition
from foldwise.plan.rounds import Round
from foldwise.results.evidence import Evidence


def baseline(evidence: Evidence) -> Evidence:
    """The same run by each fold's training mean, or by its shares of the classes and the commonest one."""
    batch = evidence.batch
    means = np.concatenate([_training_means(batch, folds) for folds in evidence.plan.rounds])
    if batch.truth.task == "regression":
        answers = {"predict": means.reshape(-1, *batch.truth.values.shape[1:])}
    elif batch.truth.task == "multilabel":
        answers = {"predict": (means > 0.5).astype(np.int8), "predict_proba": means}
        answers["decision_function"] = means - 0.5
    else:
        answers = {"predict": means.argmax(axis=1), "predict_proba": means}
        answers["decision_function"] = means[:, 1] - means[:, 0] if means.shape[1] == 2 else means
    outputs = {output: answers[output].repeat(batch.sizes, axis=0)[None] for output in batch.outputs}
    return replace(evidence, batch=replace(batch, outputs=outputs, targets=batch.y), training=None)


def _training_means(batch: Batch, folds: Round) -> Array:
    """Folds x columns."""
    if isinstance(folds, Partition | Blocks):
        rows = np.flatnonzero(folds.labels >= 0)
        count = folds.count if isinstance(folds, Partition) else folds.trains.shape[1]
        sums = _sums(batch, rows, folds.labels[rows].astype(np.intp), count)
        sums = sums.sum(axis=0) - sums if isinstance(folds, Partition) else folds.trains @ sums
    else:
        sums = np.concatenate([_sums(batch, train, np.zeros(len(train), np.intp), 1) for train, _ in folds])
    return ratio(sums[:, 1:], sums[:, :1])


def _sums(batch: Batch, rows: Array, blocks: Array, count: int) -> Array:
    """For each block of these rows: its weight, and then its weighted sum of each class or column."""
    y, classes = batch.truth.values[rows], batch.truth.classes
    weight = np.ones(len(rows)) if batch.weight is None else batch.weight[rows]
    if classes is None:
        sums = [np.bincount(blocks, weight * column, count) for column in y.reshape(len(rows), -1).T]
    else:
        sums = list(
            np.bincount(y.astype(np.intp) * count + blocks, weight, len(classes) * count).reshape(-1, count)
        )
    return np.column_stack([np.bincount(blocks, weight, count), *sums])
