"""Shuffling the target as far as the study's groups, time and folds allow."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.data import Array, Data
from foldwise.metrics.base import ratio
from foldwise.plan import Plan, Segments
from foldwise.shortcuts.base import TILE_BYTES

_FEW_ROWS = 100_000  # on more, shuffles are drawn twice, to spare the memory
_ENOUGH = 5  # groups of one size, for them to trade among themselves alone


class _Local(dict[int, Array]):
    """A cache that does not travel to other processes."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Local, ()


@dataclass(frozen=True, eq=False)
class Shuffler:
    """Targets trade places only between units that could have been each other, had the features no say."""

    rows: int
    seed: int
    members: Segments  # the rows of each unit, in time order
    pools: Array  # of each unit: those in one pool are interchangeable
    shift: bool  # within a unit, turn the targets round in time and keep their order, in place of shuffling
    # Where all of a group has one target, any two groups can trade: each is then one of its rows.
    spokesmen: Array | None
    how: str
    unscored: _Local = field(default_factory=_Local)  # a shuffle is asked for twice: to fit, and to score

    @classmethod
    def of(cls, data: Data, plan: Plan) -> "Shuffler":
        assert data.truth is not None and data.seed is not None
        strata = _strata(plan, across_time=data.time is not None)
        used = np.flatnonzero(strata >= 0)
        if data.time:
            used = used[np.argsort(data.time.ticks[used], kind="stable")]
        units, spokesmen, how = np.arange(len(data)), None, "shuffled"
        if data.group:
            first = np.zeros(data.group.codes.max() + 1, np.intp)
            first[data.group.codes[used]] = used
            speaks = np.where(strata >= 0, first[data.group.codes], units)
            if np.array_equal(data.truth.values[speaks], data.truth.values):
                used, spokesmen, how = np.unique(speaks[used]), speaks, "shuffled between groups"
            else:
                within = "shifted in time" if data.time else "shuffled"
                units, how = (
                    data.group.codes,
                    f"{within} within groups, and swapped between groups of like size",
                )
        elif data.time:
            units, how = np.zeros(len(data), np.intp), "shifted in time"
        sizes = np.bincount(units[used])
        members = Segments.sized(used[np.argsort(units[used], kind="stable")], sizes[sizes > 0])
        return cls(
            len(data), data.seed, members, _pools(members, strata), data.time is not None, spokesmen, how
        )

    def order(self, number: int) -> Array:
        """The row whose target each row takes, in the shuffle of this number."""
        if (order := self.unscored.pop(number, None)) is None:
            order = self._drawn(number)
            if self.rows <= _FEW_ROWS and len(self.unscored) * order.nbytes < TILE_BYTES:
                self.unscored[number] = order
        return order

    def _drawn(self, number: int) -> Array:
        random, members = np.random.default_rng((self.seed, number)), self.members
        donors = np.empty(len(members), np.intp)
        donors[self._pooled] = np.argsort(self.pools + random.random(len(members)))
        order = np.arange(self.rows)
        single = len(members) == len(members.rows)
        order[members.rows] = members.rows[donors] if single else self._taken(donors, random)
        return order if self.spokesmen is None else order[self.spokesmen]

    def dealt(self, data: Data, order: Array) -> Data:
        """Weights go with their targets. Left behind, those that follow the class or the noise would make
        the real targets look special, whatever the features.
        """
        weight = data.weight
        if weight is not None and self.spokesmen is not None:  # groups trade their mean weights
            means = ratio(np.bincount(self.spokesmen, weight), np.bincount(self.spokesmen))
            weight = ratio(weight, means[self.spokesmen], 1) * means[order]
        elif weight is not None:
            weight = weight[order]
        return replace(data.shuffled(order), weight=weight)

    @cached_property
    def _pooled(self) -> Array:
        return np.argsort(self.pools, kind="stable")

    def _taken(self, donors: Array, random: np.random.Generator) -> Array:
        """Each unit reads round its donor's rows, until it has as many as its own."""
        rows, owners, starts = self.members.rows, self.members.owners, self.members.bounds[:-1]
        sizes, places = self.members.sizes[donors], np.arange(len(rows)) - starts[owners]
        if self.shift:
            places += random.integers(sizes)[owners]
        else:
            rows = rows[np.argsort(owners + random.random(len(rows)))]
        return np.asarray(rows[starts[donors][owners] + places % sizes[owners]])


def _strata(plan: Plan, across_time: bool) -> Array:
    """-1 for unused rows. Folds that were balanced on the target must stay so, or the shuffled runs would
    face harder folds than the real one: there each fold is a stratum.
    """
    strata = np.full(plan.rows, -1)
    validated = plan.validations(np.arange(len(plan)))
    for split in range(1 if plan.kind == "leave_one_out" else len(plan)):
        strata[plan.train(split)] = 0
    strata[validated.rows] = validated.owners + 1 if plan.stratified and not across_time else 0
    return strata


def _pools(members: Segments, strata: Array) -> Array:
    """Units of one stratum and size. Where a size is rare, sizes within a factor of 2 count as one: a group
    that could trade with none would keep its level of the target, and any signal in that would go untested.
    """
    sizes, stratum = members.sizes, strata[members.rows[members.bounds[:-1]]]
    span = strata.max() + 1
    _, kinds, counts = np.unique(sizes * span + stratum, return_inverse=True, return_counts=True)
    classes = np.where(counts[kinds] >= _ENOUGH, sizes, -1 - np.log2(sizes).astype(int))
    return np.unique(classes * span + stratum, return_inverse=True)[1]
