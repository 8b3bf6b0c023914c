"""The score in each period, and at each value of a column."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from foldwise.data import Array
from foldwise.data.positions import spaced
from foldwise.plan import Segments
from foldwise.report import tables
from foldwise.report.plots import style
from foldwise.report.plots.folds import mark_times
from foldwise.report.subject import Subject

_PERIODS, _LEAST_IN_PERIOD, _MOST_PERIODS = 15, 50, 200
_OWN: dict[str, Any] = {"color": style.BLUE, "marker": "o", "ms": 4.5, "mew": 0, "zorder": 3}


def has_periods(subject: Subject) -> bool:
    time, plan = subject.result.data.time, subject.result.plan
    if time is None or plan.has_one_row_folds:
        return False
    batch = subject.first_repeat
    enough = len(batch.segments) > 1 or len(batch.segments.rows) >= 2 * _LEAST_IN_PERIOD
    return enough and bool(np.ptp(time.ticks[batch.segments.rows]) > 0)


def periods(ax: Axes, subject: Subject) -> str:
    time, batch, metric = subject.result.data.time, subject.first_repeat, subject.metric
    assert time is not None
    ticks = time.ticks[batch.segments.rows]
    entries = _stretches(ticks, batch.segments)
    middles = np.add.reduceat(ticks[entries.rows], entries.bounds[:-1], dtype=float) / entries.sizes
    order, handles = middles.argsort(), {}
    lines = [(subject.name, batch, _OWN)]
    if np.isfinite(subject.reference.value) and subject.name != "baseline":
        lines.append(("baseline", subject.naive.batch, style.DASHED))
    for name, each, look in lines:
        if (tally := subject.tally(each.regrouped(entries))) is not None:
            handles[style.label(name, 22)] = ax.plot(middles[order], metric.folds(tally)[0, order], **look)[0]
    style.legend(ax, handles=list(handles.values()), labels=list(handles))
    ends = _landmarks(ticks)
    mark_times(ax, time, ends, ends)
    style.numbers(ax.yaxis)
    ax.set(
        ylabel=style.direction(metric.name, metric.higher_is_better),
        xlabel=style.label(", ".join(time.names) or "Time"),
    )
    return f"Each point scores a stretch of about {round(entries.sizes.mean()):,} rows within one fold."


def by(ax: Axes, subject: Subject) -> str:
    frame, score = tables.largest(subject.breakdown, style.MOST_ROWS), subject.score
    ax.axvline(score.value, **style.DASHED)
    style.dots(ax, frame[score.name], range(len(frame)), size=6.5)
    style.rows(ax, tables.levels(frame))
    style.numbers(ax.xaxis)
    ax.set_xlabel(style.direction(score.name, score.higher_is_better))
    return (
        "The dashed line is the score over all rows. A value with few rows can lie far from it by chance."
        + (" One without a dot has no score." if frame[score.name].isna().any() else "")
        + f" {tables.left_out(len(frame), len(subject.breakdown))}"
    )


def _landmarks(ticks: Array) -> Array:
    """The first and the last moment, and the median where its name would stand clear of theirs."""
    first, last = ticks.min(), ticks.max()
    middle = np.quantile(ticks[spaced(len(ticks), 1001)], 0.5, method="lower")
    central = abs((middle - first) / (last - first) - 0.5) < 0.03
    return np.array([first, middle, last] if central else [first, last])


def _stretches(ticks: Array, folds: Segments) -> Segments:
    """Entries, cut by time within each fold, so that no score pools two fits and no moment is parted."""
    parts = []
    for start, stop in np.array(list(pairwise(folds.bounds)))[spaced(len(folds), _MOST_PERIODS)]:
        count = max(1, min(_PERIODS // len(folds), (stop - start) // _LEAST_IN_PERIOD))
        cuts = np.quantile(ticks[start:stop], np.arange(1, count) / count, method="lower")
        stretch = cuts.searchsorted(ticks[start:stop])
        parts += [start + np.flatnonzero(stretch == at) for at in range(count)]
    return Segments.of([part for part in parts if len(part)])
