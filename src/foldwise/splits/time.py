"""Folds of rows that have an order in time. They are cut between moments, never inside one."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from foldwise.data import Array, Timeline
from foldwise.data.spans import Span
from foldwise.errors import InputError
from foldwise.plan import Blocks, Partition, Round
from foldwise.plan.rounds import label_type
from foldwise.splits.folds import cuts
from foldwise.splits.rows import Rows
from foldwise.text import counted, listed

_TRIES = 9  # in the bisection for a share of new groups at later times


@dataclass(frozen=True, eq=False)
class Moments:
    """The distinct times of some rows, in order. Stretches of time are ranges of positions in `ticks`."""

    time: Timeline
    ticks: Array
    sizes: Array

    @classmethod
    def of(cls, rows: Rows) -> "Moments":
        assert rows.time is not None
        return cls(rows.time, *np.unique(rows.time.ticks, return_counts=True))

    def __len__(self) -> int:
        return len(self.ticks)

    def __str__(self) -> str:
        horizon = f" with a horizon of {self.time.horizon}" if self.time.horizon else ""
        return f"{counted(len(self), 'distinct time')}{self.time.source}{horizon}"

    @cached_property
    def known(self) -> Array:
        """When all labels up to each moment are known."""
        return np.maximum.accumulate(self.time.known(self.ticks))

    @property
    def first(self) -> int:
        """The first moment that has a past to train on."""
        return max(1, int(self.ticks.searchsorted(self.known[0])))

    def past(self, starts: Array) -> Array:
        """The end of what may be trained on, for validation from each of these moments."""
        return np.minimum(starts, self.known.searchsorted(self.ticks[starts], side="right"))

    def starts(self, period: Span | None) -> Array:
        """The moments at which a fold may start."""
        if period is None:
            return np.arange(self.first, len(self))
        starts = np.flatnonzero(np.diff(np.maximum.accumulate(self.time.periods(self.ticks, period)))) + 1
        return starts[starts >= self.first]

    def remedy(self, fewer: str | None = None, period: Span | None = None) -> str:
        """For too little time. `fewer` is the argument that asks for as many folds as there can be."""
        spans = listed(filter(None, [period and "period", self.time.horizon and "horizon"]), last="or")
        return f"Use {fewer or 'rows that span more time'}{f', or a shorter {spans}' if spans else ''}."


def walk(
    rows: Rows,
    moments: Moments,
    k: int,
    rng: Generator,
    window: Span | None = None,
    period: Span | None = None,
) -> Round:
    """Each fold validates one stretch of time, and trains on what was known before it."""
    starts = moments.starts(period)
    if len(starts) < k:
        what = f"of {period} each" if period else "that walk forward"
        # A whole call as the remedy would drop the splitter's other settings.
        bare = not (window or period or (rows.group and rows.group.spatial))
        fewer = f"cv=fw.walk_forward({len(starts)})" if bare else f"k={len(starts)}"
        remedy = moments.remedy(fewer if len(starts) else None, period)
        raise InputError(f"Cannot make {counted(k, 'fold')} {what} from {moments}. {remedy}")
    starts = starts[-k:] if period else _even_starts(moments, k)
    ends = moments.past(starts)
    begins = np.zeros(k, np.intp)
    if window is not None:
        begins = moments.ticks.searchsorted(
            moments.time.shift(moments.ticks[ends - 1], window, -1), side="right"
        )
    stops = np.append(starts[1:], len(moments))
    folds = _stretches(moments, [(np.minimum(begins, ends - 1), ends)], (starts, stops))
    return _of_new_groups(rows, folds, 1 / max(k, 3), rng)


def purge(rows: Rows, moments: Moments, k: int, rng: Generator, embargo: Span | None = None) -> Round:
    """Each fold validates one stretch of time, and trains on both sides of it, clear of its labels."""
    if len(moments) < k:
        remedy = moments.remedy(f"k={len(moments)}" if len(moments) > 1 else None)
        raise InputError(f"Cannot make {counted(k, 'fold')} in blocks of time from {moments}. {remedy}")
    bounds = np.array([0, *cuts(moments.sizes, np.arange(1, k) * rows.count // k), len(moments)])
    starts, stops = bounds[:-1], bounds[1:]
    last, known = moments.ticks[stops - 1], moments.known[stops - 1]
    if embargo is not None:
        last, known = moments.time.shift(last, embargo), moments.time.shift(known, embargo)
    resumes = np.maximum(moments.ticks.searchsorted(last, side="right"), moments.ticks.searchsorted(known))
    sides = [(np.zeros(k, np.intp), moments.past(starts)), (resumes, np.full(k, len(moments)))]
    folds = _stretches(moments, sides, (starts, stops))
    if not folds.trains.any(axis=1).all():
        raise InputError(
            f"Purging leaves one of {k} folds nothing to train on, from {moments}. "
            "Use more folds, or a shorter horizon or embargo."
        )
    if rows.group is None and (folds.trains | folds.validates).all():
        return Partition(folds.labels, k)
    return _of_new_groups(rows, folds, 1 / k, rng)


def latest(rows: Rows, moments: Moments, share: float, rng: Generator) -> tuple[Array, Array]:
    """The rows to train on, and the latest share of the rows."""
    if moments.first >= len(moments):
        raise InputError(
            f"Cannot hold out the latest {share * 100:g}% of {moments}: nothing would be left to train on. "
            f"{moments.remedy()}"
        )
    start = cuts(moments.sizes, np.array([rows.count - round(share * rows.count)]), moments.first)
    ticks = moments.time.ticks
    train = np.flatnonzero(ticks < moments.ticks[moments.past(start)[0]])
    split = train, np.flatnonzero(ticks >= moments.ticks[start[0]])
    return split if rows.group is None else next(_groups_parted(rows, [split], share, rng))


def latest_in_proportion(rows: Rows, share: float, rng: Generator) -> tuple[Array, Array]:
    """As `latest`, with the held rows this share of the two sides together.

    In a full panel, a fifth of the time and of the groups gives 1 row to 16; a third of each gives 1 to 4.
    """
    moments, unused = Moments.of(rows), deepcopy(rng)  # every try takes the groups in the same order
    splits = [latest(rows, moments, share, rng)]
    low, width, high = 0.0, share, 1.0
    while rows.group and len(splits) < _TRIES and abs(excess := _held(splits[-1]) - share) > share / 20:
        low, high = (low, width) if excess > 0 else (width, high)
        try:
            splits.append(latest(rows, moments, width := (low + high) / 2, deepcopy(unused)))
        except InputError:  # too few groups are left to train on
            break
    return min(splits, key=lambda split: abs(_held(split) - share))


def _held(split: tuple[Array, Array]) -> float:
    return len(split[1]) / sum(map(len, split))


def _even_starts(moments: Moments, k: int) -> Array:
    """k stretches with equal rows, after a first one that is only trained on."""
    before = np.append(0, np.cumsum(moments.sizes))
    total, steps = before[-1], np.arange(k, 0, -1)
    starts = cuts(moments.sizes, total - steps * (total // (k + 1)), moments.first)
    if 2 * before[moments.past(starts[:1])[0]] >= total // (k + 1):
        return starts
    # The horizon has eaten most of the first training set: share the loss among all stretches.
    return cuts(
        moments.sizes, total - steps * ((total - before[moments.first - 1]) // (k + 1)), moments.first
    )


def _stretches(
    moments: Moments, trained: list[tuple[Array, Array]], validated: tuple[Array, Array]
) -> Blocks:
    """Folds from ranges of moments, each given as every fold's start and every fold's stop."""
    edges = np.unique(np.concatenate([[0], *validated, *(edge for pair in trained for edge in pair)]))
    edges = edges[edges < len(moments)]
    labels = moments.ticks[edges[1:]].searchsorted(moments.time.ticks, side="right")
    *trains, validates = ((a[:, None] <= edges) & (edges < b[:, None]) for a, b in [*trained, validated])
    return Blocks(labels.astype(label_type(len(edges))), np.any(trains, axis=0), validates)


def _of_new_groups(rows: Rows, folds: Blocks, share: float, rng: Generator) -> Blocks:
    return folds if rows.group is None else Blocks.of(_groups_parted(rows, folds, share, rng), rows.count)


def _groups_parted(
    rows: Rows, folds: Iterable[tuple[Array, Array]], share: float, rng: Generator
) -> Iterator[tuple[Array, Array]]:
    """Give each group on both sides of a fold to one side, at the cost of `share` of the training rows."""
    units, count = rows.units, rows.unit_count
    queue = rng.permutation(count)
    for train, validation in folds:
        train_units, validation_units = units[train], units[validation]
        trained = np.bincount(train_units, minlength=count)
        validated = np.bincount(validation_units, minlength=count) > 0
        both = queue[(validated & (trained > 0))[queue]]
        spent = np.cumsum(trained[both])
        taken = int(np.sum((spent - trained[both] / 2 <= share * len(train)) & (spent < len(train))))
        if len(both) == np.count_nonzero(validated) and not taken:
            if spent[0] == len(train):
                raise InputError(
                    f"Cannot validate on new groups at later times: a fold has only {rows.counted(1)}. "
                    "Declare the group or the time alone, or use fewer folds."
                )
            taken = 1
        validated[both[taken:]] = False
        yield train.compress(~validated[train_units]), validation.compress(validated[validation_units])
        # Validated groups go to the back, so that the next fold takes others.
        queue = np.concatenate([queue[~validated[queue]], queue[validated[queue]]])
