"""Made-up targets and predictions of every kind."""

import numpy as np
from scipy.special import expit, softmax

from foldwise.data import Data, Truth
from foldwise.metrics import Batch, choose_metrics
from foldwise.plan import Partition, Plan

KINDS = "numbers", "outputs", "binary", "classes", "labels"


def made_up(kind, rows=60, candidates=2, seed=0, decimals=1):
    """A truth, and outputs of candidates x rows x ..., rounded so that scores tie."""
    rng = np.random.default_rng(seed)
    if kind in ("numbers", "outputs"):
        y = rng.uniform(1, 5, (rows,) if kind == "numbers" else (rows, 3))
        return Truth("regression", y), {"predict": y * rng.lognormal(0, 0.3, (candidates, *y.shape))}
    if kind == "labels":
        y = rng.integers(2, size=(rows, 3))
        margins = (y - 0.5 + rng.normal(size=(candidates, rows, 3))).round(decimals)
        outputs = {
            "predict": (margins > 0) * 1,
            "predict_proba": expit(margins),
            "decision_function": margins,
        }
        return Truth("multilabel", y), outputs
    count = 2 if kind == "binary" else 4
    y = rng.permutation(rows) % count
    margins = (np.eye(count)[y] + rng.normal(size=(candidates, rows, count))).round(decimals)
    outputs = {
        "predict": margins.argmax(axis=-1),
        "predict_proba": softmax(margins, axis=-1),
        "decision_function": margins[..., 1] - margins[..., 0] if count == 2 else margins,
    }
    return Truth("classification", y, np.arange(count), 1 if count == 2 else None), outputs


def plan_of(*labels, kind="kfold"):
    rounds = tuple(Partition(np.asarray(each), int(max(each)) + 1) for each in labels)
    return Plan(rounds, len(labels[0]), kind)


def one_by_one(rows):
    return plan_of(np.arange(rows), kind="leave_one_out")


def batch_of(truth, outputs, plan, weight=None):
    segments = plan.validations(np.arange(len(plan)))
    return Batch(
        truth, segments, {name: values[:, segments.rows] for name, values in outputs.items()}, weight
    )


def chosen(asked, truth, plan, available=("predict", "predict_proba"), weight=None):
    return choose_metrics(asked, Data(truth.values, truth.values, truth, weight), plan, tuple(available))


def value_of(asked, truth, outputs, plan, weight=None):
    (metric,), _ = chosen(asked, truth, plan, outputs, weight)
    return metric.value(metric.tally(batch_of(truth, outputs, plan, weight)), plan)
