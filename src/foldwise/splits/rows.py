"""The rows as a splitter sees them: how many, what to stratify on, their groups and their times."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from foldwise.data import Array, Data, Groups, Timeline, Truth
from foldwise.data.positions import renumbered
from foldwise.data.truth import FEW_VALUES
from foldwise.text import counted, quote


@dataclass(frozen=True, eq=False)
class Census:
    """How many rows of each class lie in each unit, as the entries of a sparse table."""

    units: Array
    classes: Array
    counts: Array
    sizes: Array  # of every unit, in rows
    width: int

    @cached_property
    def holders(self) -> Array:
        """How many units hold each class."""
        return np.bincount(self.classes, minlength=self.width)

    def summed(self, labels: Array, count: int) -> Array:
        """For each label of the units, its rows of each class and then all its rows."""
        cells = labels[self.units].astype(np.intp) * self.width + self.classes
        classes = np.bincount(cells, self.counts, count * self.width).reshape(count, self.width)
        return np.column_stack([classes, np.bincount(labels, self.sizes, count)])


@dataclass(frozen=True, eq=False)
class Rows:
    count: int
    truth: Truth | None = None
    group: Groups | None = None
    time: Timeline | None = None

    @classmethod
    def of(cls, data: Data) -> "Rows":
        return cls(len(data), data.truth, data.group, data.time)

    def take(self, rows: Array) -> "Rows":
        truth, group, time = self.truth, self.group, self.time
        return Rows(
            len(rows), truth and truth.take(rows), group and group.take(rows), time and time.take(rows)
        )

    @cached_property
    def units(self) -> Array:
        """What cannot be cut, numbered without gaps: each row's group, or the row itself."""
        return np.arange(self.count) if self.group is None else renumbered(self.group.codes)[1]

    @cached_property
    def unit_count(self) -> int:
        return self.count if self.group is None else int(self.units.max(initial=-1)) + 1

    def counted(self, units: int) -> str:
        """'3 rows', or '3 groups in "patient"'."""
        if self.group is None:
            return counted(units, "row")
        return counted(units, "block" if self.group.spatial else "group") + self.group.source

    @cached_property
    def classes(self) -> Array | None:
        """Each row's class, where the target has classes or a few whole numbers."""
        if self.truth is None or self.truth.values.ndim > 1:
            return None
        values = self.truth.values
        if self.truth.task == "classification":
            return values
        # A glance at the first rows settles nearly every numeric target.
        for seen in (values[:256], values):
            if (seen != np.rint(seen)).any() or len(levels := np.unique(seen)) > FEW_VALUES:
                return None
        return levels.searchsorted(values)

    def class_name(self, code: int) -> str:
        assert self.truth is not None
        if self.truth.task == "classification" and self.truth.classes is not None:
            return quote(self.truth.classes[code])
        return quote(f"{np.unique(self.truth.values)[code]:.15g}")

    @property
    def multilabel(self) -> bool:
        return self.truth is not None and self.truth.task == "multilabel"

    @property
    def ranked(self) -> Array | None:
        """The numbers to stratify on by rank: a numeric target, or the first of several."""
        if self.truth is None or self.group or self.multilabel or self.classes is not None:
            return None
        return self.truth.values if self.truth.values.ndim == 1 else self.truth.values[:, 0]

    @property
    def stratified(self) -> bool:
        return self.multilabel or self.classes is not None or self.ranked is not None

    @cached_property
    def census(self) -> Census:
        if self.truth is not None and self.multilabel:
            # A label's rarer side is the one that a fold may lack.
            labels = self.truth.values.astype(bool)
            rows, classes = np.nonzero(labels ^ (labels.mean(axis=0) > 0.5))
            units, width = self.units[rows], labels.shape[1]
        elif self.classes is not None:
            units, classes, width = self.units, self.classes, int(self.classes.max()) + 1
        else:
            units, classes, width = self.units[:0], self.units[:0], 1
        cells, counts = np.unique(units.astype(np.int64) * width + classes, return_counts=True)
        return Census(cells // width, cells % width, counts, np.bincount(self.units), width)

    @property
    def holders(self) -> Array | None:
        """How many units hold each class."""
        if self.classes is None:
            return None
        return self.class_sizes if self.group is None else self.census.holders

    @cached_property
    def class_sizes(self) -> Array:
        assert self.classes is not None
        return np.bincount(self.classes)


def generator(data: Data, purpose: str) -> Generator:
    """A stream of its own for each purpose, so that changing the folds never moves the test set."""
    return np.random.default_rng([data.seed or 0, *purpose.encode()])
