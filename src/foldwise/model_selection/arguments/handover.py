"""Which calls go to scikit-learn itself: those that we cannot serve, and those that it would refuse.

The second kind is how a wrong argument comes to raise scikit-learn's own error.
"""

from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import sklearn
from scipy import sparse

from foldwise.candidate import is_pairwise
from foldwise.fitting.parts import walk
from foldwise.shortcuts.rules import flag, seed

_METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


class Unserved(Exception):
    """Raised before any fit, for a call that scikit-learn is to answer."""


def require(condition: Any) -> None:
    if not condition:
        raise Unserved


def require_servable(given: Mapping[str, Any]) -> None:
    require(all(_VALID[name](value) for name, value in given.items() if name in _VALID))
    require(not sklearn.get_config()["array_api_dispatch"])
    require(not _has_callbacks(given.get("search", given["estimator"])))
    if is_pairwise(given["estimator"]):
        X = given["X"]
        require((isinstance(X, np.ndarray) or sparse.issparse(X)) and X.shape == X.shape[:1] * 2)


def _has_callbacks(model: Any) -> bool:
    """Callbacks report on each fit as scikit-learn makes it, so no fit may be shared or left out.

    They are no parameter of the part that holds them, so each list among its attributes is looked at.
    """
    held = (value for part in walk(model) for value in getattr(part, "__dict__", {}).values())
    return any(isinstance(value, list) and value and hasattr(value[0], "on_fit_task_end") for value in held)


def _rows(value: Any) -> bool:
    sized = any(hasattr(value, name) for name in ("__len__", "shape", "__array__"))
    return sized and not np.isscalar(value) and not sparse.issparse(value)


def _count(least: int) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, Integral) and int(value) >= least


def _cv(cv: Any) -> bool:
    splitter = hasattr(cv, "split") and hasattr(cv, "get_n_splits")
    return cv is None or _count(2)(cv) or splitter or (hasattr(cv, "__iter__") and not isinstance(cv, str))


_VALID: dict[str, Callable[[Any], Any]] = {
    "estimator": lambda model: callable(getattr(model, "fit", None)) and not isinstance(model, type),
    "X": lambda X: _rows(X) or sparse.issparse(X),
    "y": lambda y: y is None or _rows(y),
    "groups": lambda groups: groups is None or _rows(groups),
    "cv": _cv,
    "n_jobs": lambda jobs: jobs is None or isinstance(jobs, Integral),
    "verbose": lambda level: flag(level) or _count(0)(level),
    "params": lambda params: params is None or isinstance(params, dict),
    "pre_dispatch": lambda ahead: isinstance(ahead, Integral | str),
    "error_score": lambda score: isinstance(score, Real) or (isinstance(score, str) and score == "raise"),
    "method": lambda method: isinstance(method, str) and method in _METHODS,
    "refit": lambda refit: flag(refit) or isinstance(refit, str) or callable(refit),
    "param_name": lambda name: isinstance(name, str),
    "random_state": seed,
    **dict.fromkeys(("train_sizes", "param_range"), _rows),
    **dict.fromkeys(("n_permutations", "n_iter"), _count(1)),
    **dict.fromkeys(("param_grid", "param_distributions"), lambda grid: isinstance(grid, dict | list)),
    **dict.fromkeys(("return_train_score", "return_estimator", "return_indices", "return_times"), flag),
    **dict.fromkeys(("shuffle", "exploit_incremental_learning"), flag),
}
