"""Folds of rows that have an order in time. They are cut between moments, never inside one."""

from collections.abc import Iterator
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
from foldwise.text import counted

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

    def refuse(self, k: int, most: int, what: str, call: str) -> InputError:
        fewer = f"Use cv=fw.{call}({most})" if most else "Use rows that span more time"
        shorter = ", or a shorter horizon" if self.time.horizon else ""
        return InputError(f"Cannot make {counted(k, 'fold')} {what} from {self}. {fewer}{shorter}.")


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
        raise moments.refuse(k, len(starts), what, "walk_forward")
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
        raise moments.refuse(k, len(moments) if len(moments) > 1 else 0, "in blocks of time", "purged")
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


def latest(rows: Rows, share: float, rng: Generator) -> tuple[Array, Array]:
    """The rows to train on, and the latest share of the rows."""
    moments = Moments.of(rows)
    if moments.first >= len(moments):
        shorter = ", or a shorter horizon" if moments.time.horizon else ""
        raise InputError(
            f"Cannot hold out the latest {share * 100:g}% of {moments}: nothing would be left to train on. "
            f"Use rows that span more time{shorter}."
        )
    start = cuts(moments.sizes, np.array([rows.count - round(share * rows.count)]), moments.first)
    past = (np.zeros(1, np.intp), moments.past(start))
    folds = _stretches(moments, [past], (start, np.array([len(moments)])))
    return next(iter(_of_new_groups(rows, folds, share, rng)))


def latest_in_proportion(rows: Rows, share: float, rng: Generator) -> tuple[Array, Array]:
    """As `latest`, with the held rows this share of the two sides together.

    In a full panel, a fifth of the time and of the groups gives 1 row to 16; a third of each gives 1 to 4.
    """
    unused, splits = deepcopy(rng), [latest(rows, share, rng)]
    low, width, high = 0.0, share, 1.0
    while rows.group and len(splits) < _TRIES and abs(excess := _held(splits[-1]) - share) > share / 20:
        low, high = (low, width) if excess > 0 else (width, high)
        try:
            splits.append(latest(rows, width := (low + high) / 2, deepcopy(unused)))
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
    return folds if rows.group is None else Blocks.of(_parted(rows, folds, share, rng), rows.count)


def _parted(rows: Rows, folds: Blocks, share: float, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """Give each group on both sides of a fold to one side, at the cost of `share` of the training rows."""
    units, count = rows.units, rows.unit_count
    queue = rng.permutation(count)
    for train, validation in folds:
        trained = np.bincount(units[train], minlength=count)
        validated = np.bincount(units[validation], minlength=count) > 0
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
        yield train[~validated[units[train]]], validation[validated[units[validation]]]
        # Validated groups go to the back, so that the next fold takes others.
        queue = np.concatenate([queue[~validated[queue]], queue[validated[queue]]])
