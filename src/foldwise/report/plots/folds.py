"""Which rows each fold trains on and validates."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from foldwise.data import Array, Data, Timeline
from foldwise.plan import Plan
from foldwise.report.plots import style
from foldwise.report.subject import Subject
from foldwise.text import counted

_MOST_FOLDS, _MOST_CELLS, _POOL = 10, 300, 20_000
_UNUSED, _TRAIN, _VALIDATION, _TEST = range(4)
_SIDES = {
    _TRAIN: ("training", style.PALE),
    _VALIDATION: ("validation", style.BLUE),
    _TEST: ("test", style.ORANGE),
}


def folds(ax: Axes, subject: Subject) -> str:
    return draw(ax, subject.result.plan, subject.result.data)


def draw(ax: Axes, plan: Plan, data: Data | None = None) -> str:
    # Of repeated holdouts, the repeats are all that there is to show.
    word, count = ("fold", len(plan.rounds[0])) if plan.folds > 1 else ("split", len(plan))
    splits, rows = style.spaced(count, _MOST_FOLDS), style.sampled(plan.rows, _POOL)
    sides = np.array([_sides(plan, split)[rows] for split in splits])
    if data is not None:
        labelled = ~np.isin(rows, data.unlabelled)
        rows, sides = rows[labelled], sides[:, labelled]
    order, words = _order(rows, sides, data)
    cells = order[style.spaced(len(order), _MOST_CELLS)]
    _bars(ax, sides[:, cells])
    style.rows(ax, [f"{word} {split + 1:,}" for split in splits] if count > 1 else [""])
    ax.set(xlim=(0, len(cells)), xticks=[], xlabel=f"Rows, {words}")
    ax.spines["bottom"].set_visible(False)
    ax.grid(False)
    if data and data.time:
        mark_times(ax, data.time, np.arange(len(cells)) + 0.5, data.time.ticks[rows[cells]])
    shown = [f"{len(splits)} of {counted(count, word)}"] if len(splits) < count else []
    shown += [f"the first of {plan.repeats:,} repeats"] if plan.folds > 1 and plan.repeats > 1 else []
    return (
        f"Each bar is one fit, on {_sizes(plan.train_sizes)}, scored on {_sizes(plan.validation_sizes)}."
        + (" Blank rows take no part in it." if (sides[:, cells] == _UNUSED).any() else "")
        + (f" Shown: {' in '.join(shown)}." if shown else "")
    )


def mark_times(ax: Axes, time: Timeline, places: Array, ticks: Array) -> None:
    """Name the first, the middle and the last of these moments."""
    at = style.spaced(len(places), 3)
    names = [time.show(tick) for tick in ticks[at]]
    if time.dated:
        days = [name[:10] for name in names]
        names = days if len(set(days)) == len(days) else [name[:19].replace(" ", "\n") for name in names]
    ax.set_xticks(places[at], names if time.dated else [style.label(name, 12, lines=2) for name in names])
    if len(at) > 1:
        ax.get_xticklabels()[0].set_horizontalalignment("left")
        ax.get_xticklabels()[-1].set_horizontalalignment("right")


def _sides(plan: Plan, split: int) -> Array:
    sides = np.full(plan.rows, _UNUSED, np.int8)
    sides[plan.train(split)], sides[plan.validation(split)] = _TRAIN, _VALIDATION
    sides[plan.test_rows] = _TEST
    return sides


def _order(rows: Array, sides: Array, data: Data | None) -> tuple[Array, str]:
    if data and data.time:
        return data.time.ticks[rows].argsort(kind="stable"), "in order of time"
    if data and data.group:
        return data.group.codes[rows].argsort(
            kind="stable"
        ), f"in order of {style.label(data.group.noun, 20)}"
    scored, numbers = sides >= _VALIDATION, np.arange(1, len(sides) + 1)[:, None]
    first = np.where(scored.any(axis=0), scored.argmax(axis=0), -1)
    keys = ((sides == _TRAIN) * numbers).max(axis=0), first, sides[0] == _TEST
    return np.lexsort(keys), "sorted by fold"


def _bars(ax: Axes, sides: Array) -> None:
    for at, cells in enumerate(sides):
        runs = list(pairwise([0, *(np.flatnonzero(np.diff(cells)) + 1), len(cells)]))
        for side, (_, colour) in _SIDES.items():
            spans = [(start, stop - start) for start, stop in runs if cells[start] == side]
            ax.broken_barh(spans, (at - 0.35, 0.7), color=colour, lw=0)
    keys = [Patch(color=colour, label=name) for side, (name, colour) in _SIDES.items() if side in sides]
    style.legend(ax, handles=keys)


def _sizes(sizes: Array) -> str:
    least, most = int(sizes.min()), int(sizes.max())
    return counted(most, "row") if least == most else f"{least:,} to {most:,} rows"
