"""One fold's rows, part of the way down a pipeline."""

from bisect import bisect
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import accumulate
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
    one part gets a copy of the very object that the step before it made, whatever its kind or layout.
    """

    train: Any
    scored: tuple[Any, ...]  # the rows of each call
    notes: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int]:
        return (sum(self.sizes),)

    @property
    def sizes(self) -> list[int]:
        return [count_rows(part) for part in (self.train, *self.scored)]

    def __getitem__(self, part: Array) -> Any:
        return deepcopy((self.train, *self.scored)[bisect(list(accumulate(self.sizes)), part[0])])

    def through(self, step: Step, data: Data, train: Array) -> "Rows":
        """Fit the step as a pipeline does. It may change these rows in place."""
        model, notes, sizes = step.build(), self.notes, self.sizes
        if steers(model, data):
            # Weights are for the last step alone.
            rows, end = replace(data, weight=None).take_roles(train, self), _End()
            notes += fit(Pipeline([(step.name, model), ("", end)]), rows, np.arange(len(train))).notes
            fitted = end.rows_
        else:
            with within_budget(model, fitting=True):
                fitted = _fit_transform(model, self.train, take(data.y, train))
        with within_budget(model, fitting=False):
            made = Rows(fitted, tuple(map(model.transform, self.scored)), notes)
        if made.sizes != sizes:
            raise Declined(f"{step.kind.__name__} changes the number of rows")
        return made

    def stacked(self) -> Any:
        """All parts in one container of their own kind; None where that would change any."""
        train, parts = self.train, (self.train, *self.scored)
        if len(set(map(type, parts))) > 1:
            return None
        if sparse.issparse(train) or type(train) is np.ndarray:
            if len({(part.dtype, part.shape[1:]) for part in parts}) > 1:
                return None
            return sparse.vstack(parts, format="csr") if sparse.issparse(train) else np.concatenate(parts)
        frames = [nw.from_native(part, eager_only=True, pass_through=True) for part in parts]
        if frames[0] is train or any(frame.schema != frames[0].schema for frame in frames):
            return None
        whole = nw.concat(frames)
        return whole.to_native() if whole.schema == frames[0].schema else None


class _End(BaseEstimator):  # type: ignore[misc]
    """Keeps what a pipeline's last step is fitted on."""

    def fit(self, X: Any, y: Any) -> Self:
        self.rows_ = X
        return self


def _fit_transform(model: Any, X: Any, y: Any) -> Any:
    # The two are not the same: TargetEncoder, for one, cross-fits in the first.
    return model.fit_transform(X, y) if hasattr(model, "fit_transform") else model.fit(X, y).transform(X)
