"""Which of a call's scorers need only predictions, which is what lets shortcuts run."""

import inspect
from collections.abc import Hashable, Sequence
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import get_scorer_names

from foldwise.candidate import Candidate, Step, library
from foldwise.data import Truth
from foldwise.metrics import sklearn_twin
from foldwise.model_selection.arguments.call import Call
from foldwise.model_selection.arguments.scorers import is_plain, methods_of, named_scorer
from foldwise.model_selection.arguments.target import estimator_type
from foldwise.model_selection.arguments.weights import CONVENTIONAL, read_data, read_weight
from foldwise.model_selection.scoring.from_predictions import PredictionScorer, PredictionScoring
from foldwise.plan import Plan
from foldwise.predictions import OUTPUTS, Output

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

    kind: str | None = None  # its estimator type
    outputs: tuple[Output, ...] = ()
    own_score: str | None = None  # the named scorer that its `score` method comes to
    conventional: bool = False  # whether it returns plain arrays


def group_by_scoring(
    call: Call, candidates: Sequence[Candidate], plan: Plan
) -> list[tuple[PredictionScoring, list[int]]]:
    """The candidates, in groups that are scored in the same way."""
    known: dict[Hashable, Traits] = {}
    alike: dict[Traits, list[int]] = {}
    # A split with an empty side is for the model and the scorer to refuse in their own words.
    sound = plan.validation_sizes.all() and plan.train_sizes.all()
    for position, candidate in enumerate(candidates):
        traits = _traits(candidate.steps[-1], known) if sound and candidate.steps else Traits()
        alike.setdefault(traits, []).append(position)
    found: dict[Hashable, tuple[PredictionScoring, list[int]]] = {}
    for traits, members in alike.items():
        truth = call.target.truth(traits.kind)
        tried = {name: _from_predictions(call, name, traits, truth) for name in call.scorers.each if truth}
        scorers = {name: scorer for name, scorer in tried.items() if scorer}
        key = traits.kind, *((name, scorer.output, scorer.name) for name, scorer in scorers.items())
        scoring = PredictionScoring(read_data(call, truth, candidates), scorers)
        found.setdefault(key, (scoring, []))[1].extend(members)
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
            tuple(output for output in OUTPUTS if hasattr(model, output)),
            _OWN_SCORES.get(getattr(score, "__qualname__", "")) if theirs else None,
            library(model) in CONVENTIONAL,
        )
    return known[key]


@cache
def _methods_vary(kind: type) -> bool:
    """Whether parameters decide which methods a model has, as `probability` does for an SVC."""
    return not all(
        isinstance(inspect.getattr_static(kind, name, None), FunctionType | None) for name in OUTPUTS
    )


def _from_predictions(call: Call, key: str, traits: Traits, truth: Truth) -> PredictionScorer | None:
    """The call's scorer of this name, unless it needs the model itself."""
    asked, scorer = call.scorers.asked[key], call.scorers.each[key]
    if asked is None and traits.own_score:
        asked, scorer = traits.own_score, named_scorer(traits.own_score)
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
    return PredictionScorer(scorer, name, output, params, call.error_score, twin, weight)


def _name_of(scorer: Any) -> str | None:
    """The name of the ready-made scorer that equals this one."""
    name = _names_by_form().get(repr(scorer)) if methods_of(scorer) else None
    return name if name and vars(scorer) == vars(named_scorer(name)) else None


@cache
def _names_by_form() -> dict[str, str]:
    return {repr(named_scorer(name)): name for name in get_scorer_names()}
