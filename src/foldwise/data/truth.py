"""The target as metrics and splitters read it."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from foldwise.data.rows import Array

Task: TypeAlias = Literal["regression", "classification", "multilabel"]
FEW_VALUES = 20  # integers with at most this many values may be classes or quantities


@dataclass(frozen=True, eq=False)
class Truth:
    """Regression holds float64 values, with a column for each output where there are several.
    Classification holds positions in `classes`. Multilabel holds 0 or 1, with a column for each label.
    """

    task: Task
    values: Array
    classes: Array | None = None  # sorted: the one class order of the whole study
    positive: int | None = None  # a position in `classes`, where there are two
    names: tuple[str, ...] = ()  # of the target's columns

    def take(self, rows: Array) -> "Truth":
        return replace(self, values=self.values[rows])

    def encode(self, labels: Any) -> Array:
        """The position of each label in `classes`, and -1 for one that is not a class."""
        assert self.classes is not None
        labels = np.asarray(labels)
        at = np.searchsorted(self.classes, labels).clip(max=len(self.classes) - 1)
        return np.where(self.classes[at] == labels, at, -1)
