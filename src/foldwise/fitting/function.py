"""A plain function of one fold, as a model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, signature
from typing import Any, Self

from foldwise.data import Array, Data, take
from foldwise.errors import InputError
from foldwise.fitting.answers import read_answer
from foldwise.fitting.fitted import Fitted
from foldwise.fitting.steering.stopping import SHARE
from foldwise.predictions import Output
from foldwise.splits import stopping_split
from foldwise.text import quote, suggestion


class Fold:
    """All that a plain function may know: the training rows, and the features of the rows to predict."""

    def __init__(self, training: Data, X_validation: Any) -> None:
        assert training.truth is not None
        classes = training.truth.classes
        self.X_train, self.y_train, self.weight_train = training.X, training.y, training.weight
        self.X_validation = X_validation
        self.classes = None if classes is None else classes.copy()
        self.seed = training.seed
        self._training = training

    @cached_property
    def stopping(self) -> tuple[Array, Array]:
        """Positions in the training rows: those to fit on, and those that decide when to stop."""
        return stopping_split(self._training, SHARE)


class Function:
    """What lets a function stand where an estimator does. Its parameters are its keyword arguments."""

    def __init__(self, function: Callable[..., Any], **keywords: Any) -> None:
        self.function, self.keywords = function, keywords

    def __repr__(self) -> str:
        return str(getattr(self.function, "__name__", type(self.function).__name__))

    def __call__(self, fold: Fold) -> Any:
        return self.function(fold, **self.keywords)

    def __sklearn_clone__(self) -> "Function":
        return Function(self.function, **self.keywords)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        named = (p for p in self._options() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
        return {option.name: option.default for option in named} | self.keywords

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        unknown = sorted(params.keys() - known.keys())
        if unknown and not any(option.kind is option.VAR_KEYWORD for option in self._options()):
            remedy = suggestion(unknown[0], known) if known else "Add it after fold, with a default."
            raise InputError(f"The function {self!r} has no argument {quote(unknown[0])}. {remedy}")
        self.keywords |= params
        return self

    def _options(self) -> list[Parameter]:
        return list(signature(self.function).parameters.values())[1:]


@dataclass(frozen=True, eq=False, kw_only=True)
class DeferredFit(Fitted):
    """A function fits and predicts in one call, which waits for the rows to predict."""

    training: Data

    def predict(self, X: Any, rows: Array, outputs: tuple[Output, ...]) -> dict[Output, Array]:
        assert self.training.truth is not None
        answer = self.model(Fold(self.training, take(X, rows)))
        index = X.index[rows] if hasattr(X, "iloc") else None
        given = read_answer(answer, self.training.truth, len(rows), index)
        if outputs and given.keys().isdisjoint(outputs):
            raise InputError("The function returned labels, and elsewhere probabilities. Return one kind.")
        return {output: given[output] for output in outputs if output in given}


def is_function(model: Any) -> bool:
    """Whether this is a plain function of one fold, as the user wrote it or prepared."""
    return callable(model) and not isinstance(model, type) and not hasattr(model, "fit")
