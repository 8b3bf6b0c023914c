"""Fitting a fresh model on one training set."""

from collections.abc import Mapping
from math import isnan
from typing import Any

from foldwise.candidate import is_pairwise
from foldwise.data import Array, Data, take
from foldwise.fitting.fitted import Fitted, features
from foldwise.fitting.function import DeferredFit, Function
from foldwise.fitting.jobs import within_budget
from foldwise.fitting.parts import is_a, is_search, name_of, walk
from foldwise.fitting.steering.needs import may_need_steering
from foldwise.fitting.steering.steer import steer


def fit(model: Any, data: Data, train: Array) -> Fitted:
    """Fit `model`, which the caller has built for the purpose, on these rows."""
    if isinstance(model, Function):
        return DeferredFit(model, data.truth, train, training=data.take(train))
    in_study = data.seed is not None
    # Tags are slow to read, so a study asks only where the features could be a kernel.
    pairwise = (not in_study or getattr(data.X, "shape", ())[1:] == (len(data),)) and is_pairwise(model)
    X = features(data.X, train, train if pairwise else None)
    notes: tuple[str, ...] = ()
    with within_budget(model, fitting=True):
        if in_study and (data.weight is not None or may_need_steering(model, data)):
            notes = steer(model, data.take_roles(train, X))
        else:
            weight = {} if data.weight is None else {weight_param(model): data.weight}
            fit_as_given(
                model, X, take(data.y, train), data.take_params({**data.fit_params, **weight}, train)
            )
    if in_study:
        _require_winners(model)
    return Fitted(model, data.truth, train, pairwise, notes, strict=in_study)


def fit_as_given(model: Any, X: Any, y: Any, params: Mapping[str, Any]) -> None:
    """A model that has no target may take no `y`."""
    model.fit(*((X,) if y is None else (X, y)), **params)


def weight_param(model: Any) -> str:
    """The argument of `fit` by which scikit-learn, without metadata routing, weights the last step."""
    return f"{model.steps[-1][0]}__sample_weight" if is_a(model, "Pipeline") else "sample_weight"


def _require_winners(model: Any) -> None:
    """Where every score is NaN, scikit-learn's searches call their first candidate the best."""
    for part in walk(model, fitted=True) if any(map(is_search, walk(model))) else ():
        if is_search(part) and isnan(getattr(part, "best_score_", 0)):
            raise ValueError(
                f"Every candidate of {name_of(part)} scored NaN, so none is the best. "
                "Use fewer inner folds, another scoring, or fw.tune."
            )
