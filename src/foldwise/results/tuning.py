"""What tuning chose in each outer fold."""

from dataclasses import dataclass
from statistics import mode
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foldwise.data import Array
from foldwise.plan import Plan
from foldwise.report import terminal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    metric: str
    candidates: tuple[dict[str, Any], ...]
    winners: Array  # a position in `candidates` for each outer split
    inner_scores: Array  # outer splits x candidates; NaN where one failed or was dropped from a race
    flattery: float  # by how much the winners' inner scores beat the score outside, on average
    plan: Plan  # the inner folds: a round for each outer split

    @property
    def chosen(self) -> list[dict[str, Any]]:
        """The parameters that each outer fold chose."""
        return [self.candidates[winner] for winner in self.winners]

    @property
    def params(self) -> dict[str, Any]:
        """The most frequent choice."""
        return self.candidates[int(mode(self.winners.tolist()))]

    @property
    def stability(self) -> float:
        """The share of the outer folds that made the most frequent choice."""
        return float(np.bincount(self.winners).max() / len(self.winners))

    @property
    def inner_score(self) -> float:
        """The winners' mean inner score: what a search without nesting would have reported."""
        return float(self.inner_scores[np.arange(len(self.winners)), self.winners].mean())

    @property
    def table(self) -> pd.DataFrame:
        """A row for each candidate: its parameters, its mean inner score and the folds that chose it."""
        return pd.DataFrame(list(self.candidates)).assign(
            inner_score=pd.DataFrame(self.inner_scores).mean(),
            chosen=np.bincount(self.winners, minlength=len(self.candidates)),
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the inner scores of the leading candidates."""
        from foldwise.report.plots import on_axes, searches

        return on_axes(ax, searches.candidates, self)

    def __repr__(self) -> str:
        return terminal.tuning(self)

    def _repr_html_(self) -> str:
        from foldwise.report import notebook

        return notebook.tuning(self)
