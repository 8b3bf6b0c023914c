"""The permutation test: the same procedure on targets that are shuffled as the study's structure allows."""

from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral

import numpy as np

from foldwise.data import Array, Data
from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.plan import Plan, Segments
from foldwise.procedures.entry import Entry
from foldwise.procedures.grid import MOST_CANDIDATES
from foldwise.procedures.validation import answer
from foldwise.request import Request
from foldwise.results import PermutationTest
from foldwise.text import plain


def permutation_test(engine: Engine, entry: Entry, count: int) -> PermutationTest:
    if not (isinstance(count, Integral) and 1 <= count <= MOST_CANDIDATES):
        raise InputError(f"n is {plain(repr(count))}. Use from 1 to {MOST_CANDIDATES:,} permutations.")
    data, plan, metric = entry.data, entry.plan.first_repeat(), entry.primary
    shuffler = Shuffler.of(data, plan)
    shuffles = [None, *(partial(shuffler.order, number) for number in range(count))]
    request = Request(data, entry.candidates, plan, entry.primary_outputs)
    if entry.tuned:  # the choice is part of the procedure, so it is made anew for each shuffle
        each = (replace(request, data=data.shuffled(shuffle()) if shuffle else data) for shuffle in shuffles)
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
    # Each is units x rows: a pool of interchangeable units of one size, with their rows in time order.
    pools: list[Array]
    shift: bool  # within a unit, turn the targets round in time and keep their order, in place of shuffling
    # Where all of a group has one target, any two groups can trade: the pools then hold a row of each.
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
                    f"{within} within groups, and swapped between groups of equal size",
                )
        elif data.time:
            units, how = np.zeros(len(data), np.intp), "shifted in time"
        return cls(len(data), data.seed, _pools(used, units, strata), data.time is not None, spokesmen, how)

    def order(self, number: int) -> Array:
        """The row whose target each row takes, in the shuffle of this number."""
        random = np.random.default_rng((self.seed, number))
        order = np.arange(self.rows)
        for pool in self.pools:
            taken, size = pool[random.permutation(len(pool))], pool.shape[1]
            if size > 1 and self.shift:
                turned = (np.arange(size) + random.integers(size, size=(len(pool), 1))) % size
                taken = np.take_along_axis(taken, turned, axis=1)
            elif size > 1:
                taken = random.permuted(taken, axis=1)
            order[pool] = taken
        return order if self.spokesmen is None else order[self.spokesmen]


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


def _pools(rows: Array, units: Array, strata: Array) -> list[Array]:
    sizes = np.bincount(units[rows])
    members = Segments.sized(rows[np.argsort(units[rows], kind="stable")], sizes[sizes > 0])
    kinds = members.sizes * (strata.max() + 1) + strata[members.rows[members.bounds[:-1]]]
    pools = (np.flatnonzero(kinds == kind) for kind in np.unique(kinds))
    return [members.select(pool).rows.reshape(len(pool), -1) for pool in pools]
