"""Every picture of a result or a comparison, and when it applies."""

from collections.abc import Callable
from typing import NamedTuple

from matplotlib.axes import Axes

from foldwise.report.plots import classes, folds, ranking, scores, searches, slices, values
from foldwise.report.subject import Subject


class Kind(NamedTuple):
    title: str
    draw: Callable[[Axes, Subject], str]  # gives the caption
    applies: Callable[[Subject], object] = lambda _: True


def _ranks(subject: Subject) -> bool:
    result = subject.result
    if subject.truth.task == "regression":
        return False
    metric = ranking.ranker(subject)
    return bool(metric.output(result.evidence.batch.outputs)) and not metric.obstacle(
        result.data, result.plan
    )


def _trained(subject: Subject) -> bool:
    metric = subject.score.name
    return any(metric in each and each[metric].train is not None for each in subject.models.values())


def _several_labels(subject: Subject) -> bool:
    return subject.truth.task != "regression" and subject.truth.positive is None


def _regression(subject: Subject) -> bool:
    return subject.truth.task == "regression"


KINDS = {
    "scores": Kind("The score and its interval", scores.scores),
    "differences": Kind("Paired differences", scores.differences, lambda s: s.comparison),
    "training": Kind("Training against {held_out}", scores.training, _trained),
    "folds": Kind("Which rows went where", folds.folds),
    "roc": Kind("ROC curve", ranking.roc, _ranks),
    "precision_recall": Kind("Precision against recall", ranking.precision_recall, _ranks),
    "calibration": Kind(
        "Calibration", classes.calibration, lambda s: "predict_proba" in s.result.evidence.batch.outputs
    ),
    "confusion": Kind("Confusion", classes.confusion, lambda s: s.truth.task == "classification"),
    "classes": Kind("Class by class", classes.classes, _several_labels),
    "predicted": Kind("Predicted against actual", values.predicted, _regression),
    "residuals": Kind("Residuals", values.residuals, _regression),
    "periods": Kind("Score by period", slices.periods, slices.has_periods),
    "by": Kind("Score at each value", slices.by, lambda s: s.by is not None),
    "tuning": Kind("Candidates", searches.tuning, lambda s: s.result.tuning),
}


def applying(subject: Subject) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.applies(subject)]
