"""ROC and precision-recall curves. Like AUC, they are taken within each fold and then averaged."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from foldwise.data import Array
from foldwise.data.positions import sampled, spaced
from foldwise.metrics.base import mean_of_defined
from foldwise.metrics.catalogue import catalogue, kind_of
from foldwise.metrics.ranking import Ranking
from foldwise.report import phrases
from foldwise.report.plots import style
from foldwise.report.subject import Subject, weights
from foldwise.text import quote

GRID = np.linspace(0, 1, 201)
_MOST_FOLDS, _MOST_LINES = 50, 50
_MOST_SCORES = 1_000_000  # rows x classes, which are sorted

# From the weight of the positives and of the negatives above each threshold, to a height at each of GRID.
Shape = Callable[[Array, Array], Array]


def roc(ax: Axes, subject: Subject) -> str:
    ax.plot([0, 1], [0, 1], **style.DASHED)
    caption = _draw(ax, subject, _roc, "roc_auc")
    ax.set(xlabel="False positive rate", ylabel="True positive rate")
    return f"{caption} The dashed line is chance."


def precision_recall(ax: Axes, subject: Subject) -> str:
    caption, batch = _draw(ax, subject, _precision, "average_precision"), subject.first_repeat
    ax.set(xlabel="Recall", ylabel="Precision")
    if batch.truth.positive is None:
        return caption
    share = np.average(batch.y[0] == batch.truth.positive, weights=batch.w)
    ax.plot([0, 1], [share, share], **style.DASHED)
    return f"{caption} The dashed line is chance: the share of that class, {phrases.share(share)}."


def ranker(subject: Subject) -> Ranking:
    metric = catalogue(kind_of(subject.truth))["roc_auc"]
    assert isinstance(metric, Ranking)
    return metric


def _draw(ax: Axes, subject: Subject, shape: Shape, metric: str) -> str:
    curves, thinned = _curves(subject, shape)
    means, names = mean_of_defined(curves), phrases.labels(subject.truth)
    if len(curves) == 1:
        who = f"For the class {quote(names[subject.truth.positive or 0])}." if len(names) > 1 else ""
        _bundle(ax, curves[0].T, "one fold", "mean of the folds")
    else:
        noun = "label" if subject.truth.task == "multilabel" else "class"
        who = f"Each {noun} against the rest{', averaged over the folds' if curves.shape[2] > 1 else ''}."
        if len(curves) > len(style.SERIES):
            _bundle(ax, means, f"one {noun}", "mean")
        else:
            lines = [_line(ax, mean, colour) for mean, colour in zip(means, style.SERIES, strict=False)]
            short = max(map(len, names)) <= 8
            style.legend(
                ax, 3 if short else 2, handles=lines, labels=[style.label(name, 15) for name in names]
            )
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    style.shares(ax.xaxis)
    style.shares(ax.yaxis)
    if metric in subject.result:
        who += f" The area under the curve, {metric}, is {phrases.number(subject.result[metric].value)}."
    return who + (" Drawn from a sample of the rows." if thinned else "")


def _bundle(ax: Axes, curves: Array, each: str, mean: str) -> None:
    middle = _line(ax, mean_of_defined(curves.T), style.BLUE)
    if len(curves) > 1:
        shown = [np.column_stack([GRID, curves[at]]) for at in spaced(len(curves), _MOST_LINES)]
        thin = ax.add_collection(LineCollection(shown, colors=style.PALE, linewidths=0.8, zorder=1.8))
        style.legend(ax, handles=[middle, thin], labels=[mean, each])


def _line(ax: Axes, heights: Array, colour: str) -> Any:
    return ax.plot(GRID, heights, color=colour, lw=1.8)[0]


def _curves(subject: Subject, shape: Shape) -> tuple[Array, bool]:
    """Classes x GRID x folds, NaN where a fold lacks a side; and whether any row was left out."""
    batch = whole = subject.result.evidence.batch
    columns = 1 if subject.truth.positive is not None else len(phrases.labels(subject.truth))
    if len(batch.segments) > _MOST_FOLDS:
        chosen = batch.segments.positions(spaced(len(batch.segments), _MOST_FOLDS))
        batch = batch.take(chosen)
    if (entries := len(batch.segments.rows)) * columns > _MOST_SCORES:
        batch = batch.take(sampled(entries, _MOST_SCORES // columns))
    spans = [slice(*bounds) for bounds in pairwise(batch.segments.bounds) if bounds[1] > bounds[0]]
    weight = weights(batch)
    curves = [
        [_curve(has[0, span], score[0, span], weight[span], shape) for span in spans]
        for has, score in ranker(subject).sides(batch)
    ]
    return np.array(curves).transpose(0, 2, 1), batch is not whole


def _curve(has: Array, score: Array, weight: Array, shape: Shape) -> Array:
    order = np.argsort(-score)
    score, weight, has = score[order], weight[order], has[order]
    ends = np.append(score[1:] != score[:-1], True)  # tied rows pass a threshold together
    right, wrong = np.cumsum(weight * has)[ends], np.cumsum(weight * ~has)[ends]
    return shape(right, wrong) if right[-1] > 0 and wrong[-1] > 0 else np.full(len(GRID), np.nan)


def _roc(right: Array, wrong: Array) -> Array:
    heights = np.interp(GRID, np.append(0, wrong / wrong[-1]), np.append(0, right / right[-1]))
    return np.append(0, heights[1:])


def _precision(right: Array, wrong: Array) -> Array:
    """At the first threshold that reaches each recall, so that the area is the average precision."""
    at = np.searchsorted(right / right[-1], GRID.clip(min=np.finfo(float).tiny))
    return np.asarray(right[at] / (right[at] + wrong[at]))
