"""Which of a call's scorers need only predictions, which is what lets shortcuts run."""

import inspect
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from time import perf_counter
from types import FunctionType
from typing import Any, NamedTuple, get_args

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names

from foldwise.candidate import Candidate, Step, library
from foldwise.data import Array, Data, Truth
from foldwise.metrics import sklearn_twin
from foldwise.model_selection.call import Call
from foldwise.model_selection.reader import ExactBatch, Reader
from foldwise.model_selection.scorers import is_plain, methods_of
from foldwise.model_selection.target import estimator_type, read_truth
from foldwise.model_selection.weights import CONVENTIONAL, read_data, read_weight
from foldwise.plan import Plan
from foldwise.predictions import Failure, Output, Predictions
from foldwise.request import Request

_OUTPUTS: tuple[Output, ...] = get_args(Output)
# The `score` methods of scikit-learn that come to a named scorer.
_OWN_SCORES = {
    "RegressorMixin.score": "r2",
    "DummyRegressor.score": "r2",
    "ClassifierMixin.score": "accuracy",
    "DummyClassifier.score": "accuracy",
    "KNeighborsClassifier.score": "accuracy",
    "RadiusNeighborsClassifier.score": "accuracy",
}


class Traits(NamedTuple):
    """All that scoring has to know of a model."""

    kind: str | None = None
    outputs: tuple[Output, ...] = ()
    own_score: str | None = None
    conventional: bool = False


@dataclass(frozen=True, eq=False)
class Reading:
    data: Data
    readers: Mapping[str, Reader]

    @property
    def outputs(self) -> tuple[Output, ...]:
        return tuple(dict.fromkeys(reader.output for reader in self.readers.values()))

    def nothing(self) -> "Reading":
        return Reading(replace(self.data, truth=None), {})

    def score(self, tile: Request, part: Predictions) -> Array:
        """Candidates x splits x readers x (validation, training). The time taken is added to the cells'."""
        sides = [False] if tile.training == "none" else [False, True]
        scores = np.empty((*part.answered.shape, len(self.readers), len(sides)))
        if not self.readers:
            return scores
        _refuse_strange_labels(tile, part)
        for side, training in enumerate(sides):
            began, batch = perf_counter(), ExactBatch.of(tile, part, training)
            for position, reader in enumerate(self.readers.values()):
                scores[..., position, side] = reader.read(tile, batch)
            if not training:
                part.seconds[..., 1] += part.succeeded * (perf_counter() - began) / part.answered.size
        return scores


def readings(call: Call, candidates: Sequence[Candidate], plan: Plan) -> list[tuple[Reading, list[int]]]:
    """The candidates, in groups that are scored in the same way."""
    known: dict[Hashable, Traits] = {}
    alike: dict[Traits, list[int]] = {}
    # A split with an empty side is for the model and the scorer to refuse in their own words.
    sound = plan.validation_sizes.all() and plan.train_sizes.all()
    for position, candidate in enumerate(candidates):
        traits = _traits(candidate.steps[-1], known) if sound and candidate.steps else Traits()
        alike.setdefault(traits, []).append(position)
    truths = {kind: read_truth(call.y, kind) for kind in {traits.kind for traits in alike}}
    found: dict[Hashable, tuple[Reading, list[int]]] = {}
    for traits, members in alike.items():
        truth = truths[traits.kind]
        readers = {
            name: r for name in call.scorers.each if truth and (r := _reader(call, name, traits, truth))
        }
        key = traits.kind, *((name, reader.output, reader.name) for name, reader in readers.items())
        reading = Reading(read_data(call, truth, candidates), readers)
        found.setdefault(key, (reading, []))[1].extend(members)
    return list(found.values())


def _traits(last: Step, known: dict[Hashable, Traits]) -> Traits:
    varies = bool(last.changes) and _methods_vary(last.kind)
    key = last.key() if varies else id(last.template)
    if key not in known:
        model = last.build() if varies else last.template
        score = getattr(last.kind, "score", None)
        theirs = str(getattr(score, "__module__", "")).startswith("sklearn.")
        known[key] = Traits(
            estimator_type(model),
            tuple(output for output in _OUTPUTS if hasattr(model, output)),
            _OWN_SCORES.get(getattr(score, "__qualname__", "")) if theirs else None,
            library(model) in CONVENTIONAL,
        )
    return known[key]


@cache
def _methods_vary(kind: type) -> bool:
    """Whether parameters decide which methods a model has, as `probability` does for an SVC."""
    return not all(
        isinstance(inspect.getattr_static(kind, name, None), FunctionType | None) for name in _OUTPUTS
    )


def _reader(call: Call, key: str, traits: Traits, truth: Truth) -> Reader | None:
    asked, scorer = call.scorers.asked[key], call.scorers.each[key]
    if asked is None and traits.own_score:
        asked, scorer = traits.own_score, _named(traits.own_score)
    if not is_plain(scorer):
        return None
    name = asked if isinstance(asked, str) else _name_of(scorer)
    output = next((output for output in methods_of(scorer) if output in traits.outputs), None)
    if output is None or (output != "predict" and truth.task != "classification"):
        return None
    # A function of the user's own is owed the model's output in its very shape and container.
    if name is None and not (traits.conventional and np.ndim(call.y) == truth.values.ndim == 1):
        return None
    params = call.routed.score.get(key, {})
    weight = read_weight(params.get("sample_weight"), len(truth.values))
    twin = sklearn_twin(name, truth) if name and len(params) == (weight is not None) else None
    return Reader(scorer, name, output, params, call.error_score, twin, weight)


def _name_of(scorer: Any) -> str | None:
    """The name of the ready-made scorer that equals this one."""
    name = _names_by_form().get(repr(scorer)) if methods_of(scorer) else None
    return name if name and vars(scorer) == vars(_named(name)) else None


@cache
def _names_by_form() -> dict[str, str]:
    return {repr(_named(name)): name for name in get_scorer_names()}


@cache
def _named(name: str) -> Any:
    return get_scorer(name)


def _refuse_strange_labels(tile: Request, part: Predictions) -> None:
    """A label outside the target's classes is not kept among the predictions, so its cell has none."""
    truth, labels = tile.data.truth, part.values.get("predict")
    if truth and truth.task == "classification" and labels is not None and labels.min() < 0:
        failure = Failure(ValueError("The model predicted a label that is not a class."), "", "predict")
        candidates, entries = np.nonzero(labels < 0)
        splits = tile.scored.owners[entries] % len(tile.splits)
        for cell in zip(candidates.tolist(), splits.tolist(), strict=True):
            part.failures.setdefault(cell, failure)
