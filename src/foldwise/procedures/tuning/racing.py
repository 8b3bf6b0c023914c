"""Racing: a search that stops spending fits on the candidates that trail."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil

import numpy as np

from foldwise.data import Array
from foldwise.engine import Engine, Scorer
from foldwise.metrics import Metric
from foldwise.predictions import Predictions
from foldwise.request import Request

_FIRST_KEPT = 0.2  # of the candidates go on after the first wave of folds; half do after each later one
_FEWEST = 2


def race(metric: Metric, engine: Engine, request: Request, score: Scorer) -> Predictions:
    """Each round of the plan holds its own race, and they all advance together."""
    tried = Predictions.blank(len(request.candidates), len(request.splits), size=0)
    running = np.ones_like(tried.answered)
    for number, wave in enumerate(_waves(request)):
        tried.absorb(request.whole, engine.run(request, score=score, wanted=running & wave, tolerant=True))
        for start, stop in pairwise(request.plan.starts.tolist()):
            if tried.scores is not None and wave[start:stop].any():
                kept = _FIRST_KEPT if number == 0 else 0.5
                _drop_trailing(metric, tried, running[:, start:stop], slice(start, stop), kept)
    return tried


def _waves(request: Request) -> Iterator[Array]:
    """Masks of splits, each with one more for every round. Equal training sets stay in one wave, to be
    fitted once, and the last folds go first, since under time they are the most like the final fit.
    """
    rounds = request.plan.locate(request.splits)[0]
    waiting = request.twins[::-1]
    while waiting:
        wave = np.zeros(len(rounds), bool)
        served = np.zeros(rounds.max() + 1, bool)
        # First those that serve only rounds still without a split, so that no fit is spent early.
        for wasteful in (np.any, np.all):
            for twins in waiting:
                if not wasteful(served[rounds[twins]]):
                    wave[twins] = served[rounds[twins]] = True
        waiting = [twins for twins in waiting if not wave[twins[0]]]
        yield wave


def _drop_trailing(metric: Metric, tried: Predictions, running: Array, splits: slice, kept: float) -> None:
    assert tried.scores is not None
    seen = tried.answered[:, splits].any(axis=0)
    if seen.all():
        return
    running[~tried.succeeded[:, splits][:, seen].all(axis=1)] = False
    field = np.flatnonzero(running[:, 0])
    if len(field) > _FEWEST:
        merit = metric.pooled(tried.scores[field, splits][:, seen]) * metric.sign
        if not np.isnan(merit).any():
            ranked = np.argsort(-merit, kind="stable")
            running[field[ranked[max(_FEWEST, ceil(kept * len(field))) :]]] = False
