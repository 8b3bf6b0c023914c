"""A model with one choice of parameters, readable step by step without the cost of a clone."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from foldwise.data import Array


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
        """The steps in order, without "passthrough"; a model that is not exactly a Pipeline is one step."""
        return tuple(step for step in self._slots if hasattr(step.template, "fit"))

    @cached_property
    def _slots(self) -> tuple[Step, ...]:
        piped = type(self.model) is Pipeline
        if not self.params and self.origin is None:
            return tuple(Step(*step) for step in (self.model.steps if piped else [("", self.model)]))
        origin = self.origin if self.origin and not self.origin.params else Candidate(self.model)
        if not piped:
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


def library(value: Any) -> str:
    """The top-level package of a value's class, which names a library without importing it."""
    return type(value).__module__.partition(".")[0]


def _changed(step: Step, changes: Mapping[str, Any]) -> Step:
    return Step(step.name, step.template, changes, step) if changes else step


def _configured(template: Any, params: Mapping[str, Any]) -> Any:
    model = clone(template)
    return model.set_params(**clone(dict(params), safe=False)) if params else model


def _identity(value: Any) -> Hashable:
    # The type matters: max_features=1 is not max_features=1.0.
    return (type(value).__name__, value) if isinstance(value, str | int | float | None) else id(value)
