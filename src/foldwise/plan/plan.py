"""An immutable sequence of splits."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.data import Array, count_rows
from foldwise.errors import InputError
from foldwise.plan.rounds import Round
from foldwise.plan.segments import Segments
from foldwise.text import counted


@dataclass(frozen=True, eq=False)
class Plan:
    """Iterates `(train, validation)` arrays of row positions, and is a valid scikit-learn `cv=`.

    Splits are numbered through all rounds (the repeats), in order.
    """

    rounds: tuple[Round, ...]
    rows: int  # in the table that the plan was made for
    kind: str = "custom"  # or kfold, holdout, leave_one_out, walk_forward, purged, spatial, test
    stratified: bool = False
    test_rows: Array = field(default_factory=lambda: np.empty(0, np.intp))
    description: str = ""  # one line: the folds, and the question that they answer
    notes: tuple[str, ...] = ()  # what the user did not ask for, and why

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        for folds in self.rounds:
            for fold in range(len(folds)):
                yield folds.train(fold), folds.validation(fold)

    def __getitem__(self, split: int) -> tuple[Array, Array]:
        split = range(len(self))[split]
        return self.train(split), self.validation(split)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        if X is not None and count_rows(X) != self.rows:
            raise InputError(
                f"This plan was made for {counted(self.rows, 'row')}, and the data has {count_rows(X):,}. "
                "Pass the whole table that it was made for, test rows included."
            )
        return iter(self)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self)

    @cached_property
    def starts(self) -> Array:
        """The number of each round's first split, and then the count of all splits."""
        return np.cumsum([0, *map(len, self.rounds)])

    def locate(self, splits: Any) -> tuple[Any, Any]:
        """The round and the fold of a split, or of each in an array."""
        rounds = self.starts.searchsorted(splits, side="right") - 1
        return rounds, splits - self.starts[rounds]

    def train(self, split: int) -> Array:
        repeat, fold = self.locate(split)
        return self.rounds[int(repeat)].train(int(fold))

    def validation(self, split: int) -> Array:
        repeat, fold = self.locate(split)
        return self.rounds[int(repeat)].validation(int(fold))

    def by_round(self, splits: Array) -> Iterator[tuple[Round, Array]]:
        """These splits, in their order, as runs of folds of one round."""
        rounds, folds = self.locate(splits)
        cuts = [0, *(np.flatnonzero(rounds[1:] != rounds[:-1]) + 1).tolist()]
        for start, stop in zip(cuts, [*cuts[1:], len(splits)], strict=True):
            yield self.rounds[rounds[start]], folds[start:stop]

    def validations(self, splits: Array) -> Segments:
        return Segments.join([each.validations(folds) for each, folds in self.by_round(splits)])

    @cached_property
    def train_sizes(self) -> Array:
        return np.concatenate([folds.train_sizes() for folds in self.rounds])

    @cached_property
    def validation_sizes(self) -> Array:
        return np.concatenate([folds.validation_sizes() for folds in self.rounds])
