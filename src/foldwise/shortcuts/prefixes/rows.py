"""One fold's rows, part of the way down a pipeline."""

from copy import deepcopy
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from scipy import sparse

from foldwise.candidate import Step
from foldwise.data import count_rows
from foldwise.fitting.jobs import within_budget
from foldwise.shortcuts.base import Declined


class Rows(NamedTuple):
    train: Any
    scored: Any

    def copy(self) -> "Rows":
        return deepcopy(self)

    def through(self, step: Step, y: Any) -> "Rows":
        """Fit the step as a pipeline does. It may change these rows in place."""
        model = step.build()
        with within_budget(model, fitting=True):
            # Not the same as fit and then transform: TargetEncoder, for one, cross-fits here.
            if hasattr(model, "fit_transform"):
                train = model.fit_transform(self.train, y)
            else:
                train = model.fit(self.train, y).transform(self.train)
        with within_budget(model, fitting=False):
            scored = model.transform(self.scored)
        if (count_rows(train), count_rows(scored)) != (count_rows(self.train), count_rows(self.scored)):
            raise Declined(f"{step.kind.__name__} changes the number of rows")
        return Rows(train, scored)

    def stacked(self) -> Any:
        """The training rows and then the scored ones, in one container of their own kind."""
        train, scored = self
        if type(train) is type(scored):
            if type(train) is np.ndarray and train.dtype == scored.dtype:
                return np.concatenate(self)
            if sparse.issparse(train) and train.dtype == scored.dtype:
                return sparse.vstack(self, format="csr")
            if type(train) is list:
                return train + scored
            if hasattr(train, "iloc") and train.iloc[:0].equals(scored.iloc[:0]):
                import pandas as pd

                return pd.concat(self)
            frames = [nw.from_native(part, eager_only=True, pass_through=True) for part in self]
            if frames[0] is not train and not hasattr(train, "iloc") and frames[0].schema == frames[1].schema:
                return nw.concat(frames).to_native()
        raise Declined("the transformed training and validation rows do not make one table")
