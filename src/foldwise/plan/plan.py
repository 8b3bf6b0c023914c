"""An immutable sequence of splits."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from hashlib import sha256
from itertools import chain
from os import PathLike
from typing import IO, TYPE_CHECKING, Any, overload

import numpy as np

from foldwise.data import Array, count_rows
from foldwise.data.positions import other_rows
from foldwise.errors import InputError
from foldwise.plan.rounds import Partition, Round
from foldwise.plan.segments import Segments
from foldwise.text import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

KINDS = ("kfold", "holdout", "leave_one_out", "walk_forward", "purged", "spatial", "test", "custom")


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """Iterates `(train, validation)` arrays of row positions, and is a valid scikit-learn `cv=`.

    Splits are numbered through all rounds (the repeats), in order.
    """

    rounds: tuple[Round, ...]
    rows: int  # in the table that the plan was made for
    kind: str = "custom"  # one of KINDS
    stratified: bool = False
    test_rows: Array = field(default_factory=lambda: np.empty(0, np.intp))
    description: str = ""  # one line: the folds, and the question that they answer
    notes: tuple[str, ...] = ()  # what the user did not ask for, and why
    # Rows in no fold and in no final fit, since they would give the test set away.
    gap_rows: Array = field(default_factory=lambda: np.empty(0, np.intp))
    # For `save`, and for a study that takes the plan over. A copy or a pickle leaves these two behind.
    table: Any = None
    groups: Array | None = None  # each row's code

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)} | {
            "table": None,
            "groups": None,
        }

    def __repr__(self) -> str:
        return f"<Plan for {counted(self.rows, 'row')}: {self.description or counted(len(self), 'split')}>"

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        for folds in self.rounds:
            yield from folds

    @overload
    def __getitem__(self, split: int) -> tuple[Array, Array]: ...
    @overload
    def __getitem__(self, split: slice) -> list[tuple[Array, Array]]: ...
    def __getitem__(self, split: int | slice) -> tuple[Array, Array] | list[tuple[Array, Array]]:
        if isinstance(split, slice):
            return [self[each] for each in range(len(self))[split]]
        if not -len(self) <= split < len(self):
            raise IndexError(f"There is no split {split} in a plan of {len(self):,}. They count from 0.")
        split %= len(self)
        return self.train(split), self.validation(split)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        if X is not None:
            self.require_size(X)
        return iter(self)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self)

    def require_size(self, table: Any) -> None:
        if (rows := count_rows(table)) != self.rows:
            raise InputError(
                f"This plan was made for {counted(self.rows, 'row')}, and the data has {rows:,}. "
                "Pass the whole table that it was made for, test rows included."
            )

    @property
    def folds(self) -> int:
        """The folds in a repeat; the most, where repeats differ."""
        return max(map(len, self.rounds))

    @property
    def repeats(self) -> int:
        return len(self.rounds)

    @cached_property
    def walks_forward(self) -> bool:
        """Whether there are folds that follow each other in time, each trained only on earlier rows."""
        if self.kind != "custom":
            return self.kind == "walk_forward"
        # Such as scikit-learn's TimeSeriesSplit, for which the order of the rows is the order in time.
        return len(self) > 1 and all(folds.trains_on_earlier_rows() for folds in self.rounds)

    @property
    def has_one_row_folds(self) -> bool:
        return bool(self.validation_sizes.max() == 1)

    @property
    def leaves_one_out(self) -> bool:
        """One row or one group at a time, whoever made the folds."""
        return self.kind == "leave_one_out" or (self.has_one_row_folds and not self.walks_forward)

    def final_rows(self, unlabelled: Array) -> Array:
        """Those that the fit for the test set trains on."""
        return other_rows(self.rows, self.test_rows, self.gap_rows, unlabelled)

    def first_repeat(self) -> "Plan":
        if self.repeats == 1:
            return self
        description = self.description.replace(f" x {counted(self.repeats, 'repeat')}", "", 1)
        return replace(self, rounds=self.rounds[:1], description=description)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of every split and of the test set, the same on any machine."""
        parts = (part for folds in self.rounds for part in _content(folds))
        digest = sha256(f"{self.rows} {self.starts.tolist()}".encode())
        for part in chain([self.test_rows, self.gap_rows], parts):
            digest.update(f"{len(part)}:".encode())
            digest.update(np.ascontiguousarray(part, "<i4" if self.rows < 2**31 else "<i8").data)
        return digest.hexdigest()[:16]

    def save(self, path: str | PathLike[str] | IO[Any], *, id: Any = None, table: Any = None) -> None:
        """Write a fold file, keyed by row position or by the table's column `id`."""
        from foldwise.plan.save import save_plan

        save_plan(self, path, self.table if table is None else table, id)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw which rows each fold of the first repeat trains on and validates."""
        from foldwise.report.plots import folds, on_axes

        return on_axes(ax, folds.draw, self)

    @cached_property
    def starts(self) -> Array:
        """The number of each round's first split, and then the count of all splits."""
        return np.cumsum([0, *map(len, self.rounds)])

    def locate(self, splits: Any) -> tuple[Any, Any]:
        """The round and the fold of a split, or of each in an array."""
        rounds = self.starts.searchsorted(splits, side="right") - 1
        return rounds, splits - self.starts[rounds]

    def split_name(self, split: int) -> str:
        """'fold 2', or 'fold 2 of repeat 0': counted from 0, as in tables and fold files."""
        repeat, fold = self.locate(split)
        return f"fold {fold}" + (f" of repeat {repeat}" if self.repeats > 1 else "")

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


def shape(folds: list[int]) -> str:
    """'5 folds x 3 repeats', from each repeat's count of folds."""
    if len(set(folds)) > 1:
        return counted(sum(folds), "split")
    return counted(folds[0], "fold") + (f" x {counted(len(folds), 'repeat')}" if len(folds) > 1 else "")


def _content(folds: Round) -> Iterator[Array]:
    return iter([folds.labels]) if isinstance(folds, Partition) else chain.from_iterable(folds)
