"""A model with one choice of parameters, readable step by step without the cost of a clone."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from foldwise.data import Array

_PIPELINE_PARAMS = {"steps", "memory", "transform_input", "verbose"}


@dataclass(frozen=True, eq=False)
class Step:
    """One step of a pipeline: the user's own estimator, never fitted, and the changes that a search makes."""

    name: str
    template: Any
    changes: Mapping[str, Any] = field(default_factory=dict)
    origin: "Step | None" = None  # the same step unchanged, whose parameters are read once for all

    @property
    def kind(self) -> type:
        return type(self.template)

    @cached_property
    def label(self) -> str:
        return label(self.template)

    @cached_property
    def params(self) -> Mapping[str, Any]:
        """The step's own parameters, changes included. Nested estimators are not to be fitted."""
        if self.origin is None:
            return dict(self.template.get_params(deep=False))
        if self.changes.keys() <= self.origin.params.keys():
            return {**self.origin.params, **self.changes}
        return dict(self.build().get_params(deep=False))

    def key(self, *ignored: str) -> Hashable:
        """Equal for steps that differ in nothing but the `ignored` parameters."""
        changes = ((name, _identity(value)) for name, value in self.changes.items() if name not in ignored)
        return id(self.template), frozenset(changes)

    def build(self) -> Any:
        return _configured(self.template, self.changes)


@dataclass(frozen=True, eq=False)
class Candidate:
    model: Any  # the user's own, never fitted
    params: Mapping[str, Any] = field(default_factory=dict)
    shuffle: Callable[[], Array] | None = None  # makes the row order of a permuted target, when needed
    origin: "Candidate | None" = None

    def vary(self, params: Mapping[str, Any], shuffle: Callable[[], Array] | None = None) -> "Candidate":
        return Candidate(self.model, {**self.params, **params}, shuffle or self.shuffle, self.origin or self)

    def build(self) -> Any:
        """A fresh estimator to fit."""
        return _configured(self.model, self.params)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The steps in order, without "passthrough". Any model but a plain Pipeline is one step."""
        if self.origin and not self.params and not self.origin.params:
            return self.origin.steps
        if not _runs_in_order([step.template for step in self._slots]) and _is_plain(self.model):
            return (_changed(Step("", self.model), self.params),)
        return tuple(step for step in self._slots if hasattr(step.template, "fit"))

    @cached_property
    def _slots(self) -> tuple[Step, ...]:
        if not self.params and self.origin is None:
            named = self.model.steps if _is_plain(self.model) else [("", self.model)]
            return tuple(Step(*step) for step in named)
        origin = self.origin if self.origin and not self.origin.params else Candidate(self.model)
        if origin._slots[0].template is self.model:
            return (_changed(origin._slots[0], self.params),)
        if not {name.partition("__")[0] for name in self.params} <= {step.name for step in origin._slots}:
            return Candidate(self.build())._slots
        return tuple(self._configure(step) for step in origin._slots)

    def _configure(self, step: Step) -> Step:
        prefix = f"{step.name}__"
        changes = {name.removeprefix(prefix): v for name, v in self.params.items() if name.startswith(prefix)}
        return _changed(
            Step(step.name, self.params[step.name]) if step.name in self.params else step, changes
        )


def parts(value: Any) -> Iterator[Any]:
    """A model and everything among its parameters, at any depth."""
    if isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from parts(item)
        return
    yield value
    if hasattr(value, "get_params") and not isinstance(value, type):
        yield from parts(value.get_params(deep=False))


def all_parts(candidates: Sequence[Candidate]) -> Iterator[Any]:
    """The parts of their models, and of the values that they set."""
    models = {id(candidate.model): candidate.model for candidate in candidates}
    return parts([models, [candidate.params for candidate in candidates]])


def library(value: Any) -> str:
    """The top-level package of a value's class, which names a library without importing it."""
    return type(value).__module__.partition(".")[0]


def label(value: Any) -> str:
    """A value's exact class as "library.Class", which names it without importing it."""
    return f"{library(value)}.{type(value).__name__}"


def is_pairwise(model: Any) -> bool:
    """Whether its features are a precomputed kernel or distances, with a column for each training row."""
    return hasattr(model, "__sklearn_tags__") and bool(get_tags(model).input_tags.pairwise)


def _is_plain(model: Any) -> bool:
    """Whether it is a Pipeline whose own parameters are valid, and add nothing to its steps."""
    if type(model) is not Pipeline or model.get_params(deep=False).keys() != _PIPELINE_PARAMS:
        return False
    steps, memory = model.steps, model.memory
    if not isinstance(steps, list | tuple):
        return False
    pairs = (step for step in steps if isinstance(step, list | tuple) and len(step) == 2)
    names = {name for name, _ in pairs if isinstance(name, str) and "__" not in name} - _PIPELINE_PARAMS
    caches = memory is None or isinstance(memory, str) or hasattr(memory, "cache")
    return (
        0 < len(names) == len(steps) and caches and model.verbose is False and model.transform_input is None
    )


def _runs_in_order(steps: list[Any]) -> bool:
    """Whether leaving out those with no `fit` changes nothing: a model before one would have to transform."""
    skipped = [step for step in steps if not hasattr(step, "fit")]
    valid = all(step is None or (isinstance(step, str) and step == "passthrough") for step in skipped)
    return valid and (hasattr(steps[-1], "fit") or not any(hasattr(step, "predict") for step in steps))


def _changed(step: Step, changes: Mapping[str, Any]) -> Step:
    return Step(step.name, step.template, changes, step) if changes else step


def _configured(template: Any, params: Mapping[str, Any]) -> Any:
    model = clone(template)
    return model.set_params(**clone(dict(params), safe=False)) if params else model


def _identity(value: Any) -> Hashable:
    # The type matters: max_features=1 is not max_features=1.0.
    simple = isinstance(value, str | int | float | np.integer | None)
    return (type(value).__name__, value) if simple else id(value)
