"""`cross_val_predict`."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from foldwise.candidate import Candidate, library
from foldwise.data import Array
from foldwise.fitting import spread_classes
from foldwise.model_selection.arguments.call import Call, answer
from foldwise.model_selection.arguments.handover import require
from foldwise.model_selection.arguments.target import Target, estimator_type
from foldwise.model_selection.arguments.weights import read_data
from foldwise.model_selection.running import FatalStages, engine_for
from foldwise.model_selection.scoring.from_models import features_of
from foldwise.plan import Partition, Plan
from foldwise.predictions import Predictions
from foldwise.request import Fit, Request

_STRATIFY = "To fix this, use a cross-validation technique resulting in properly stratified folds"


def cross_val_predict(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    method: str = "predict",
) -> Any:
    """Each row's out-of-fold prediction. See `sklearn.model_selection.cross_val_predict`."""
    return answer("cross_val_predict", _cross_val_predict, locals())


def _cross_val_predict(call: Call) -> Any:
    require(callable(getattr(call.estimator, "predict", None)))
    method, plan = call.given["method"], call.plan()
    rows = plan.validations(np.arange(len(plan))).rows if len(plan) else np.empty(0, np.intp)
    if len(rows) != plan.rows or not np.bincount(rows, minlength=plan.rows).all():
        raise ValueError("cross_val_predict only works for partitions")
    counts = None
    if method != "predict" and call.y is not None:
        codes, counts = _encode(call.target)
        call = replace(call, target=Target(codes))
    back = np.empty_like(rows)
    back[rows] = np.arange(len(rows))
    values = _from_predictions(call, plan, method)
    if values is None:
        values = _from_models(call, plan, _Predict(method, counts))
    return [each[back] for each in values] if isinstance(values, list) else values[back]


def _encode(target: Target) -> tuple[Array, list[int]]:
    """Each label's position among those of its column, and how many each column has."""
    if (truth := target.labelled) and truth.classes is not None:
        return truth.values, [len(truth.classes)]
    y = np.asarray(target.y)
    columns = [np.unique(column, return_inverse=True) for column in y.reshape(len(y), -1).T]
    codes = np.column_stack([codes for _, codes in columns]).reshape(y.shape)
    return codes, [len(labels) for labels, _ in columns]


def _from_predictions(call: Call, plan: Plan, method: Any) -> Array | None:
    """Through the shortcuts, for the models whose output is known to be laid out as the engine's is."""
    candidate = Candidate(call.estimator)
    if not candidate.steps or library(candidate.steps[-1].template) != "sklearn":
        return None
    truth = call.target.truth(estimator_type(candidate.steps[-1].template))
    if truth is None or truth.task == "multilabel" or truth.values.ndim != np.ndim(call.y):
        return None
    # Each model has its own idea of the type that nullable numbers become.
    if hasattr(getattr(call.y, "dtype", None), "numpy_dtype"):
        return None
    if method == "predict_log_proba":
        return None
    if method != "predict" and not _sees_every_class(plan, truth.values, truth.classes):
        return None
    found = _run(call, Request(read_data(call, truth, [candidate]), (candidate,), plan, (method,)))
    if found.failures:
        return None
    values: Array = found.values[method][0]
    if truth.classes is None or method != "predict":
        return values
    return truth.classes[values] if values.min() >= 0 else None


def _sees_every_class(plan: Plan, codes: Array, classes: Array | None) -> bool:
    """Whether each training set holds all classes. In a partition, each class then lies in two folds."""
    if classes is None:
        return False
    if isinstance(folds := plan.rounds[0], Partition) and len(plan.rounds) == 1:
        return bool(np.bincount(folds.divided(codes), minlength=len(classes)).all())
    return all(np.bincount(codes[train], minlength=len(classes)).all() for train, _ in plan)


def _from_models(call: Call, plan: Plan, predict: "_Predict") -> Any:
    candidate = Candidate(call.estimator)
    found = _run(call, Request(read_data(call, None, [candidate]), (candidate,), plan, (), watch=predict))
    parts = [found.seen[0, split] for split in range(len(plan))]
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts, format=parts[0].format)
    if predict.counts and isinstance(parts[0], list):
        return [np.concatenate(column) for column in zip(*parts, strict=True)]
    return np.concatenate(parts)


def _run(call: Call, request: Request) -> Predictions:
    return engine_for(call.engine, FatalStages(fit=True, predict=bool(request.watch))).run(
        request, tolerant=True
    )


@dataclass(frozen=True)
class _Predict:
    method: str
    counts: list[int] | None  # of the classes in each column of the target, where it was encoded

    def __call__(self, fit: Fit) -> Any:
        values = getattr(fit.model, self.method)(features_of(fit, fit.validation))
        if self.counts is None:
            return values
        if isinstance(values, list):
            return [self._widen(*each) for each in zip(values, fit.model.classes_, self.counts, strict=True)]
        return self._widen(
            values, fit.model.classes_, self.counts[0] if fit.data.y.ndim == 1 else len(self.counts)
        )

    def _widen(self, values: Any, seen: Any, classes: int) -> Any:
        """Give a class that the model never saw a column, with the lowest value that there is."""
        if len(seen) == classes:
            return values
        warnings.warn(
            f"Number of classes in training fold ({len(seen)}) does not match total number of classes "
            f"({classes}). Results may not be appropriate for your use case. {_STRATIFY}",
            RuntimeWarning,
            stacklevel=2,
        )
        if self.method == "decision_function":
            _require_column_each(values, len(seen), classes)
        return spread_classes(self.method, values, seen, classes)


def _require_column_each(values: Array, seen: int, classes: int) -> None:
    if values.ndim == 2 and values.shape[1] != seen:
        raise ValueError(
            f"Output shape {values.shape} of decision_function does not match number of classes ({seen}) in "
            "fold. Irregular decision_function outputs are not currently supported by cross_val_predict"
        )
    if seen <= 2:
        raise ValueError(
            f"Only {seen} class/es in training fold, but {classes} in overall dataset. This is not supported "
            f"for decision_function with imbalanced folds. {_STRATIFY}"
        )
