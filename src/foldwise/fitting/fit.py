"""Fitting a fresh model on the training rows of a study."""

from math import isnan
from typing import Any

from foldwise.candidate import is_pairwise
from foldwise.data import Array, Data
from foldwise.fitting.fitted import Fitted, features
from foldwise.fitting.function import Function, Pending
from foldwise.fitting.jobs import within_budget
from foldwise.fitting.needs import needs_care
from foldwise.fitting.parts import is_search, name_of, walk
from foldwise.fitting.steering import steer


def fit(model: Any, data: Data, train: Array) -> Fitted:
    """Fit `model`, which the caller has built for the purpose, on these rows."""
    if isinstance(model, Function):
        return Pending(model, data.truth, training=data.take(train))
    columns = train if _pairwise(model, data) else None
    rows = data.take_roles(train, features(data.X, train, columns))
    notes: tuple[str, ...] = ()
    with within_budget(model, fitting=True):
        if data.weight is not None or (data.seed is not None and needs_care(model, data)):
            notes = steer(model, rows)
        else:
            model.fit(*((rows.X,) if rows.y is None else (rows.X, rows.y)), **rows.fit_params)
    if data.seed is not None:
        _require_winners(model)
    return Fitted(model, rows.truth, columns, notes, strict=data.seed is not None)


def _require_winners(model: Any) -> None:
    """Where every score is NaN, scikit-learn's searches call their first candidate the best."""
    for part in walk(model, fitted=True) if any(map(is_search, walk(model))) else ():
        if is_search(part) and isnan(getattr(part, "best_score_", 0)):
            raise ValueError(
                f"Every candidate of {name_of(part)} scored NaN, so none is the best. "
                "Use fewer inner folds, another scoring, or fw.tune."
            )


def _pairwise(model: Any, data: Data) -> bool:
    # Tags are slow to read, so a study asks only where the features could be a kernel.
    possible = data.seed is None or getattr(data.X, "shape", ())[1:] == (len(data),)
    return possible and is_pairwise(model)
