"""Which of the study's rows a part deep inside a model is being fitted on."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.data import Array, Data, Truth, count_rows
from foldwise.fitting.parts import is_a
from foldwise.fitting.steering.stopping import StoppingRows

# These fit their parts on some of their rows. They slice the arguments of `fit` along with X, and hand them
# on: the first kind always, the second under metadata routing.
_SLICE = ("BaseSearchCV", "CalibratedClassifierCV")
_ROUTE = (
    *("StackingClassifier", "StackingRegressor", "TunedThresholdClassifierCV", "RFECV"),
    *("SequentialFeatureSelector", "ClassifierChain", "RegressorChain", "OneVsOneClassifier"),
)


def slices_fit_params(part: Any) -> bool:
    return is_a(part, *_SLICE, *_ROUTE)


def needs_routing(part: Any) -> bool:
    return is_a(part, *_ROUTE)


def follow_roles(data: Data, steps: list[Any], given: tuple[Any, Any], X: Any, y: Any) -> Data | None:
    """The roles of X and y, which a parent has made of the X and y `given` to it, through these `steps`.
    None where the rows were changed in a way that cannot be followed.
    """
    samplers = [step for step in steps if hasattr(step, "fit_resample")]
    for sampler in samplers:
        if not hasattr(sampler, "sample_indices_"):
            return None
        data = data.take_roles(np.asarray(sampler.sample_indices_))
    if count_rows(X) != len(data):
        return None
    # A bootstrap has as many rows too, but other targets.
    same = samplers or X is given[0] or y is given[1] or np.array_equal(_ranks(y), _ranks(given[1]))
    return data if same else None


def without_roles(X: Any, y: Any, seed: int | None) -> Data:
    """Rows of which nothing is known but their targets."""
    rows = np.arange(count_rows(X))
    values = rows if y is None else _ranks(y)[: len(rows)]
    return Data(rows, y, Truth("regression", values.astype(float)), seed=seed)


def transformed_stopping_rows(stop: StoppingRows, parent: Any, steps: list[Any]) -> StoppingRows:
    """Stopping rows, after what the parent has fitted so far on the other rows. Samplers pass them by."""
    if is_a(parent, "TransformedTargetRegressor"):
        y = np.asarray(stop.y)
        changed = np.asarray(parent.transformer_.transform(y.reshape(len(y), -1)))
        return stop._replace(y=changed.ravel() if y.ndim == 1 else changed)
    for step in steps:
        if hasattr(step, "transform") and not hasattr(step, "fit_resample"):
            stop = stop._replace(X=step.transform(stop.X))
    return stop


def _ranks(y: Any) -> Array:
    """Equal for targets that differ only in how they are encoded."""
    return np.asarray(pd.factorize(np.asarray(y).ravel(order="F"), sort=True)[0])
