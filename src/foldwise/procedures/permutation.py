"""The permutation test: the same procedure on targets that are shuffled as the study's structure allows."""

from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np

from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.procedures.entry import Entry
from foldwise.procedures.limits import require_room_for_shuffles
from foldwise.procedures.shuffles import Shuffler
from foldwise.procedures.tuning.grid import MOST_CANDIDATES
from foldwise.procedures.validation import answer
from foldwise.request import Request
from foldwise.results import PermutationTest
from foldwise.text import plain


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
