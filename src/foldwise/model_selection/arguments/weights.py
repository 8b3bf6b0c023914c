"""Telling row weights, which shortcuts can serve, from other fit parameters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from foldwise.candidate import Candidate, library, parts
from foldwise.data import Array, Data, Truth, count_rows
from foldwise.fitting.fit import weight_param
from foldwise.model_selection.arguments.call import Call

# Their models return plain arrays, and read weights as floats whatever holds them.
CONVENTIONAL = {"sklearn", "lightgbm", "xgboost"}


def read_data(call: Call, truth: Truth | None, candidates: Sequence[Candidate]) -> Data:
    """Weights are the data's own where they go to the last step and to nothing else."""
    params = call.routed.fit
    if len(params) == 1:
        ((name, values),) = params.items()
        weight = read_weight(values, count_rows(call.X))
        if weight is not None and all(_weighs_last_step(name, candidate) for candidate in candidates):
            return Data(call.X, call.y, truth, weight)
    return Data(call.X, call.y, truth, fit_params=params)


def read_weight(values: Any, rows: int) -> Array | None:
    if not hasattr(values, "__len__") or isinstance(values, str | dict):
        return None
    try:
        weight = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        return None
    return weight if weight.shape == (rows,) and ((weight >= 0) & (weight < np.inf)).all() else None


def _weighs_last_step(name: str, candidate: Candidate) -> bool:
    if not candidate.steps or "steps" in candidate.params:
        return False
    last = candidate.steps[-1]
    return (
        name == weight_param(candidate.model)
        and name.rpartition("__")[0] == last.name  # which it is not behind a final "passthrough"
        and library(last.template) in CONVENTIONAL
        and not any(hasattr(part, "fit") for part in parts(last.params))
        and bool(has_fit_parameter(last.template, "sample_weight"))
    )
