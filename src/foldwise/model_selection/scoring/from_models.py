"""Scoring beside a real fit, for the scorers that need the model itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

from sklearn.metrics import check_scoring

from foldwise.candidate import is_pairwise
from foldwise.data import Array, take
from foldwise.fitting.fitted import features
from foldwise.model_selection.arguments.scorers import SOLE, attempt, failed, is_plain, methods_of, number
from foldwise.request import Fit


class ModelScores(NamedTuple):
    """What comes of one fit."""

    scores: list[dict[str, Any]]  # on the validation rows, then on the training rows
    named: bool  # whether a sole scorer returned a dictionary
    seconds: float
    model: Any


@dataclass(frozen=True, eq=False)
class ModelScoring:
    """A request's `watch`: it is called with each fitted model."""

    scorers: Mapping[str, Any]
    params: Mapping[str, Mapping[str, Any]]
    several: bool
    error_score: Any
    training: bool
    keep_model: bool
    among_others: bool  # whether the call has more than one scorer

    def __call__(self, fit: Fit) -> ModelScores:
        model = fit.model if self.keep_model else None
        if not self.scorers:
            return ModelScores([{}], False, 0.0, model)
        if self.among_others:
            _require_methods(fit.model, self.scorers)
        trained_on = [features_of(fit, fit.train)] if self.training else []
        began = perf_counter()
        found = [self._score(fit, features_of(fit, fit.validation), fit.validation)]
        seconds = perf_counter() - began
        found += [self._score(fit, X, fit.train) for X in trained_on]
        named = not self.several and isinstance(found[0][SOLE], dict)
        return ModelScores([self._numbers(each) for each in found], named, seconds, model)

    def _score(self, fit: Fit, X: Any, rows: Array) -> dict[str, Any]:
        data = fit.data
        arguments = (fit.model, X) if data.y is None else (fit.model, X, take(data.y, rows))
        if len(self.scorers) > 1 and not self.params and data.truth is None:
            # Together they ask the model for each kind of prediction once. One that fails gives its trace.
            together = check_scoring(scoring=dict(self.scorers), raise_exc=self.error_score == "raise")
            scores = together(*arguments).items()
            return {name: failed(s, self.error_score) if isinstance(s, str) else s for name, s in scores}
        return {
            name: attempt(
                scorer, arguments, data.take_params(self.params.get(name, {}), rows), self.error_score
            )
            for name, scorer in self.scorers.items()
        }

    def _numbers(self, found: dict[str, Any]) -> dict[str, Any]:
        if self.several:
            return {name: number(score, name) for name, score in found.items()}
        if isinstance(found[SOLE], dict):
            return {name: number(score, name) for name, score in found[SOLE].items()}
        return {SOLE: number(found[SOLE], self.scorers[SOLE])}


def _require_methods(model: Any, scorers: Mapping[str, Any]) -> None:
    """Among several scorers, one that the model has no method for is an error, whatever `error_score` is."""
    for methods in map(methods_of, filter(is_plain, scorers.values())):
        if methods and not any(hasattr(model, method) for method in methods):
            name = type(model).__name__
            raise AttributeError(f"{name} has none of the following attributes: {', '.join(methods)}.")


def features_of(fit: Fit, rows: Array) -> Any:
    return features(fit.data.X, rows, fit.train if is_pairwise(fit.model) else None)
