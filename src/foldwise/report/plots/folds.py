"""Which rows each fold trains on and validates."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from foldwise.data import Array, Data, Timeline
from foldwise.data.positions import sampled, spaced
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
    word, count = ("fold", len(plan.rounds[0])) if plan.folds > 1 else ("repeat", len(plan))
    splits = spaced(count, _MOST_FOLDS)
    # However small a fold is, one of its rows is drawn.
    musts = np.concatenate([plan.validation(split)[:1] for split in splits])
    rows = np.union1d(sampled(plan.rows, _POOL), musts)
    rows, words = _ordered(rows if data is None else np.setdiff1d(rows, data.unlabelled), plan, data, count)
    cells = np.union1d(spaced(len(rows), _MOST_CELLS), np.flatnonzero(np.isin(rows, musts)))
    groups = data.group.codes[rows] if data and data.group and data.time else None
    bars = [_lanes(_sides(plan, split)[rows], cells, groups) for split in splits]
    _bars(ax, np.array(bars))
    style.rows(ax, [f"{word} {split}" for split in splits] if count > 1 else [""])
    ax.set(xlim=(0, len(cells)), xticks=[], xlabel=f"Rows, {words}")
    ax.spines["bottom"].set_visible(False)
    ax.grid(False)
    if data and data.time:
        mark_times(ax, data.time, np.arange(len(cells)) + 0.5, data.time.ticks[rows[cells]])
    shown = [f"{len(splits)} of {counted(count, word)}"] if len(splits) < count else []
    shown += [f"the first of {plan.repeats:,} repeats"] if plan.folds > 1 and plan.repeats > 1 else []
    return (
        f"{'Each' if count > 1 else 'The'} bar is one fit, "
        f"trained on {_sizes(plan.train_sizes)} and scored on {_sizes(plan.validation_sizes)}."
        + (" Its strips hold different groups." if groups is not None else "")
        + (" Blank stretches take no part in it." if np.min(bars) == _UNUSED else "")
        + (f" Shown: {' in '.join(shown)}." if shown else "")
    )


def mark_times(ax: Axes, time: Timeline, places: Array, ticks: Array) -> None:
    """Name the first, the middle and the last of these moments."""
    at = spaced(len(places), 3)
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


def _ordered(rows: Array, plan: Plan, data: Data | None, count: int) -> tuple[Array, str]:
    if data and data.time:
        return rows[data.time.ticks[rows].argsort(kind="stable")], "in order of time"
    if data and data.group:
        noun = style.label(data.group.noun, 20)
        return rows[data.group.codes[rows].argsort(kind="stable")], f"in order of {noun}"
    scored, fold = plan.validations(np.arange(count)), np.full(plan.rows, -1)
    fold[scored.rows], fold[plan.gap_rows], fold[plan.test_rows] = scored.owners, count, count + 1
    return rows[fold[rows].argsort(kind="stable")], "sorted by fold" if count > 1 else "sorted by their part"


def _lanes(sides: Array, cells: Array, groups: Array | None) -> list[Array]:
    """Groups that share the same times get a lane for each part that they play."""
    if groups is None:
        return [sides[cells]]
    parts = np.zeros(groups.max() + 1, np.int8)
    np.maximum.at(parts, groups, sides)
    lanes = []
    for part in _SIDES:
        own = np.flatnonzero(parts[groups] == part)
        # Only between two rows on one side, or a lane would reach into another's time and look like a leak.
        padded = np.append(sides[own], _UNUSED)
        before, after = padded[own.searchsorted(cells, "right") - 1], padded[own.searchsorted(cells)]
        lanes.append(np.where(before == after, after, _UNUSED))
    return lanes


def _bars(ax: Axes, bars: Array) -> None:
    """From folds x lanes x cells."""
    bars = bars[:, bars.any(axis=(0, 2))]
    full = 0.7 if bars.shape[1] == 1 else 0.55
    height = full / bars.shape[1]
    for at, lane in np.ndindex(bars.shape[:2]):
        cells = bars[at, lane]
        runs = list(pairwise([0, *(np.flatnonzero(np.diff(cells)) + 1), len(cells)]))
        for side, (_, colour) in _SIDES.items():
            if spans := [(start, stop - start) for start, stop in runs if cells[start] == side]:
                ax.broken_barh(spans, (at - full / 2 + lane * height, height), color=colour, lw=0)
    keys = [Patch(color=colour, label=name) for side, (name, colour) in _SIDES.items() if side in bars]
    style.legend(ax, handles=keys)


def _sizes(sizes: Array) -> str:
    least, most = int(sizes.min()), int(sizes.max())
    return counted(most, "row") if least == most else f"{least:,} to {most:,} rows"
