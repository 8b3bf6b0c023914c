"""`permutation_test_score`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from math import isclose
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils import check_random_state

from foldwise.candidate import Candidate
from foldwise.data import Array, count_rows, take
from foldwise.model_selection.arguments.call import Call, answer
from foldwise.model_selection.arguments.handover import require
from foldwise.model_selection.arguments.scorers import SOLE
from foldwise.model_selection.arguments.splitters import is_fixed
from foldwise.model_selection.scoring.evaluation import Evaluation
from foldwise.plan import Plan

Scored: TypeAlias = Iterator[tuple[Candidate, Any]]  # each candidate, with its mean score

_ROWS_AT_ONCE = 2**23  # of shuffled targets, which bounds the memory
_PLANS_AT_ONCE = 32  # each candidate has a cell for every plan's splits, so the cells grow as the square


def permutation_test_score(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    cv: Any = None,
    n_permutations: int = 100,
    n_jobs: int | None = None,
    random_state: Any = 0,
    verbose: int = 0,
    scoring: Any = None,
    params: dict[str, Any] | None = None,
) -> Any:
    """The score, the scores on shuffled targets, and the p-value.

    See `sklearn.model_selection.permutation_test_score`.
    """
    return answer("permutation_test_score", _permutation_test_score, locals())


def _permutation_test_score(call: Call) -> tuple[Any, Array, Any]:
    rows, groups = count_rows(call.X), call.given["groups"]
    require(
        not call.scorers.several and call.y is not None and (groups is None or np.shape(groups) == (rows,))
    )
    call = replace(call.without_dictionary_scores(), verbose=0)
    draw = _shuffler(rows, groups, check_random_state(call.given["random_state"]))
    model = Candidate(call.estimator)
    shuffled = (model.vary({}, partial(np.asarray, draw())) for _ in range(call.given["n_permutations"]))
    score = _on_one_plan if is_fixed(call.splitter) else _on_own_plans
    scores: list[Any] = []
    for candidate, found in score(call, chain([model], shuffled), max(2, _ROWS_AT_ONCE // max(rows, 1))):
        scores.append(scores[0] if scores and _ties(call.y, candidate, found, scores[0]) else found)
    true, null = scores[0], np.array(scores[1:])
    return true, null, (np.sum(null >= true) + 1.0) / len(scores)


def _ties(y: Any, candidate: Candidate, score: float, true: float) -> bool:
    """A shuffle that changes no target ties with the true score, whatever a shortcut's rounding says."""
    assert candidate.shuffle is not None
    rounded = score != true and isclose(score, true, rel_tol=1e-8, abs_tol=1e-12)
    return rounded and np.array_equal(take(y, candidate.shuffle()), y)


def _shuffler(rows: int, groups: Any, random: Any) -> Callable[[], Array]:
    """Draws row orders that move targets within their groups only."""
    if groups is None:
        return partial(random.permutation, rows)
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    by_group = np.argsort(codes, kind="stable")
    members, back = np.split(by_group, np.cumsum(sizes)[:-1]), np.argsort(by_group)
    return lambda: np.concatenate([random.permutation(group) for group in members])[back]


def _on_one_plan(call: Call, candidates: Iterator[Candidate], size: int) -> Scored:
    plan = call.plan()
    for batch in _batches(candidates, size):
        scores = Evaluation(call, batch, plan).run().scores()[SOLE][..., 0]
        yield from zip(batch, scores.mean(axis=1), strict=True)


def _on_own_plans(call: Call, candidates: Iterator[Candidate], size: int) -> Scored:
    """Stratified folds follow the shuffled target, and unseeded ones are drawn anew."""
    planned = ((one, call.plan(one.shuffle() if one.shuffle else None)) for one in candidates)
    for pairs in _batches(planned, min(size, _PLANS_AT_ONCE)):
        batch, plans = zip(*pairs, strict=True)
        joined = Plan(tuple(folds for plan in plans for folds in plan.rounds), plans[0].rows)
        own = np.repeat(np.eye(len(plans), dtype=bool), [len(plan) for plan in plans], axis=1)
        scores = Evaluation(call, batch, joined).run(own).scores()[SOLE][..., 0]
        yield from ((one, row[mine].mean()) for one, row, mine in zip(batch, scores, own, strict=True))


def _batches(items: Iterator[Any], size: int) -> Iterator[list[Any]]:
    while batch := list(islice(items, size)):
        yield batch
