"""Partitions of rows that have no order in time."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from foldwise.data import Array
from foldwise.errors import InputError
from foldwise.plan import Partition
from foldwise.plan.rounds import label_type
from foldwise.splits.balance import deal
from foldwise.splits.balance.balancer import Balancer
from foldwise.splits.rows import Rows
from foldwise.text import counted, listed


def partitions(rows: Rows, k: int, repeats: int, rng: Generator | None) -> list[Partition]:
    """Balanced folds of whole groups. Without `rng` they are not shuffled."""
    require_units(rows, k)
    return [Partition(labels, k) for labels in _labels(rows, k, repeats, rng)]


def one_by_one(rows: Rows) -> Partition:
    require_units(rows, 2)
    return Partition(rows.units.astype(label_type(rows.unit_count)), rows.unit_count)


def in_order(rows: Rows, positions: Array, k: int) -> Array:
    """Folds that are runs of whole units, ordered by the mean of their rows' `positions`."""
    sizes = np.bincount(rows.units)
    order = np.argsort(np.bincount(rows.units, positions) / sizes, kind="stable")
    bounds = cuts(sizes[order], np.arange(1, k) * rows.count // k)
    folds = np.empty(len(order), label_type(k))
    folds[order] = np.repeat(np.arange(k), np.diff([0, *bounds, len(order)]))
    return np.asarray(folds[rows.units])


def cuts(sizes: Array, targets: Array, first: int = 1) -> Array:
    """Where to cut a line of units so that about `targets` rows lie before, with no part empty."""
    middles = np.cumsum(sizes) - sizes / 2
    steps = np.arange(len(targets))
    slack = np.clip(middles.searchsorted(targets) - steps, first, len(sizes) - len(targets))
    return np.asarray(np.maximum.accumulate(slack) + steps)


def require_units(rows: Rows, k: int) -> None:
    units = rows.unit_count
    if units >= k:
        return
    if rows.group and rows.group.spatial and len(rows.group.names) > 2:
        remedy = "Blocks that share a group count as one. Use fewer folds, or the groups or the blocks alone."
    elif rows.group and rows.group.spatial:
        remedy = "Use a smaller size" + (f", or k={units}." if units > 1 else ".")
    elif units > 1:
        remedy = f"Use cv={units}, or cv=fw.leave_one_out()."
    elif rows.group and len(rows.group.names) > 1:
        remedy = "Shared values link all the rows. Group by fewer columns."
    else:
        remedy = (
            "Name a column that has several groups." if rows.group else "Cross-validation needs more rows."
        )
    raise InputError(f"Cannot make {k:,} folds from {rows.counted(units)}. {remedy}")


def affordable(rows: Rows, k: int) -> tuple[int, list[str]]:
    """At most k folds: fewer where the units or a class demand it, with the reason."""
    most, reason = rows.unit_count, f"there are only {rows.counted(rows.unit_count)}"
    if (holders := rows.holders) is not None:
        # No split puts a lone unit on both sides. Among many classes, a tiny one is not worth fewer folds.
        least = 2 if np.count_nonzero(holders) <= 3 else max(3, rows.unit_count / 100)
        demands = np.where(holders >= least, holders, most)
        if demands.min() < most:
            most, name = int(demands.min()), rows.class_name(int(demands.argmin()))
            reason = f"class {name} has only {rows.counted(most)}, and each fold should hold every class"
    if not 2 <= most < k:
        return k, []
    return most, [f"Made {most} folds instead of {k}: {reason}."]


def scarce_classes(rows: Rows, k: int) -> list[str]:
    """A note on the classes that cannot be in every fold."""
    if rows.truth is None or rows.truth.task != "classification" or (holders := rows.holders) is None:
        return []
    scarce = np.flatnonzero((holders > 0) & (holders < k)).tolist()
    names = (f"{rows.class_name(code)} ({rows.counted(holders[code])})" for code in scarce)
    note = f"{counted(len(scarce), 'class', 'classes')} cannot be in every fold: {listed(names)}."
    return [note] if scarce else []


def _labels(rows: Rows, k: int, repeats: int, rng: Generator | None) -> Iterator[Array]:
    if rng is None and not rows.stratified:
        yield in_order(rows, np.arange(rows.count), k) if rows.group else deal.in_runs(rows.count, k)
    elif rows.group or rows.multilabel:
        balancer = Balancer(rows.census, k, rng or np.random.default_rng(0))
        yield from (folds[rows.units] for folds in balancer.repeats(repeats))
    elif (values := rows.ranked) is not None:
        order = deal.rank_order(values, rng)
        yield from (deal.in_turns(order, k, rng) for _ in range(repeats))
    elif rows.classes is not None:
        order = deal.class_order(rows.classes, len(rows.class_sizes))
        yield from (deal.by_class(order, rows.class_sizes, k, rng) for _ in range(repeats))
    else:
        yield from (deal.by_class(None, np.array([rows.count]), k, rng) for _ in range(repeats))
