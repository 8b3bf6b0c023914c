"""Cross-validating a search: one request for all inner splits, and one for the winners."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from foldwise.candidate import Candidate
from foldwise.data import Array, Data, take
from foldwise.model_selection.arguments.call import Call, grouped_cv
from foldwise.model_selection.arguments.handover import Unserved, require
from foldwise.model_selection.arguments.scorers import SOLE, Scorers
from foldwise.model_selection.arguments.splitters import reads_features, splitter_plan, splitter_target
from foldwise.model_selection.cv_results import cv_results
from foldwise.model_selection.scoring.eligibility import group_by_scoring
from foldwise.model_selection.scoring.from_predictions import PredictionScoring
from foldwise.model_selection.scoring.table import ScoreTable
from foldwise.model_selection.search import (
    OURS,
    SEARCHES,
    best_index,
    read_search,
    search_arguments,
    settings_of,
)
from foldwise.plan import Listed, Partition, Plan, Round
from foldwise.predictions import Predictions, Tile
from foldwise.procedures.tuning.nested import nested
from foldwise.request import Request


def run_nested(call: Call, plan: Plan, training: bool) -> ScoreTable | None:
    """The scores of a search on these splits, or None where it has to be fitted as a model like any other.

    That includes whatever goes wrong in a search, so that the error is reported as that fit's.
    """
    if type(call.estimator) in SEARCHES:
        with suppress(Unserved, ValueError, TypeError, IndexError):
            return _nest(call, plan, training)
    return None


def _nest(call: Call, plan: Plan, training: bool) -> ScoreTable:
    search = clone(call.estimator)
    # An unseeded search draws other candidates in each split.
    require(search.refit and getattr(search, "random_state", 0) is not None and len(plan))
    require(not (search.verbose or call.verbose or call.routed.score))
    require(not (callable(search.refit) and search.return_train_score))
    inner = _inner_call(call, search)
    settings, model = settings_of(search), Candidate(search.estimator)
    candidates = tuple(model.vary(setting) for setting in settings)
    inner_plan = Plan(tuple(_inner_round(inner, train) for train, _ in plan), plan.rows)
    outer = replace(inner, scorers=_outer_scorers(call, inner), routed=inner.routed._replace(score={}))
    outer = replace(outer, error_score=call.error_score)
    inside, outside = (
        _prediction_scoring(inner, candidates, inner_plan),
        _prediction_scoring(outer, candidates, plan),
    )
    request = Request(outside.data, candidates, plan, outside.outputs, "all" if training else "none")
    engine = call.engine if call.engine.cores or call.engine.execute else inner.engine
    choose = partial(_choose, inner, settings)
    found = nested(engine, request, inner_plan, inside.score, choose, outputs=inside.outputs, tolerant=True)
    winners, request = found.predictions, replace(request, candidates=candidates[:1])
    require(not winners.failures)
    winners.scores = outside.score(request, winners)
    require(not winners.failures)
    winners.seconds[0, :, 0] += np.add.reduceat(found.tried.seconds.sum(axis=(0, 2)), inner_plan.starts[:-1])
    table = ScoreTable(call, (1, len(plan)), training)
    table.record(request.whole, winners, list(outside.scorers))
    return table


def _inner_call(call: Call, search: Any) -> Call:
    given = search_arguments(search, call.X, call.y, dict(call.routed.fit))
    # scikit-learn's own search does not honour groups, and is not made to.
    require(type(search) in OURS or grouped_cv(given) is given["cv"])
    return read_search(given)


def _outer_scorers(call: Call, inner: Call) -> Scorers:
    """A search's own `score` is that of the metric it chose by."""
    asked, each = dict(call.scorers.asked), dict(call.scorers.each)
    own = inner.given["refit"] if inner.scorers.several else SOLE
    for name in (name for name, one in call.scorers.asked.items() if one is None):
        require(own in inner.scorers.each)
        asked[name], each[name] = inner.scorers.asked[own], inner.scorers.each[own]
    return Scorers(asked, each, call.scorers.several)


def _prediction_scoring(call: Call, candidates: tuple[Candidate, ...], plan: Plan) -> PredictionScoring:
    found = [scoring for scoring, _ in group_by_scoring(call, candidates, plan)]
    require(len(found) == 1 and len(found[0].scorers) == len(call.scorers.each))
    return found[0]


def _inner_round(inner: Call, train: Array) -> Round:
    """The search's splits of these training rows, as positions in the whole table."""
    X = take(inner.X, train) if reads_features(inner.splitter) else train
    y = take(splitter_target(inner.splitter, inner.target), train)
    whole = Data(inner.X, inner.y)
    # Each split has a clone of the search, and so its own copy of a random generator.
    plan = splitter_plan(deepcopy(inner.splitter), X, y, whole.take_params(inner.routed.split, train))
    require(len(plan))
    only = plan.rounds[0]
    if len(plan.rounds) == 1 and isinstance(only, Partition) and (train[1:] > train[:-1]).all():
        return only.placed(train, len(whole))
    return Listed(tuple((train[fit], train[validation]) for fit, validation in plan))


def _choose(inner: Call, settings: list[dict[str, Any]], tried: Predictions, span: slice) -> int:
    """What the search would choose in one outer split, with the warnings that it would give."""
    mine = range(span.start, span.stop)
    failures = {
        (c, split - mine.start): failure for (c, split), failure in tried.failures.items() if split in mine
    }
    require(tried.scores is not None and all(failure.stage == "fit" for failure in failures.values()))
    require(not failures or inner.error_score != "raise")
    assert tried.scores is not None
    part = Predictions(
        tried.answered[:, span], tried.seconds[:, span], 0, {}, tried.scores[:, span], failures
    )
    table = ScoreTable(inner, (len(settings), len(mine)), training=False)
    table.record(Tile(np.arange(len(settings)), np.arange(len(mine))), part, list(inner.scorers.each))
    table.report_failures()
    results = cv_results(settings, table.seconds, table.scores())
    return int(best_index(inner.given["refit"], results, table.several))
