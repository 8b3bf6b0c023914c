"""Early stopping: which models do it, and how each takes its stopping rows."""

from inspect import signature
from typing import Any, NamedTuple

import numpy as np

from foldwise.data import Array, Data, take
from foldwise.fitting.parts import is_a

SHARE = 0.1  # of the training rows, where the model names no share of its own
AUTO_STOPS_ABOVE = 10_000  # rows, for HistGradientBoosting's early_stopping="auto"
_LIGHTGBM_PATIENCE = ("early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change")


class StoppingRows(NamedTuple):
    """Rows withheld from a fit, to tell it when to stop."""

    X: Any
    y: Any
    weight: Array | None

    def where(self, kept: Array) -> "StoppingRows":
        return self if kept.all() else StoppingRows(*(take(values, np.flatnonzero(kept)) for values in self))


def is_booster(part: Any) -> bool:
    return is_a(part, "XGBModel", "LGBMModel")


def is_histogram(part: Any) -> bool:
    return is_a(part, "HistGradientBoostingClassifier", "HistGradientBoostingRegressor")


def last_model(part: Any) -> Any:
    """The model behind any pipelines and target transformers, which stopping rows can pass through."""
    if is_a(part, "Pipeline"):
        return last_model(part.steps[-1][1])
    return last_model(part.regressor) if is_a(part, "TransformedTargetRegressor") else part


def stopping_share(part: Any, data: Data) -> float | None:
    """The share of these rows that the part must be handed to stop on, if any."""
    if is_a(part, "XGBModel"):
        stops = part.early_stopping_rounds or any(
            is_a(each, "EarlyStopping") for each in part.callbacks or ()
        )
        return SHARE if stops else None
    if is_a(part, "LGBMModel"):
        return SHARE if any((getattr(part, name, 0) or 0) > 0 for name in _LIGHTGBM_PATIENCE) else None
    if data.structured and is_histogram(part) and draws_own_rows(part, len(data)):
        size = part.validation_fraction
        return float(size / len(data) if size >= 1 else size)
    return None


def draws_own_rows(part: Any, rows: int) -> bool:
    """Whether the part, left alone, sets aside rows at random to stop on."""
    if getattr(part, "validation_fraction", None) is None:
        return False
    stops = part.early_stopping if hasattr(part, "early_stopping") else getattr(part, "n_iter_no_change", 0)
    return rows > AUTO_STOPS_ABOVE if stops == "auto" else bool(stops)


def stopping_settings(part: Any) -> dict[str, Any]:
    # "auto" would count the rows again, without those withheld.
    return {"early_stopping": True} if is_histogram(part) else {}


def stopping_params(part: Any, stop: StoppingRows, y: Any) -> dict[str, Any]:
    """The arguments of `fit` that hand over the stopping rows, in a fit on the targets `y`."""
    if is_a(part, "ClassifierMixin") and np.ndim(y) == 1:
        classes = np.unique(y)
        stop = stop.where(np.isin(stop.y, classes))
        if is_a(part, "LGBMModel") and "eval_y" in signature(part.fit).parameters:
            stop = stop._replace(y=classes.searchsorted(stop.y))  # unlike y, eval_y is not encoded for us
    weights = None if stop.weight is None else [stop.weight]
    if is_a(part, "XGBModel"):
        return {"eval_set": [(stop.X, stop.y)], "sample_weight_eval_set": weights, "verbose": False}
    if not is_a(part, "LGBMModel"):
        return {"X_val": stop.X, "y_val": stop.y, "sample_weight_val": stop.weight}
    if "eval_y" in signature(part.fit).parameters:
        return {"eval_X": stop.X, "eval_y": stop.y, "eval_sample_weight": weights}
    return {"eval_set": [(stop.X, stop.y)], "eval_sample_weight": weights}
