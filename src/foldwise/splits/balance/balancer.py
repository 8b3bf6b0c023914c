"""Balancing units (groups, or rows with several labels) over folds.

In order: no empty fold, every class in every fold, even class shares, even sizes. A random deal is
improved by exchanges; many units are exchanged in bundles, from coarse to fine.
"""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator

from foldwise.data import Array
from foldwise.splits.balance.deal import in_turns
from foldwise.splits.balance.exchange import TIE, Exchange, Imbalance
from foldwise.splits.balance.integer_program import cover_by_program
from foldwise.splits.balance.random_walk import cover_by_walk
from foldwise.splits.rows import Census

_POOL = 96  # items that are exchanged at a time
_FEW_UNITS = 16  # up to here one descent often ends far from the best, and several are cheap
_STARTS = 4
_EVEN_ENOUGH = 0.001  # a share's error, as a part of itself
_AS_GOOD = 0.03  # the error that a seed may add in order to differ from other seeds
_STILL_GOOD = 0.1  # the error that a repeat may add in order to differ from the others


class Balancer:
    """Puts the units of a census in k folds."""

    def __init__(self, census: Census, k: int, rng: Generator) -> None:
        self.census, self.k, self.rng, self.count = census, k, rng, len(census.sizes)
        totals = census.summed(np.zeros(self.count, np.intp), 1)[0]
        # Where each row has one class, even shares imply even sizes, and size only breaks ties.
        self.imbalance = Imbalance(totals, k, size_weight=0.01 if totals[:-1].sum() == totals[-1] else 2)
        self.enough = self.imbalance.cost_of(_EVEN_ENOUGH) if self.count > _FEW_UNITS else 0
        self.unavoidable = int(np.maximum(k - census.holders[census.holders > 0], 0).sum())

    def repeats(self, count: int) -> Iterator[Array]:
        """Each unit's fold, in partitions that differ as far as good ones do."""
        seen: set[bytes] = set()
        for _ in range(count):
            folds = self._best()
            if self.k < self.count <= _FEW_UNITS:
                # Every seed finds the same best partition here, though others are all but as good.
                choices = [folds, *self._swaps(folds, _AS_GOOD)]
                folds = choices[self.rng.integers(len(choices))]
            if count > 1 and self.count <= _POOL:
                if _canonical(folds) in seen:
                    folds = next(
                        (new for new in self._swaps(folds, _STILL_GOOD) if _canonical(new) not in seen), folds
                    )
                seen.add(_canonical(folds))
            yield folds

    def _best(self) -> Array:
        """The best of a few improved deals, repaired if a class is absent where it need not be."""
        starts = _STARTS if self.k < self.count <= _FEW_UNITS else 1
        folds = min((self._improved(self._dealt()) for _ in range(starts)), key=self._grade)
        for repair in (partial(cover_by_walk, rng=self.rng), cover_by_program):
            if self._grade(folds)[0] <= self.unavoidable:
                return folds
            folds = min(folds, self._improved(repair(self.census, folds, self.k).copy()), key=self._grade)
        # Later repeats need not look again for what is not there.
        self.unavoidable = self._grade(folds)[0]
        return folds

    def _grade(self, folds: Array) -> tuple[int, float]:
        table = self.census.summed(folds, self.k)
        return self.imbalance.faults(table), round(self.imbalance.cost(table), 12)

    @cached_property
    def _weights(self) -> Array:
        """The largest share of a class, or of all rows, that each unit holds."""
        census, totals = self.census, self.imbalance.totals
        weights: Array = census.sizes / totals[-1]
        np.maximum.at(weights, census.units, census.counts / totals[census.classes])
        return weights

    @cached_property
    def _strata(self) -> Array:
        """Orders the units by the scarcest class that they hold, and roughly by weight within it."""
        ranks = np.argsort(np.argsort(self.census.holders, kind="stable"))
        scarcest = np.full(self.count, self.census.width)
        np.minimum.at(scarcest, self.census.units, ranks[self.census.classes])
        return np.asarray(scarcest * 64 - np.frexp(self._weights)[1])

    def _dealt(self) -> Array:
        shuffled = self.rng.permutation(self.count)
        strata = self._strata.astype(np.min_scalar_type(self._strata.max()))
        order = shuffled[np.argsort(strata[shuffled], kind="stable")]
        # Strict turns put a class of k units in all k folds; among few units, variety matters more.
        return in_turns(order, self.k, self.rng if self.count <= _POOL else None)

    def _improved(self, folds: Array) -> Array:
        """After exchanges: of all units at once if they are few, or else of one pool after another."""
        if self.count == self.k:
            return folds
        if self.count <= _POOL:
            return self._exchange(folds).descend(self.enough).folds.astype(folds.dtype)
        table, idle = self.census.summed(folds, self.k), 0
        for share in self._shares():
            before = self.imbalance.faults(table), self.imbalance.cost(table)
            if idle == 3 or (before[0] <= self.unavoidable and before[1] <= self.enough):
                break
            items, homes = self._pool(folds, table, share)
            counts = self.census.summed(items, len(homes) + 1)[:-1]
            exchange = Exchange(counts, homes, table, self.imbalance).descend(self.enough)
            pooled, table = items < len(homes), exchange.table
            folds[pooled] = exchange.folds[items[pooled]]
            stuck = self.imbalance.faults(table) == before[0] and self.imbalance.cost(table) > 0.9 * before[1]
            idle = idle + 1 if stuck and not share else 0
        return folds

    def _shares(self) -> Iterator[float]:
        """The share of the units to bundle in each pass; 0 for passes over single units."""
        share = 1.0
        while share * self.count > _POOL:
            yield share
            share /= 4
        yield from [0.0] * (8 + min(self.k, 32))

    def _pool(self, folds: Array, table: Array, share: float) -> tuple[Array, Array]:
        """Each unit's item, or the count of items for a unit that stays; and each item's fold."""
        # Single units are drawn by weight, and surely if they hold a class that some fold lacks.
        lacking = (table[:, :-1] == 0).sum(axis=0) > np.maximum(self.k - self.census.holders, 0)
        urgency = self._weights.copy()
        urgency[self.census.units[lacking[self.census.classes]]] += 1
        singles = _POOL // 3 if share else _POOL
        single = np.sort(np.argpartition(self.rng.random(self.count) / urgency, singles)[:singles])
        slots = (_POOL - singles) // self.k
        homes = np.concatenate([folds[single], np.repeat(np.arange(self.k), slots)])
        items = np.full(self.count, len(homes))
        if slots:
            draws = self.rng.random(self.count) / share
            bundled = draws < 1
            items[bundled] = (
                singles + folds[bundled].astype(np.intp) * slots + (draws[bundled] * slots).astype(int)
            )
        items[single] = np.arange(singles)
        return items, homes

    def _exchange(self, folds: Array) -> Exchange:
        return Exchange(self._items, folds, self.census.summed(folds, self.k), self.imbalance)

    @cached_property
    def _items(self) -> Array:
        return self.census.summed(np.arange(self.count), self.count)

    def _swaps(self, folds: Array, error: float) -> Iterator[Array]:
        """The partitions one swap away that add no fault and at most this error, the best first."""
        faults, costs = self._exchange(folds).prices()
        good = ((faults <= 0) & (costs <= self.imbalance.cost_of(error)))[:, self.k :]
        ones, others = np.nonzero(np.triu(good & (folds[:, None] != folds)))
        for at in np.argsort(np.rint(costs[ones, others + self.k] / TIE), kind="stable"):
            swapped = folds.copy()
            swapped[[ones[at], others[at]]] = folds[[others[at], ones[at]]]
            yield swapped


def _canonical(folds: Array) -> bytes:
    """The same for a partition however its folds are numbered."""
    return bytes(np.unique(folds, return_index=True)[1][folds].tobytes())
