"""A `scoring` argument as named scorers, and calling them as scikit-learn does."""

import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Number
from time import perf_counter
from typing import Any, NamedTuple

from sklearn.metrics import check_scoring, make_scorer
from sklearn.utils import get_tags

from foldwise.data import Array, take
from foldwise.fitting.fitted import features
from foldwise.model_selection.handover import require
from foldwise.request import Fit

SOLE = "score"  # the name of a scorer that has no other
_PLAIN = type(make_scorer(len))


@dataclass(frozen=True, eq=False)
class Scorers:
    asked: Mapping[str, Any]  # as the user gave each: a name, a callable, or None for the model's `score`
    each: Mapping[str, Any]
    several: bool  # given as a collection, even of one

    @classmethod
    def of(cls, estimator: Any, scoring: Any) -> "Scorers":
        several = isinstance(scoring, list | tuple | dict)
        asked = scoring if several else {SOLE: scoring}
        require(asked and all(isinstance(name, str) for name in asked) and len(set(asked)) == len(asked))
        asked = asked if isinstance(asked, dict) else {name: name for name in asked}
        require(all(one is None or isinstance(one, str) or callable(one) for one in asked.values()))
        return cls(asked, {name: check_scoring(estimator, one) for name, one in asked.items()}, several)


def is_plain(scorer: Any) -> bool:
    """Whether it came from `make_scorer`, and so needs nothing of a model but its predictions."""
    return type(scorer) is _PLAIN


class Seen(NamedTuple):
    scores: list[dict[str, Any]]  # on the validation rows, then on the training rows
    named: bool  # whether a sole scorer returned a dictionary
    seconds: float
    model: Any


@dataclass(frozen=True, eq=False)
class Watch:
    """Runs the scorers that need the fitted model itself, beside each fit."""

    scorers: Mapping[str, Any]
    params: Mapping[str, Mapping[str, Any]]
    several: bool
    error_score: Any
    training: bool
    keep_model: bool

    def __call__(self, fit: Fit) -> Seen:
        began = perf_counter()
        found = [self._score(fit, fit.validation)]
        seconds = perf_counter() - began
        if self.training:
            found.append(self._score(fit, fit.train))
        named = not self.several and isinstance(found[0].get(SOLE), dict)
        scores = [self._numbers(each) for each in found]
        return Seen(scores, named, seconds, fit.model if self.keep_model else None)

    def _score(self, fit: Fit, rows: Array) -> dict[str, Any]:
        if not self.scorers:
            return {}
        data, X = fit.data, features_of(fit, rows)
        arguments = (fit.model, X) if data.y is None else (fit.model, X, take(data.y, rows))
        if len(self.scorers) > 1 and not self.params and data.truth is None:
            # Together they ask the model for each kind of prediction once. One that fails gives its trace.
            together = check_scoring(scoring=dict(self.scorers), raise_exc=self.error_score == "raise")
            scores = together(*arguments).items()
            return {name: _failed(s, self.error_score) if isinstance(s, str) else s for name, s in scores}
        return {
            name: attempt(
                scorer, arguments, data.take_params(self.params.get(name, {}), rows), self.error_score
            )
            for name, scorer in self.scorers.items()
        }

    def _numbers(self, found: dict[str, Any]) -> dict[str, Any]:
        if self.several or not found:
            return {name: number(score, name) for name, score in found.items()}
        if isinstance(found[SOLE], dict):
            return {name: number(score, name) for name, score in found[SOLE].items()}
        return {SOLE: number(found[SOLE], self.scorers[SOLE])}


def features_of(fit: Fit, rows: Array) -> Any:
    return features(fit.data.X, rows, fit.train if get_tags(fit.model).input_tags.pairwise else None)


def attempt(scorer: Any, arguments: tuple[Any, ...], params: Mapping[str, Any], error_score: Any) -> Any:
    try:
        return scorer(*arguments, **params)
    except Exception:
        if error_score == "raise":
            raise
        return _failed(traceback.format_exc(), error_score)


def number(score: Any, scorer: Any) -> Any:
    with suppress(AttributeError, ValueError):
        score = score.item()
    if not isinstance(score, Number):
        raise ValueError(
            f"scoring must return a number, got {score} ({type(score)}) instead. (scorer={scorer})"
        )
    return score


def _failed(trace: str, error_score: Any) -> Any:
    warnings.warn(
        "Scoring failed. The score on this train-test partition for these parameters will be set to "
        f"{error_score}. Details: \n{trace}",
        stacklevel=2,
    )
    return error_score
