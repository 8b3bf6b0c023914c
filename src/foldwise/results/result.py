"""One model's scores on one plan."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foldwise.data import Data
from foldwise.errors import InputError
from foldwise.metrics import plain_name
from foldwise.plan import Plan
from foldwise.report import terminal
from foldwise.results.breakdown import breakdown
from foldwise.results.evidence import Evidence
from foldwise.results.finding import Finding
from foldwise.results.predictions import prediction_table
from foldwise.results.provenance import Origin, Provenance
from foldwise.results.shown import Shown
from foldwise.results.tuning import Tuning
from foldwise.stats import Score
from foldwise.text import quote, suggestion


@dataclass(frozen=True, eq=False, repr=False)
class Result(Shown):
    """`result["rmse"]` is a `Score`; printing a result shows them all."""

    name: str
    evidence: Evidence
    estimates: Mapping[str, Score]
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    tuning: Tuning | None = None
    served: Mapping[str, int] = field(default_factory=dict)  # fits that each shortcut, or "refit", gave
    model: Any = None  # from `study.test`: fitted on all the other rows
    looks: int = 0  # at the test set, this one included
    origin: Origin | Provenance | None = None  # a loaded result is given its provenance here

    @classmethod
    def of(cls, name: str, evidence: Evidence, notes: Iterable[str]) -> "Result":
        """Scored, with the scores' caveats after these notes."""
        estimates = evidence.estimates()
        return cls(name, evidence, estimates, (*notes, *evidence.caveats(estimates)))

    def __getitem__(self, metric: str) -> Score:
        if metric not in self:
            raise InputError(
                f"This result has no score {quote(metric)}. {suggestion(metric, self.estimates)}"
            )
        return self.estimates.get(metric) or self.estimates[plain_name(metric)]

    def __contains__(self, metric: str) -> bool:
        return isinstance(metric, str) and (metric in self.estimates or plain_name(metric) in self.estimates)

    def __iter__(self) -> Iterator[str]:
        return iter(self.estimates)

    @property
    def data(self) -> Data:
        return self.evidence.data

    @property
    def plan(self) -> Plan:
        return self.evidence.plan

    @property
    def primary(self) -> Score:
        return next(iter(self.estimates.values()))

    @cached_property
    def provenance(self) -> Provenance:
        """What is needed to repeat the run: the model, the seed, fingerprints and versions."""
        origin = self.origin or Origin(None, self.data, self.plan)
        return origin.read() if isinstance(origin, Origin) else origin

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each repeat, fold and metric."""
        repeat, fold = self.plan.locate(np.repeat(np.arange(len(self.plan)), len(self.estimates)))
        return pd.DataFrame(
            {
                "repeat": repeat,
                "fold": fold,
                "metric": np.tile(list(self.estimates), len(self.plan)),
                "score": np.column_stack([score.folds for score in self.estimates.values()]).ravel(),
            }
        )

    @property
    def predictions(self) -> pd.DataFrame:
        """A row for each validated row in each repeat, in the table's order."""
        return prediction_table(self.evidence.batch, self.plan)

    def by(self, column: Any) -> pd.DataFrame:
        """The scores within each value of a column, named or given as an array."""
        return breakdown(self.evidence, column)

    def __repr__(self) -> str:
        return terminal.result(self)

    def _repr_html_(self) -> str:
        from foldwise.report import notebook

        return notebook.result(self)
