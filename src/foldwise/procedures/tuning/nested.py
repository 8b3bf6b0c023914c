"""Nested cross-validation: choose inside each training fold, then score the choice outside it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from foldwise.data import Array
from foldwise.engine import Engine, Scorer
from foldwise.plan import Plan
from foldwise.predictions import Output, Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts import claims
from foldwise.shortcuts.moments.tall import FromMoments
from foldwise.store import Ledger

# Given the inner scores and one outer split's share of the inner splits, names the winning candidate.
Choose: TypeAlias = Callable[[Predictions, slice], int]
Search: TypeAlias = Callable[[Engine, Request, Scorer], Predictions]


class Nested(NamedTuple):
    winners: Array  # a candidate for each outer split
    tried: Predictions  # the inner scores: candidates x inner splits
    predictions: Predictions  # of the winners on the outer splits, as if they were one candidate


def try_all(engine: Engine, request: Request, score: Scorer) -> Predictions:
    return engine.run(request, score=score, tolerant=True)


def nested(
    engine: Engine,
    outer: Request,
    inner: Plan,
    score: Scorer,
    choose: Choose,
    *,
    outputs: tuple[Output, ...] | None = None,
    search: Search = try_all,
    tolerant: bool = False,
) -> Nested:
    """`inner` has a round for each split of `outer`. `outputs` are those that `score` reads."""
    tried = search(engine, Request(outer.data, outer.candidates, inner, outputs or outer.outputs), score)
    winners = np.array([choose(tried, slice(*bounds)) for bounds in pairwise(inner.starts.tolist())])
    return Nested(winners, tried, _run_winners(engine, outer, winners, tried, tolerant))


def _run_winners(
    engine: Engine, outer: Request, winners: Array, tried: Predictions, tolerant: bool
) -> Predictions:
    distinct, which = np.unique(winners, return_inverse=True)
    request = outer.slice(Tile(distinct, outer.whole.splits))
    each = _in_one_pass(engine, request, tried) or engine.run(
        request, wanted=which == np.arange(len(distinct))[:, None], tolerant=tolerant
    )
    splits = np.arange(len(winners))
    by_row = np.repeat(np.resize(which, len(request.scored)), request.scored.sizes)
    return replace(
        each,
        answered=each.answered[which, splits][None],
        seconds=each.seconds.sum(axis=0, keepdims=True),
        values={name: values[by_row, np.arange(each.size)][None] for name, values in each.values.items()},
        failures={(0, split): failure for (_, split), failure in each.failures.items()},
        seen={(0, split): seen for (_, split), seen in each.seen.items()},
    )


def _in_one_pass(engine: Engine, request: Request, tried: Predictions) -> Predictions | None:
    """Every winner on every split, where one pass over the rows gives all that, and not a pass each.

    The choice is the same with a store or without, since the two ways differ in the last bit.
    """
    if len(request.candidates) == 1 or not _none_refitted(tried):
        return None
    taken = claims(request, request.whole, engine.shortcuts, set())
    if not all(isinstance(claim.shortcut, FromMoments) for claim in taken):
        return None
    # An observer would take the spare cells for results.
    each = replace(engine, observer=None).run(request, tolerant=True)
    used = Counter({each.served.most_common(1)[0][0]: len(request.splits)})
    return replace(each, served=used) if _none_refitted(each) else None


def _none_refitted(predictions: Predictions) -> bool:
    return set(+predictions.served) <= {FromMoments.name, Ledger.name}
