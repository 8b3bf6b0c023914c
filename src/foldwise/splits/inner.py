"""Splits inside a fit, for tuning, calibration, target encoding and early stopping.

They obey the study's groups, time and horizon as far as the training rows allow. Where those rows have one
group or one moment, that role is ignored: the outer score stays honest, whereas refusing would give none.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from foldwise.data import Array, Data, Groups
from foldwise.errors import InputError
from foldwise.plan import Partition, Plan, Round
from foldwise.splits import folds, time
from foldwise.splits.draw import draw
from foldwise.splits.own import DEFAULT_FOLDS, affordable
from foldwise.splits.rows import Rows, generator
from foldwise.text import counted, listed

T = TypeVar("T")
_REUSED_FOLDS = range(4, 11)


def inner_round(data: Data, k: int = DEFAULT_FOLDS, *, partition: bool = False) -> Round:
    """At most k folds of a fit's own rows.

    Under time they walk forward. With `partition` each row is validated once, in blocks of time.
    """
    return _round(data, Rows.of(data), k, partition)[0]


def stopping_split(data: Data, share: float) -> tuple[Array, Array]:
    """The rows to fit on and the rows that say when to stop, among a fit's own rows."""

    def split(rows: Rows) -> tuple[Array, Array]:
        rng = generator(data, "stopping")
        # Holding out a full share of new groups at later times would cost the fit nearly half of its rows.
        return time.latest(rows, time.Moments.of(rows), share, rng) if rows.time else draw(rows, share, rng)

    return _strictest(Rows.of(data), split)[0]


def inner_plan(data: Data, plan: Plan) -> Plan:
    """For each split of `plan`, one round of folds of its training rows, in positions of the whole table.

    Its notes say which roles were ignored.
    """
    made = (_inside(data, outer, fold) for outer in plan.rounds for fold in range(len(outer)))
    rounds, lost = zip(*made, strict=True)
    walks = data.time is not None and not all(isinstance(each, Partition) for each in rounds)
    notes = tuple(
        f"The tuning folds ignore {roles} in {count:,} of {counted(len(plan), 'outer fold')}, whose training "
        "rows have too few groups or times. That may mislead the choice, but does not flatter the score."
        for roles, count in Counter(filter(None, lost)).items()
    )
    kind = "walk_forward" if walks else "kfold"
    return replace(plan, rounds=rounds, kind=kind, description="the folds inside each split", notes=notes)


def _inside(data: Data, outer: Round, fold: int) -> tuple[Round, str]:
    if isinstance(outer, Partition) and outer.count in _REUSED_FOLDS:
        # Leaving out folds i and j is then one training set, whichever of them is the outer one.
        labels = outer.labels - (outer.labels > fold)
        labels[outer.labels == fold] = -1
        return Partition(labels, outer.count - 1), ""
    train = np.unique(outer.train(fold))
    inner, lost = _round(data, Rows.of(data).take(train), DEFAULT_FOLDS, False)
    return inner.placed(train, len(data)), lost


def _round(data: Data, rows: Rows, most: int, partition: bool) -> tuple[Round, str]:
    def split(rows: Rows) -> Round:
        if partition and rows.time:
            return _blocks_of_time(rows, most)
        k, rng = affordable(rows, most)[0], generator(data, "inner")
        if rows.time:
            return time.walk(rows, time.Moments.of(rows), k, rng)
        return folds.partitions(rows, k, 1, rng)[0]

    return _strictest(rows, split)


def _blocks_of_time(rows: Rows, most: int) -> Partition:
    """Whole groups in the order of their mean time or, without groups, whole moments."""
    assert rows.time is not None
    moments = np.unique(rows.time.ticks, return_inverse=True)[1]
    units = rows if rows.group else Rows(rows.count, group=Groups(moments))
    k = max(2, min(most, units.unit_count))
    folds.require_units(units, k)
    return Partition(folds.in_order(units, moments, k), k)


def _strictest(rows: Rows, split: Callable[[Rows], T]) -> tuple[T, str]:
    """The split under the most roles that allow one, and the roles that were ignored."""
    *stricter, (loosest, all_lost) = _loosened(rows)
    for each, lost in stricter:
        with suppress(InputError):
            return split(each), listed(lost)
    return split(loosest), listed(all_lost)


def _loosened(rows: Rows) -> Iterator[tuple[Rows, list[str]]]:
    yield rows, (lost := [])
    if rows.group and rows.unit_count < 2:
        yield (rows := replace(rows, group=None)), (lost := ["the groups"])
    if rows.time and rows.time.horizon:
        yield replace(rows, time=replace(rows.time, horizon=None)), [*lost, "the horizon"]
    if rows.time:
        yield replace(rows, time=None), [*lost, "the time order"]
