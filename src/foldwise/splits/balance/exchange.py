"""Improving folds by moving one item or swapping two, with every such change priced at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.data import Array

# Costs closer than this are equal, so that rounding, which differs between processors, decides nothing.
TIE = 1e-13


@dataclass(frozen=True, eq=False)
class Imbalance:
    """Grades a table of folds x (classes, then all rows): first by its faults, which are empty folds and
    absent classes, and then by its cost, the squared error of the folds' shares.
    """

    totals: Array
    k: int
    size_weight: float

    @cached_property
    def scale(self) -> Array:
        """Turns counts into shares of their class."""
        weights = np.append(np.ones(len(self.totals) - 1), self.size_weight)
        return np.asarray(weights / np.maximum(self.totals, 1))

    @cached_property
    def penalty(self) -> Array:
        """For a fold's lack of each column. An empty fold outweighs every class."""
        return np.append(self.totals[:-1] > 0, len(self.totals)).astype(float)

    def faults(self, table: Array) -> int:
        return int(((table == 0) @ self.penalty).sum())

    def cost(self, table: Array) -> float:
        return float(np.square((table - self.totals / self.k) * self.scale).sum())

    def cost_of(self, error: float) -> float:
        """The cost of folds whose every share is off by this part of itself."""
        return float(np.square(self.totals * self.scale * error).sum() / self.k)


class Exchange:
    """Items that may change folds, in a `table` that may also hold rows that stay put."""

    def __init__(self, items: Array, folds: Array, table: Array, imbalance: Imbalance) -> None:
        self.items, self.folds, self.table, self.imbalance = (
            items,
            folds.astype(np.intp),
            table.copy(),
            imbalance,
        )
        self._shares = items * imbalance.scale
        self._products = self._shares @ self._shares.T
        self._holds = (items > 0).astype(float)
        self._each = np.arange(len(items))

    def descend(self, enough: float) -> "Exchange":
        """Make the best change until none helps, or the cost is low `enough` with no fault to mend."""
        count, k = len(self.items), self.imbalance.k
        for _ in range(4 * count):
            faults, costs = self.prices()
            fewest = faults.min()
            if fewest < 0 or faults.any():
                costs[faults > fewest] = np.inf
            least = costs.min()
            if fewest == 0 and (least > -TIE or self.imbalance.cost(self.table) <= enough):
                break
            item, choice = divmod(int(np.argmax(costs <= least + TIE)), k + count)
            if choice < k:
                self.move(item, choice)
            else:
                self.swap(item, choice - k)
        return self

    def prices(self) -> tuple[Array, Array]:
        """The change in faults and in cost: each item's move to each fold, then its swap with each item."""
        # Moving x from fold a to fold b changes the sum of squares by 2x·(b - a + x).
        pulls = self._shares @ (self.table * self.imbalance.scale).T
        moves = 2 * (pulls + (self._products.diagonal() - pulls[self._each, self.folds])[:, None])
        costs = self._with_swaps(moves, 2 * self._products)

        alone = (self.items == self.table[self.folds]) * self._holds * self.imbalance.penalty
        lacking = (self.table == 0) * self.imbalance.penalty
        if not (alone.any() or lacking.any()):
            return np.zeros(1), costs
        moves = alone.sum(axis=1)[:, None] - self._holds @ lacking.T
        # A fold keeps the class of an item that leaves if the item that comes holds it too.
        return self._with_swaps(moves, alone @ self._holds.T), costs

    def move(self, item: int, fold: int) -> None:
        self.table[self.folds[item]] -= self.items[item]
        self.table[fold] += self.items[item]
        self.folds[item] = fold

    def swap(self, one: int, other: int) -> None:
        here, there = self.folds[one], self.folds[other]
        self.move(one, there)
        self.move(other, here)

    def _with_swaps(self, moves: Array, shared: Array) -> Array:
        """A swap is two moves, less what the two items share. Staying put changes nothing."""
        moves[self._each, self.folds] = 0
        halves = moves.take(self.folds, axis=1) - shared
        halves *= self.folds[:, None] != self.folds
        return np.concatenate([moves, halves + halves.T], axis=1)
