"""Tuning inside a study: the rule for the winner, on top of the nested procedure."""

import re
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from foldwise.data import Array, Data
from foldwise.engine import Engine
from foldwise.engine.failures import describe_failure
from foldwise.errors import FitError
from foldwise.fitting.steering.folds import usable
from foldwise.plan import Listed, Plan
from foldwise.predictions import Predictions
from foldwise.procedures.entry import Entry
from foldwise.procedures.tuning.nested import Nested, nested, try_all
from foldwise.procedures.tuning.racing import race
from foldwise.report.phrases import settings
from foldwise.request import Request
from foldwise.results import Tuning
from foldwise.splits import inner_plan
from foldwise.text import counted, plain

_NO_WINNER = "No candidate is left to choose"
_FIGURES = re.compile(r"[-+.\d]+")


class Search:
    """The tuning of one entry, in each split of a request."""

    def __init__(self, engine: Engine, entry: Entry, outer: Request) -> None:
        assert entry.tuned is not None
        self.pick, racing = entry.tuned.pick, entry.tuned.race
        self.inner = tuning_plan(outer.data, outer.plan)
        self.entry = entry = entry.settled(engine, self.inner)
        self.outcome: Nested = nested(
            engine,
            outer,
            self.inner,
            entry.tally,
            self._choose,
            outputs=entry.primary_outputs,
            search=partial(race, entry.primary) if racing else try_all,
        )

    def summary(self, outer_value: float) -> Tuning:
        metric, (winners, tried, _) = self.entry.primary, self.outcome
        rounds = [slice(*bounds) for bounds in pairwise(self.inner.starts.tolist())]
        scores = np.array([self._values(tried, splits) for splits in rounds])
        flattery = metric.sign * float(scores[np.arange(len(winners)), winners].mean() - outer_value)
        return Tuning(metric.name, self.entry.settings, winners, scores, flattery, self.inner)

    def notes(self) -> list[str]:
        """Roles that the inner folds let go, and the candidates that failed, with like causes shown once."""
        first: dict[int, BaseException] = {}
        for (candidate, _), failure in sorted(self.outcome.tried.failures.items()):
            first.setdefault(candidate, failure.error)
        alike: dict[str, list[tuple[int, str]]] = {}
        for candidate, error in first.items():
            cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
            alike.setdefault(_FIGURES.sub("", cause), []).append((candidate, cause))
        failed = (
            f"{counted(len(out), 'candidate')} failed and could not be chosen, "
            f"such as {settings(self.entry.settings[out[0][0]])}: {plain(out[0][1])}"
            for out in alike.values()
        )
        return [*self.inner.notes, *failed]

    def _choose(self, tried: Predictions, splits: slice) -> int:
        metric = self.entry.primary
        merit = metric.sign * self._values(tried, splits)
        if np.isnan(merit).all():
            raise self._no_winner(tried, splits)
        best = int(np.nanargmax(merit))
        # Candidates that tie but for rounding go by their order, so that a shortcut picks as refitting does.
        slack = 1e-12 * abs(merit[best])
        if self.pick == "one_se" and tried.scores is not None:
            folds = metric.folds(tried.scores[best : best + 1, splits])[0]
            folds = folds[np.isfinite(folds)]
            slack += folds.std(ddof=1) / np.sqrt(len(folds)) if len(folds) > 1 else 0
        return int(np.argmax(merit >= merit[best] - slack))

    def _values(self, tried: Predictions, splits: slice) -> Array:
        """Each candidate's inner score, NaN unless it was scored on every inner fold."""
        values = np.full(len(tried.answered), np.nan)
        complete = tried.succeeded[:, splits].all(axis=1)
        if tried.scores is not None and complete.any():
            values[complete] = self.entry.primary.value(tried.scores[complete, splits], self._round(splits))
        return values

    def _round(self, splits: slice) -> Plan:
        return replace(self.inner, rounds=(self.inner.rounds[self.inner.locate(splits.start)[0]],))

    def _no_winner(self, tried: Predictions, splits: slice) -> FitError:
        for (candidate, split), failure in sorted(tried.failures.items()):
            if splits.start <= split < splits.stop:
                request = Request(self.entry.data, self.entry.candidates, self._round(splits))
                cause = describe_failure(request, (candidate, split - splits.start), failure)
                error = FitError(f"{_NO_WINNER}. {cause}")
                error.__cause__ = failure.error
                return error
        return FitError(
            f"{_NO_WINNER}: {plain(self.entry.primary.name)} is undefined for all of them on the "
            "inner folds. Tune by another metric, which is the first in metrics=."
        )


def tuning_plan(data: Data, outer: Plan) -> Plan:
    """The folds inside each split, but for those that groups or time leave with one class to train on."""
    inner = inner_plan(data, outer)
    if not data.structured or data.truth is None or data.truth.task != "classification":
        return inner
    rounds = []
    for each in inner.rounds:
        kept = usable(data, list(each))
        rounds.append(each if len(kept) == len(each) else Listed(tuple(kept)))
    return replace(inner, rounds=tuple(rounds))
