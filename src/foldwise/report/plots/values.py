"""A regression's predictions, row by row."""

import numpy as np
from matplotlib.axes import Axes

from foldwise.data import Array
from foldwise.data.positions import sampled
from foldwise.report.plots import style
from foldwise.report.subject import Subject, weights

_MOST_POINTS, _MOST_AVERAGED = 1_500, 100_000
_LEAST_IN_BIN = 40


def predicted(ax: Axes, subject: Subject) -> str:
    said, actual, _ = _pairs(subject, _MOST_POINTS)
    _cloud(ax, said, actual)
    if len(said):
        ends = min(said.min(), actual.min()), max(said.max(), actual.max())
        ax.plot(ends, ends, **style.DASHED)
    ax.set_ylabel("Actual")
    return f"{_shown(subject)} On the dashed line a prediction is exact."


def residuals(ax: Axes, subject: Subject) -> str:
    said, actual, _ = _pairs(subject, _MOST_POINTS)
    _cloud(ax, said, actual - said)
    ax.axhline(0, **style.DASHED)
    ax.set_ylabel("Actual − predicted")
    said, actual, weight = _pairs(subject, _MOST_AVERAGED)
    if len(said) < 4 * _LEAST_IN_BIN:
        return _shown(subject)
    x, y = style.binned_means(said, actual - said, weight, _LEAST_IN_BIN)
    ax.plot(x, y, color=style.ORANGE, lw=1.8, marker="o", ms=3.5, mew=0, label="mean of similar predictions")
    style.legend(ax)
    return f"{_shown(subject)} Where the mean lies above 0, the model predicts too little."


def _pairs(subject: Subject, most: int) -> tuple[Array, Array, Array]:
    """The predictions, targets and weights of at most this many rows."""
    batch = subject.first_repeat
    rows = sampled(len(batch.segments.rows), most)
    said, actual = (
        each[0, rows].reshape(len(rows), -1)[:, subject.output].astype(float)
        for each in (batch.outputs["predict"], batch.y)
    )
    weight = weights(batch)[rows]
    kept = np.isfinite(said) & (weight > 0)
    return said[kept], actual[kept], weight[kept]


def _cloud(ax: Axes, x: Array, y: Array) -> None:
    few = len(x) < 300
    style.dots(ax, x, y, size=4 if few else 3, alpha=0.65 if few else 0.35)
    ax.set_xlabel("Predicted")
    style.numbers(ax.xaxis)
    style.numbers(ax.yaxis)


def _shown(subject: Subject) -> str:
    rows = len(subject.first_repeat.segments.rows)
    if rows <= _MOST_POINTS:
        return "Each dot is a row, predicted by a fit that never saw it."
    return f"The dots are {_MOST_POINTS:,} of {rows:,} rows, drawn at random."
