"""Trying a function or a scorer on made-up predictions, so that its faults show before any fit."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldwise.data import Array, Data, Truth
from foldwise.data.positions import other_rows
from foldwise.errors import InputError
from foldwise.metrics.functions import FunctionMetric, ScorerMetric, cause, from_scorer
from foldwise.metrics.replay import Replay
from foldwise.plan import Plan
from foldwise.predictions import OUTPUTS, Output
from foldwise.text import listed, quote

_ROWS = 60


@dataclass(frozen=True, eq=False)
class Trial:
    """A few real targets, as many of each class, to make up predictions for."""

    truth: Truth
    y: Array
    weight: Array | None

    @classmethod
    def of(cls, data: Data, plan: Plan) -> "Trial":
        assert data.truth is not None
        truth, rows = data.truth, other_rows(plan.rows, plan.test_rows)
        values = truth.values[rows]
        if truth.task == "classification":
            assert truth.classes is not None
            y = np.resize(
                np.arange(len(truth.classes)), len(truth.classes) * (2 + _ROWS // len(truth.classes))
            )
        else:
            ends = np.ravel([values.argmin(axis=0), values.argmax(axis=0)])
            y = values[np.append(np.linspace(0, len(rows) - 1, _ROWS).astype(int), ends)]
        return cls(truth, y, None if data.weight is None else np.ones(len(y)))

    def wrong(self) -> list[Array]:
        if self.truth.task == "regression":
            low, high = self.y.min(axis=0), self.y.max(axis=0)
            return [low + high - self.y, (self.y + low) / 2, (self.y + high) / 2]
        return [1 - self.y] if self.truth.task == "multilabel" else [np.roll(self.y, 1), np.roll(self.y, -1)]

    def output(self, output: Output, predicted: Array, confidence: Array | float = 0.98) -> Array:
        """What a model gives that predicts these targets."""
        if output == "predict":
            return predicted
        if self.truth.task == "multilabel":
            marks, even = predicted, 0.5
        else:
            marks = predicted[:, None] == np.arange(self.y.max() + 1)
            even = 1 / marks.shape[1]
        leads = (marks - even) * np.reshape(confidence, (-1, 1))
        if output == "predict_proba":
            return np.asarray(even + leads)
        return np.asarray(leads[:, 1] if predicted.ndim == 1 and leads.shape[1] == 2 else leads)

    def score(self, metric: FunctionMetric, predicted: Array, confidence: Array | float = 0.98) -> float:
        output = self.output(metric.reads[0], predicted, confidence)
        return float(metric.call(self.truth, self.y, output, self.weight))


def tried(metric: FunctionMetric, data: Data, plan: Plan, available: tuple[Output, ...]) -> FunctionMetric:
    """The metric made ready for this study, or an error that says why it cannot score it."""
    trial = Trial.of(data, plan)
    if trial.truth.task == "regression" and metric.needs == "probabilities":
        raise InputError(
            f"The metric {quote(metric.name)} needs probabilities, but the target is numbers. "
            'Use needs="values", or task="classification".'
        )
    with warnings.catch_warnings(action="ignore"):
        if isinstance(metric, ScorerMetric):
            metric = replace(metric, reads=(_read_by(metric, trial, available),))
        _check_direction(metric, trial, _scores(metric, trial))
        if _ranks_rows(metric, trial):
            return _within_folds(metric, plan)
    # One row at least, since the inner folds of a search may leave one out where the outer ones do not.
    carries = int(plan.validation_sizes.max()) if plan.leaves_one_out else 1
    return replace(metric, truth=trial.truth, weighted=data.weight is not None, carries=carries)


def require_direction(scorer: Any, data: Data, plan: Plan) -> None:
    """Refuse a scorer inside a model that points the wrong way. Its other faults are the model's to show."""
    if not repr(scorer).startswith("make_scorer("):
        return
    metric, trial = from_scorer(scorer), replace(Trial.of(data, plan), weight=None)
    with warnings.catch_warnings(action="ignore"):
        try:
            metric = replace(metric, reads=(_read_by(metric, trial, OUTPUTS),))
            scores = _scores(metric, trial)
        except InputError:
            return
    _check_direction(metric, trial, scores)


def _read_by(scorer: ScorerMetric, trial: Trial, available: tuple[Output, ...]) -> Output:
    """The output that a scorer asks for: of the model's own if it will take one, or else of all."""
    possible = OUTPUTS[:1] if trial.truth.task == "regression" else OUTPUTS
    failure: Exception = TypeError("it reads no predictions")
    for offered in [each for each in possible if each in available], possible:
        model = Replay(trial.truth, {output: trial.output(output, trial.y) for output in offered})
        try:
            scorer.replay(model, trial.y, trial.weight)
        except Exception as error:
            failure = error
        if len(model.called) > 1:
            raise InputError(
                f"The scorer {quote(scorer.name)} calls {listed(sorted(model.called))}, and a metric reads "
                "one of them. Make a metric of each."
            )
        if model.called:
            return model.called.pop()
    raise _unusable(scorer, failure) from failure


def _scores(metric: FunctionMetric, trial: Trial) -> list[float]:
    """Those of perfect predictions, and then of wrong ones."""
    scores, failures = [], []
    for predicted in trial.y, *trial.wrong():
        try:
            scores.append(trial.score(metric, predicted))
        except Exception as error:
            scores.append(np.nan)
            failures.append(error)
    if len(failures) == len(scores):
        raise _unusable(metric, failures[0]) from failures[0]
    return scores


def _check_direction(metric: FunctionMetric, trial: Trial, scores: list[float]) -> None:
    perfect, *wrong = scores
    if all(metric.sign * score > metric.sign * perfect for score in wrong):
        setting = "greater_is_better" if isinstance(metric, ScorerMetric) else "higher_is_better"
        remedy = f"Make it with {setting}={not metric.higher_is_better}"
        if metric.needs == "probabilities" and trial.truth.positive == 0:
            assert trial.truth.classes is not None
            remedy += f", or have it read the probabilities as those of {quote(trial.truth.classes[0])}"
        raise InputError(
            f"The metric {quote(metric.name)} rates perfect predictions ({perfect:.3g}) as worse than wrong "
            f"ones ({wrong[0]:.3g}), so the worst model would win. {remedy}."
        )


def _ranks_rows(metric: FunctionMetric, trial: Trial) -> bool:
    """Whether, like AUC, it heeds which rows are the more confident and not how confident they are."""
    if metric.reads == ("predict",):
        return False
    half = len(trial.y) // 2
    predicted = np.concatenate([trial.y[:half], trial.wrong()[0][half:]])
    rising = np.linspace(0.1, 0.9, len(trial.y))
    try:
        plain, halved, turned = (
            trial.score(metric, predicted, c) for c in (rising, rising / 2, rising[::-1])
        )
    except Exception:
        return False
    return bool(np.isclose(plain, halved) and not np.isclose(plain, turned))


def _within_folds(metric: FunctionMetric, plan: Plan) -> FunctionMetric:
    if plan.validation_sizes.max() > 1:
        return metric
    raise InputError(
        f"The metric {quote(metric.name)} ranks rows, and each fold has one. Ranking across folds would "
        "compare different models, which is biased. Use cv=fw.kfold(), or another metric."
    )


def _unusable(metric: FunctionMetric, error: Exception) -> InputError:
    if isinstance(error, TypeError) and "sample_weight" in str(error):
        remedy = "The study has weights, so give its function a sample_weight parameter."
    elif isinstance(metric, ScorerMetric):
        remedy = (
            "Check that it suits this target. A scorer gets predictions, and neither the features nor the "
            "model; wrap a function of truth and predictions in fw.metric."
        )
    else:
        remedy = "It must take truth and predictions, and return one number."
    return InputError(f"The metric {quote(metric.name)} failed in a trial: {cause(error)}. {remedy}")
