"""One fold's rows, part of the way down a pipeline."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import narwhals as nw
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from foldwise.candidate import Step
from foldwise.data import Array, Data, count_rows, take
from foldwise.fitting import fit, steers
from foldwise.fitting.jobs import within_budget
from foldwise.shortcuts.base import Declined


@dataclass(frozen=True, eq=False)
class Rows:
    """Also stands in for a table of the training rows followed by the scored ones. A model that takes
    either part gets a copy of the very object that the step before it made, whatever its kind or layout.
    """

    train: Any
    scored: Any
    notes: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int]:
        return (count_rows(self.train) + count_rows(self.scored),)

    def __getitem__(self, part: Array) -> Any:
        return deepcopy(self.train if part[0] == 0 else self.scored)

    def through(self, step: Step, data: Data, train: Array) -> "Rows":
        """Fit the step as a pipeline does. It may change these rows in place."""
        model, notes = step.build(), self.notes
        if steers(model, data):
            # Weights are for the last step alone.
            rows, end = replace(data, weight=None).take_roles(train, self), _End()
            notes += fit(Pipeline([(step.name, model), ("", end)]), rows, np.arange(len(train))).notes
            fitted = end.rows_
        else:
            with within_budget(model, fitting=True):
                fitted = _fit_transform(model, self.train, take(data.y, train))
        with within_budget(model, fitting=False):
            scored = model.transform(self.scored)
        if (count_rows(fitted), count_rows(scored)) != (count_rows(self.train), count_rows(self.scored)):
            raise Declined(f"{step.kind.__name__} changes the number of rows")
        return Rows(fitted, scored, notes)

    def stacked(self) -> Any:
        """Both parts in one container of their own kind; None where that would change either."""
        parts = train, scored = self.train, self.scored
        if type(train) is not type(scored):
            return None
        if type(train) is np.ndarray or sparse.issparse(train):
            if (train.dtype, train.shape[1:]) != (scored.dtype, scored.shape[1:]):
                return None
            return sparse.vstack(parts, format="csr") if sparse.issparse(train) else np.concatenate(parts)
        frames = [nw.from_native(part, eager_only=True, pass_through=True) for part in parts]
        if frames[0] is train or frames[0].schema != frames[1].schema:
            return None
        both = nw.concat(frames)
        return both.to_native() if both.schema == frames[0].schema else None


class _End(BaseEstimator):  # type: ignore[misc]
    """Keeps what a pipeline's last step is fitted on."""

    def fit(self, X: Any, y: Any) -> Self:
        self.rows_ = X
        return self


def _fit_transform(model: Any, X: Any, y: Any) -> Any:
    # The two are not the same: TargetEncoder, for one, cross-fits in the first.
    return model.fit_transform(X, y) if hasattr(model, "fit_transform") else model.fit(X, y).transform(X)
