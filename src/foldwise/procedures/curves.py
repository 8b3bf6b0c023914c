"""Learning and validation curves."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from foldwise.data import Array, Data
from foldwise.engine import Engine
from foldwise.errors import FitError, InputError
from foldwise.metrics import Batch, Metric
from foldwise.plan import Listed, Plan
from foldwise.predictions import Predictions
from foldwise.procedures.entry import Entry
from foldwise.procedures.limits import require_room_for_learning, require_room_for_values
from foldwise.procedures.validation import answer
from foldwise.request import Request
from foldwise.results import Curve
from foldwise.splits.balance.deal import class_order
from foldwise.text import plain

SHARES = (0.1, 0.25, 0.5, 0.75, 1.0)


def learning_curve(engine: Engine, entry: Entry, shares: Sequence[float]) -> Curve:
    """Each share of each training fold of the first repeat, scored on that fold's validation rows."""
    given = list(shares) if np.iterable(shares) else []
    if not given or not all(isinstance(share, Real) and 0 < share <= 1 for share in given):
        raise InputError(
            f"The sizes are {plain(shares)}. List shares of the training rows, above 0 and up to 1."
        )
    entry, rising = entry.settled(engine, entry.plan), sorted(set(given))
    notes: tuple[str, ...] = ()
    # A model may need more rows than the smallest sets have, which is no reason to lose the rest.
    while True:
        try:
            curve = _growing(engine, entry, rising)
            return replace(curve, notes=(*notes, *curve.notes))
        except FitError as error:
            if len(rising) == 1:
                raise
            cause = error.__cause__ or error
            rising = rising[1:]
            notes = (f"Sizes below {rising[0]:g} are left out, since the model failed there: {plain(cause)}",)


def _growing(engine: Engine, entry: Entry, shares: Sequence[float]) -> Curve:
    require_room_for_learning(entry, shares)
    folds = entry.plan.first_repeat()
    splits = [(train, _turns(entry.data, train), held) for train, held in folds]
    rounds = [
        Listed(tuple((_part(train, turns, share), held) for train, turns, held in splits)) for share in shares
    ]
    distinct = {tuple(each.train_sizes()): each for each in rounds}
    plan = replace(folds, rounds=tuple(distinct.values()))
    request = replace(entry.request(), plan=plan, outputs=entry.primary_outputs)
    predictions, search = answer(engine, entry, request)
    tallies = _tallies(entry.primary, request, predictions)[0]
    by_size = np.stack([tallies[start:stop] for start, stop in pairwise(plan.starts)])
    rows = [round(np.mean(sizes)) for sizes in distinct]
    curve = _curve("rows", rows, entry.primary, by_size, folds, predictions)
    return replace(curve, notes=(*curve.notes, *search.notes())) if search else curve


def validation_curve(engine: Engine, entry: Entry, name: str) -> Curve:
    """`entry` has a candidate for each value. All are scored on the study's folds, and none is chosen."""
    require_room_for_values(entry)
    entry = entry.settled(engine, entry.plan)
    request = replace(entry.request(), outputs=entry.primary_outputs)
    predictions = engine.run(request, score=lambda tile, part: _tallies(entry.primary, tile, part))
    assert predictions.scores is not None
    values = [params[name] for params in entry.settings]
    return _curve(name, values, entry.primary, predictions.scores, entry.plan, predictions)


def _tallies(metric: Metric, request: Request, predictions: Predictions) -> Array:
    """Candidates x splits x (validation, training if there is any) x the metric's own."""
    sides = (False,) if request.training == "none" else (False, True)
    return np.stack([metric.tally(Batch.of(request, predictions, training=side)) for side in sides], axis=2)


def _curve(along: str, at: list[Any], metric: Metric, tallies: Array, plan: Plan, fits: Predictions) -> Curve:
    folds = pd.DataFrame(metric.folds(tallies[:, :, 0]))
    table = pd.DataFrame(
        {
            "value": metric.value(tallies[:, :, 0], plan),
            "mean": folds.mean(axis=1),
            "sd": folds.std(axis=1),
            "train": metric.value(tallies[:, :, 1], plan) if tallies.shape[2] > 1 else np.nan,
        }
    )
    # As objects, None stays None and 1 stays 1 beside 0.5.
    column = pd.Series(at, dtype=None if len(set(map(type, at))) == 1 else object)
    table.insert(0, along, column, allow_duplicates=True)
    return Curve(along, metric.name, metric.higher_is_better, table, tuple(sorted(fits.notes)))


def _turns(data: Data, train: Array) -> Array:
    """When each of these rows joins a growing training set: the latest times first, or else whole groups
    at random, with the classes in step so that the smallest set has them all.
    """
    if data.time:
        return np.asarray(-pd.factorize(data.time.ticks[train], sort=True)[0])
    assert data.truth is not None
    units = pd.factorize(data.group.codes[train], sort=True)[0] if data.group else np.arange(len(train))
    classes = np.zeros(units.max() + 1, np.intp)
    if data.truth.task == "classification":
        labels = data.truth.values[train]
        # A group counts as its rarest class.
        rarity = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
        np.maximum.at(classes, units, rarity[labels])
    random, turns = np.random.default_rng(data.seed), np.empty(len(classes))
    counts = np.bincount(classes).tolist()
    drawn = [random.permutation(count) / count for count in counts if count]
    turns[class_order(classes, len(counts))] = np.concatenate(drawn)
    return np.asarray(turns[units])


def _part(train: Array, turns: Array, share: float) -> Array:
    """The first `share` of these rows to join, and all that join along with the last of them."""
    count = min(max(2, round(share * len(train))), len(train))
    return np.asarray(train[turns <= np.partition(turns, count - 1)[count - 1]])
