"""The permutation test: the same procedure on targets that are shuffled as the study's structure allows."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral

import numpy as np

from foldwise.data import Array, Data
from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.metrics.base import ratio
from foldwise.plan import Plan, Segments
from foldwise.procedures.entry import Entry
from foldwise.procedures.grid import MOST_CANDIDATES
from foldwise.procedures.limits import require_room_for_shuffles
from foldwise.procedures.validation import answer
from foldwise.request import Request
from foldwise.results import PermutationTest
from foldwise.text import plain

_ENOUGH = 5  # groups of one size, for them to trade among themselves alone


def permutation_test(engine: Engine, entry: Entry, count: int) -> PermutationTest:
    if not (isinstance(count, Integral) and 1 <= count <= MOST_CANDIDATES):
        raise InputError(f"n is {plain(repr(count))}. Use from 1 to {MOST_CANDIDATES:,} permutations.")
    entry = entry.settled(engine, entry.plan)
    require_room_for_shuffles(entry, count)
    data, plan, metric = entry.data, entry.plan.first_repeat(), entry.primary
    shuffler = Shuffler.of(data, plan)
    shuffles = [None, *(partial(shuffler.order, number) for number in range(count))]
    request = Request(data, entry.candidates, plan, entry.primary_outputs)
    # A tuned model chooses anew for each shuffle, and the candidates of one request share their weights.
    if entry.tuned or data.weight is not None:
        each = (replace(request, data=shuffler.dealt(data, one()) if one else data) for one in shuffles)
        tallies = np.concatenate([entry.tally(one, answer(engine, entry, one)[0]) for one in each])
    else:
        variants = tuple(entry.candidates[0].vary({}, shuffle) for shuffle in shuffles)
        tallies = np.asarray(engine.run(replace(request, candidates=variants), score=entry.tally).scores)
    values = metric.value(tallies, plan)
    return PermutationTest(metric.name, metric.higher_is_better, float(values[0]), values[1:], shuffler.how)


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
