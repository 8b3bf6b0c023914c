"""Scores along a curve, and against shuffled targets."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from foldwise.data import Array
from foldwise.metrics.base import Directed
from foldwise.report import terminal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """A score along growing training sets, or along the values of one parameter."""

    along: str  # "rows", or the parameter's name: the first column of `table`
    metric: str
    higher_is_better: bool
    table: pd.DataFrame  # then value, mean, sd (over the folds) and train
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return terminal.curve(self)

    def _repr_html_(self) -> str:
        from foldwise.report import notebook

        return notebook.curve(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the training and the validation scores."""
        from foldwise.report.plots import on_axes, searches

        return on_axes(ax, searches.curve, self)


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Directed):
    """How often a model scores as well when the target is shuffled."""

    metric: str
    higher_is_better: bool
    value: float
    null: Array  # the score after each shuffle
    shuffled: str  # how, in words

    @property
    def p(self) -> float:
        # A tie, within rounding, and an undefined score both count against the model.
        beaten = self.sign * self.null < self.sign * self.value - 1e-12 * abs(self.value)
        return float((1 + np.count_nonzero(~beaten)) / (1 + len(self.null)))

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"permutation": np.arange(len(self.null)), self.metric: self.null})

    def __repr__(self) -> str:
        return terminal.permutation_test(self)

    def _repr_html_(self) -> str:
        from foldwise.report import notebook

        return notebook.permutation_test(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the score against those of the shuffled targets."""
        from foldwise.report.plots import on_axes, searches

        return on_axes(ax, searches.permutation, self)
