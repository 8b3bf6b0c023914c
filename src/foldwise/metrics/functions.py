"""Metrics from users' functions and scikit-learn's scorers, which are called fold by fold."""

import inspect
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from foldwise.data import Array, Truth
from foldwise.errors import InputError
from foldwise.metrics.base import Metric
from foldwise.metrics.batch import Batch
from foldwise.metrics.replay import Replay, own_labels
from foldwise.plan import Plan
from foldwise.predictions import Output
from foldwise.text import plain, quote

_READS: dict[str, tuple[Output, ...]] = {
    "labels": ("predict",),
    "values": ("predict",),
    "probabilities": ("predict_proba",),
}
_HEAD = 3  # columns of a tally before the rows that it carries


@dataclass(frozen=True, eq=False, kw_only=True)
class FunctionMetric(Metric):
    """The tally is the fold's score, whether that is defined, and its count of rows.

    Nothing tells how such scores merge, so they are averaged. Where folds are too small for that, the
    tally carries their rows as well (weight, target, output), and the function scores them together.
    """

    function: Callable[..., Any]
    needs: str = "labels"
    truth: Truth | None = None  # set once the study is known, like the two below
    weighted: bool = False
    carries: int = 0  # rows for each fold

    def call(self, truth: Truth, y: Array, output: Array, weight: Array | None) -> Any:
        if self.needs != "probabilities":
            output = own_labels(truth, output)
        elif truth.task == "classification" and output.shape[1] == 2:
            output = output[:, 0 if truth.positive == 0 else 1]
        weights = {} if weight is None else {_weight_parameter(self.function): weight.copy()}
        return self.function(own_labels(truth, y).copy(), output.copy(), **weights)

    def tally(self, batch: Batch) -> Array:
        outputs, bounds = self.read(batch), batch.segments.bounds.tolist()
        y = np.broadcast_to(batch.y, (len(outputs), *batch.y.shape[1:]))
        tally = np.zeros((len(outputs), len(batch.segments), _HEAD))
        tally[..., 2] = batch.sizes
        wanted = np.broadcast_to(batch.totals > 0, tally.shape[:2])
        for candidate, segment in np.argwhere(wanted if batch.failed is None else wanted & ~batch.failed):
            span = slice(bounds[segment], bounds[segment + 1])
            weight = None if batch.w is None else batch.w[span]
            score = self._score(batch.truth, y[candidate, span], outputs[candidate, span], weight)
            tally[candidate, segment, :2] = (0, 0) if score is None else (score, 1)
        return np.concatenate([tally, self._pack(batch, y, outputs)], axis=-1) if self.carries else tally

    def folds(self, tally: Array) -> Array:
        return np.where(tally[..., 1] == 1, tally[..., 0], np.nan)

    def pools(self, plan: Plan) -> bool:
        return self.carries > 0 and plan.leaves_one_out

    def value(self, tally: Array, plan: Plan) -> Array:
        return self.pooled(tally) if self.pools(plan) else self.average(tally)

    def pooled(self, tally: Array) -> Array:
        if (tally[..., 2] > self.carries).any():
            return self.average(tally)
        return np.array([np.nan if np.isnan(each).any() else self._together(each) for each in tally])

    def _score(self, truth: Truth, y: Array, output: Array, weight: Array | None) -> float | None:
        """None where the targets leave the function undefined, and NaN where the predictions do."""
        if not np.isfinite(output).all():
            return np.nan
        if not _degenerate(truth, y):
            try:
                return float(self.call(truth, y, output, weight))
            except Exception as error:
                raise InputError(
                    f"The metric {quote(self.name)} failed on a fold: {cause(error)}. "
                    "Mend it, or use another metric."
                ) from error
        with warnings.catch_warnings(action="ignore"):
            try:
                score = float(self.call(truth, y, output, weight))
            except (ValueError, ArithmeticError, IndexError):
                return None
        return None if np.isnan(score) else score

    def _pack(self, batch: Batch, y: Array, outputs: Array) -> Array:
        weight = np.broadcast_to(1.0 if batch.w is None else batch.w, outputs.shape[:2])
        rows = np.concatenate([np.atleast_3d(part) for part in (weight, y, outputs)], axis=-1)
        owners = batch.segments.owners
        places = np.arange(len(owners)) - batch.segments.bounds[owners]
        kept = places < self.carries
        packed = np.zeros((len(outputs), len(batch.segments), self.carries, rows.shape[-1]))
        packed[:, owners[kept], places[kept]] = rows[:, kept]
        return packed.reshape(*packed.shape[:2], -1)

    def _together(self, tally: Array) -> float:
        assert self.truth is not None
        truth, width = self.truth, self.truth.values[0].size
        rows = tally[:, _HEAD:].reshape(len(tally), self.carries, -1)[np.arange(self.carries) < tally[:, 2:3]]
        y = rows[:, 1 : 1 + width].reshape(-1, *truth.values.shape[1:]).astype(truth.values.dtype)
        output = rows[:, 1 + width :]
        if self.reads == ("predict",):
            output = output.reshape(y.shape).astype(np.intp if truth.task != "regression" else float)
        elif output.shape[1] == 1:
            output = output[:, 0]
        score = self._score(truth, y, output, rows[:, 0] if self.weighted else None)
        return np.nan if score is None else score


@dataclass(frozen=True, eq=False, kw_only=True)
class ScorerMetric(FunctionMetric):
    """A scikit-learn scorer, with the sign that it gave to a loss taken off again."""

    def call(self, truth: Truth, y: Array, output: Array, weight: Array | None) -> Any:
        return self.replay(Replay(truth, {self.reads[0]: output}), y, weight)

    def replay(self, model: Replay, y: Array, weight: Array | None) -> Any:
        weights = {} if weight is None else {"sample_weight": weight.copy()}
        score = model.scored_by(self.function, own_labels(model.truth, y).copy(), **weights)
        return self.sign * score


def metric(
    function: Callable[..., float],
    *,
    needs: Literal["labels", "probabilities", "values"],
    higher_is_better: bool,
    name: str | None = None,
) -> Metric:
    """A metric from `function(truth, predicted)`, which also gets `sample_weight=` in a weighted study.

    `needs` says what `predicted` is: the model's "labels" or "values", or its "probabilities" (of the
    positive class where there are two, and otherwise a column for each class or label).

    >>> metric(lambda y, p: abs(y - p).max(), needs="values", higher_is_better=False, name="worst").name
    'worst'
    """
    if not callable(function):
        raise InputError(f"fw.metric needs a function of truth and predictions, and got {quote(function)}.")
    if not isinstance(needs, str) or needs not in _READS:
        raise InputError(f'needs={quote(needs)} is unknown. Use "labels", "probabilities" or "values".')
    if not isinstance(higher_is_better, bool | np.bool_):
        raise InputError(f"higher_is_better is {quote(higher_is_better)}. Use True or False.")
    made = FunctionMetric(
        name=str(name or _name_of(function)), function=function, needs=needs, reads=_READS[needs]
    )
    return replace(made, higher_is_better=bool(higher_is_better))


def from_scorer(scorer: Callable[..., Any]) -> ScorerMetric:
    # Its printed form is all that a scorer makes public of its function and its sign.
    if made := re.match(
        r"make_scorer\((\w+)(?:\.partial\(<function (\w+).*?>.*?\))?(, greater_is_better=False)?",
        repr(scorer),
    ):
        return ScorerMetric(name=made[2] or made[1], function=scorer, higher_is_better=not made[3])
    return ScorerMetric(name=_name_of(scorer), function=scorer)


def cause(error: Exception) -> str:
    return f"{type(error).__name__}: {plain(error).rstrip('.')}"


def _name_of(function: Any) -> str:
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return "metric" if name == "<lambda>" else name


def _weight_parameter(function: Callable[..., Any]) -> str:
    try:
        parameters = set(inspect.signature(function).parameters)
    except ValueError:  # a compiled function
        parameters = set()
    return next(
        (name for name in ("sample_weight", "weight", "weights") if name in parameters), "sample_weight"
    )


def _degenerate(truth: Truth, y: Array) -> bool:
    """Whether these targets lack a class or any variety, as many functions cannot bear."""
    if truth.task == "classification":
        assert truth.classes is not None
        return len(np.unique(y)) < len(truth.classes)
    return bool((y == y[0]).all(axis=0).any())
