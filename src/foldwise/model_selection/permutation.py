"""`permutation_test_score`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from foldwise.candidate import Candidate
from foldwise.data import Array, count_rows, take
from foldwise.model_selection.call import Call, enter
from foldwise.model_selection.evaluate import Evaluation
from foldwise.model_selection.handover import require
from foldwise.model_selection.scorers import SOLE
from foldwise.model_selection.splitters import is_fixed
from foldwise.plan import Plan

_ROWS_AT_ONCE = 2**23  # of shuffled targets, which bounds the memory
_GLANCE = 256  # rows, in which most shuffles already differ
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
    return enter("permutation_test_score", _permutation_test_score, locals())


def _permutation_test_score(call: Call) -> tuple[Any, Array, Any]:
    rows, groups = count_rows(call.X), call.given["groups"]
    require(
        not call.scorers.several and call.y is not None and (groups is None or np.shape(groups) == (rows,))
    )
    call = replace(call.one_number(), verbose=0)
    shuffle = _shuffler(rows, groups, check_random_state(call.given["random_state"]))
    candidates = _candidates(call, shuffle, unmoved := list[bool]())
    size = max(2, _ROWS_AT_ONCE // max(rows, 1))
    if is_fixed(call.splitter):
        plan = call.plan()
        sheets = (Evaluation(call, batch, plan).run() for batch in _batches(candidates, size))
        scores = np.concatenate([sheet.scores()[SOLE][..., 0].mean(axis=1) for sheet in sheets])
    else:
        # Stratified folds follow the shuffled target, and unseeded ones are drawn anew.
        planned = ((one, call.plan(one.shuffle and take(call.y, one.shuffle()))) for one in candidates)
        scores = np.concatenate(
            [_each(call, batch) for batch in _batches(planned, min(size, _PLANS_AT_ONCE))]
        )
    # A shuffle that changes no target ties with the true score. A shortcut's rounding must not break the tie.
    scores[np.array(unmoved) & np.isclose(scores, scores[0], rtol=1e-8, atol=1e-12)] = scores[0]
    return scores[0], scores[1:], (np.sum(scores[1:] >= scores[0]) + 1.0) / len(scores)


def _candidates(call: Call, shuffle: Callable[[], Array], unmoved: list[bool]) -> Iterator[Candidate]:
    """The model on the true target, and then on each shuffled one. `unmoved` is told which are the same."""
    model, y = Candidate(call.estimator), np.asarray(call.y)
    unmoved.append(True)
    yield model
    for _ in range(call.given["n_permutations"]):
        order = shuffle()
        unmoved.append(np.array_equal(y[order[:_GLANCE]], y[:_GLANCE]) and np.array_equal(y[order], y))
        yield model.vary({}, partial(np.asarray, order))


def _shuffler(rows: int, groups: Any, random: Any) -> Callable[[], Array]:
    """Draws row orders that move targets within their groups only."""
    if groups is None:
        return partial(random.permutation, rows)
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    by_group = np.argsort(codes, kind="stable")
    members, back = np.split(by_group, np.cumsum(sizes)[:-1]), np.argsort(by_group)
    return lambda: np.concatenate([random.permutation(group) for group in members])[back]


def _each(call: Call, batch: list[tuple[Candidate, Plan]]) -> Array:
    """The mean score of each candidate on its own plan."""
    candidates, plans = zip(*batch, strict=True)
    joined = Plan(tuple(folds for plan in plans for folds in plan.rounds), plans[0].rows)
    own = np.repeat(np.eye(len(plans), dtype=bool), [len(plan) for plan in plans], axis=1)
    scores = Evaluation(call, candidates, joined).run(own).scores()[SOLE][..., 0]
    return np.array([row[mine].mean() for row, mine in zip(scores, own, strict=True)])


def _batches(items: Iterator[Any], size: int) -> Iterator[list[Any]]:
    while batch := list(islice(items, size)):
        yield batch
