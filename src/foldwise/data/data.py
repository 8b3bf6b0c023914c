"""Features, target and the row-aligned roles, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from foldwise.data.roles import Groups, Timeline
from foldwise.data.rows import Array, count_rows, has_rows, take
from foldwise.data.truth import Truth


@dataclass(frozen=True, eq=False)
class Data:
    X: Any  # the kind of object that the user gave
    y: Any  # the user's own labels, as a model receives them
    truth: Truth | None = None  # None only for a target that foldwise's metrics cannot read
    weight: Array | None = None
    group: Groups | None = None
    time: Timeline | None = None
    fit_params: Mapping[str, Any] = field(default_factory=dict)  # those with a value a row are sliced
    seed: int | None = None  # None at the scikit-learn door, where each model is fitted just as it is
    table: Any = None  # as given, with the columns that are not features; `take` leaves it behind
    unlabelled: Array = field(default_factory=lambda: np.empty(0, np.intp))  # rows that no split may hold
    undecided: bool = False  # a few whole numbers: classes here, and quantities for a regressor

    def __len__(self) -> int:
        return count_rows(self.X)

    @property
    def structured(self) -> bool:
        """Whether a split of these rows, inside a fit too, has groups or time to obey."""
        return self.group is not None or self.time is not None

    @property
    def declared_group(self) -> Groups | None:
        return None if self.group is None or self.group.inferred else self.group

    @property
    def declared_time(self) -> Timeline | None:
        return None if self.time is None or self.time.inferred else self.time

    @property
    def whole_table(self) -> Any:
        """Every column that is at hand: the table as given, or else the features."""
        return self.X if self.table is None else self.table

    def take(self, rows: Array) -> "Data":
        return replace(self.take_roles(rows), X=take(self.X, rows))

    def take_roles(self, rows: Array, X: Any = None) -> "Data":
        """All but the features of these rows, with `X` (say, the features transformed) in their place."""
        return replace(
            self,
            X=rows if X is None else X,
            table=None,
            unlabelled=self.unlabelled[:0],
            y=take(self.y, rows),
            truth=self.truth and self.truth.take(rows),
            weight=take(self.weight, rows),
            group=self.group and self.group.take(rows),
            time=self.time and self.time.take(rows),
            fit_params=self.take_params(self.fit_params, rows),
        )

    def take_params(self, params: Mapping[str, Any], rows: Array) -> dict[str, Any]:
        """Slice the values that have an entry for each row, and pass on the others whole."""
        return {name: take(value, rows) if self._aligned(value) else value for name, value in params.items()}

    def shuffled(self, order: Array) -> "Data":
        """The same rows with the targets of rows `order`."""
        return replace(self, y=take(self.y, order), truth=self.truth and self.truth.take(order))

    def as_quantities(self) -> "Data":
        """An undecided target, decided for regression."""
        assert self.truth is not None
        truth = Truth("regression", self.y.astype(np.float64), names=self.truth.names)
        return replace(self, truth=truth, undecided=False)

    def _aligned(self, value: Any) -> bool:
        return has_rows(value) and count_rows(value) == len(self)
