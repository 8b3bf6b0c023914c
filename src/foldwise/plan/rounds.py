"""The three ways to hold one repeat of a plan. Rows are positions in the data as given."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from foldwise.data import Array
from foldwise.data.positions import renumbered, sampled
from foldwise.plan.segments import Segments

# Up to this many folds, a pass over the labels for each beats one sort.
_FEW_FOLDS = 4


class Round(ABC):
    """The folds of one repeat."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def train(self, fold: int) -> Array: ...

    @abstractmethod
    def validation(self, fold: int) -> Array: ...

    @abstractmethod
    def placed(self, rows: Array, total: int) -> "Round":
        """These folds in a table of `total` rows, where row i is now `rows[i]`."""

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        return ((self.train(fold), self.validation(fold)) for fold in range(len(self)))

    def validations(self, folds: Array) -> Segments:
        return Segments.of([self.validation(fold) for fold in folds.tolist()])

    def train_sizes(self) -> Array:
        return np.array([len(self.train(fold)) for fold in range(len(self))])

    def validation_sizes(self) -> Array:
        return np.array([len(self.validation(fold)) for fold in range(len(self))])

    def uses(self, rows: Array) -> Array:
        """Whether each of these rows is on either side of any fold."""
        used = np.zeros(len(rows), bool)
        for pair in self:
            used |= np.isin(rows, np.concatenate(pair))
        return used

    def trains_on_earlier_rows(self) -> bool:
        """Whether, in every fold, the last training row stands before the first validation row."""
        return all(not len(held) or train.max(initial=-1) < held.min() for train, held in self)

    def training_samples(self, folds: Array, sizes: Array) -> Segments:
        """A fixed sample of each fold's training rows, of at most the given size."""
        trains = (self.train(fold) for fold in folds.tolist())
        return Segments.of(
            [train[sampled(len(train), size)] for train, size in zip(trains, sizes, strict=True)]
        )


@dataclass(frozen=True, eq=False)
class Partition(Round):
    """Fold i validates the rows labelled i and trains on all others, but for unused rows, labelled -1."""

    labels: Array
    count: int

    def __len__(self) -> int:
        return self.count

    def train(self, fold: int) -> Array:
        return np.flatnonzero((self.labels != fold) & (self.labels >= 0))

    def validation(self, fold: int) -> Array:
        return np.flatnonzero(self.labels == fold)

    def placed(self, rows: Array, total: int) -> "Partition":
        return replace(self, labels=_placed(self.labels, rows, total))

    def validations(self, folds: Array) -> Segments:
        if len(folds) <= _FEW_FOLDS:
            return super().validations(folds)
        places = np.full(self.count + 1, -1, label_type(len(folds)))  # the last takes the label -1
        places[folds] = np.arange(len(folds))
        owners = places[self.labels]
        rows = np.flatnonzero(owners >= 0)
        owners = owners[rows]
        return Segments.sized(rows[np.argsort(owners, kind="stable")], np.bincount(owners, None, len(folds)))

    def train_sizes(self) -> Array:
        sizes = self.validation_sizes()
        others: Array = sizes.sum() - sizes
        return others

    def validation_sizes(self) -> Array:
        return _label_counts(self.labels, self.count)

    def uses(self, rows: Array) -> Array:
        return self.labels[rows] >= 0

    def divided(self, codes: Array) -> Array:
        """The rows' codes that lie in more than one fold, with repeats. One pass, however many folds."""
        used = self.labels >= 0
        codes, labels = codes[used], self.labels[used]
        homes = np.empty(codes.max() + 1, labels.dtype)
        homes[codes] = labels
        return np.asarray(codes[homes[codes] != labels])

    def trains_on_earlier_rows(self) -> bool:
        return False  # any two folds train on each other

    def training_samples(self, folds: Array, sizes: Array) -> Segments:
        # The next fold is balanced like this one, and together the samples cover the table once.
        return self.validations((folds + 1) % self.count).thin(sizes)


@dataclass(frozen=True, eq=False)
class Blocks(Round):
    """Each row lies in one block (-1: unused), and each fold trains on some blocks and validates others."""

    labels: Array
    trains: Array  # bool, folds x blocks
    validates: Array

    @classmethod
    def of(cls, pairs: Iterable[tuple[Array, Array]], total: int) -> "Blocks":
        """These folds, with one block for all the rows that every fold treats alike."""
        labels, sides = np.zeros(total, np.intp), np.zeros((0, 1), np.int8)
        for train, validation in pairs:
            labels *= 3
            labels[train] += 1
            labels[validation] += 2
            found, labels = renumbered(labels)
            sides = np.vstack([sides[:, found // 3], (found % 3).astype(np.int8)])
        used = sides.any(axis=0)
        numbers = np.where(used, np.cumsum(used) - 1, -1).astype(label_type(sides.shape[1]))
        return cls(numbers[labels], sides[:, used] == 1, sides[:, used] == 2)

    def __len__(self) -> int:
        return len(self.trains)

    def train(self, fold: int) -> Array:
        return np.flatnonzero(self._marked(self.trains[fold]))

    def validation(self, fold: int) -> Array:
        return np.flatnonzero(self._marked(self.validates[fold]))

    def placed(self, rows: Array, total: int) -> "Blocks":
        return replace(self, labels=_placed(self.labels, rows, total))

    def train_sizes(self) -> Array:
        return np.asarray(self.trains @ _label_counts(self.labels, self.trains.shape[1]))

    def validation_sizes(self) -> Array:
        return np.asarray(self.validates @ _label_counts(self.labels, self.trains.shape[1]))

    def uses(self, rows: Array) -> Array:
        return self._marked(np.any(self.trains | self.validates, axis=0))[rows]

    def trains_on_earlier_rows(self) -> bool:
        rows, slots = np.arange(len(self.labels)), self.trains.shape[1] + 1  # the last takes the label -1
        first, last = np.full(slots, len(rows)), np.full(slots, -1)
        np.minimum.at(first, self.labels, rows)
        np.maximum.at(last, self.labels, rows)
        return all(
            last[:-1][trains].max(initial=-1) < first[:-1][validates].min(initial=len(rows))
            for trains, validates in zip(self.trains, self.validates, strict=True)
        )

    def _marked(self, blocks: Array) -> Array:
        """A mask of blocks as a mask of rows."""
        return np.append(blocks, False).take(self.labels)


@dataclass(frozen=True, eq=False)
class Listed(Round):
    """Folds row by row. Order and repeated rows are kept, since they change some fits."""

    pairs: tuple[tuple[Array, Array], ...]

    def __len__(self) -> int:
        return len(self.pairs)

    def train(self, fold: int) -> Array:
        return self.pairs[fold][0]

    def validation(self, fold: int) -> Array:
        return self.pairs[fold][1]

    def placed(self, rows: Array, total: int) -> "Listed":
        return Listed(tuple((rows[train], rows[validation]) for train, validation in self.pairs))


def label_type(count: int) -> np.dtype[np.signedinteger]:
    """The smallest integers that hold -1 to `count`."""
    return np.min_scalar_type(-count - 1)


def _placed(labels: Array, rows: Array, total: int) -> Array:
    placed = np.full(total, -1, labels.dtype)
    placed[rows] = labels
    return placed


def _label_counts(labels: Array, count: int) -> Array:
    return np.bincount(np.add(labels, 1, dtype=np.intp), minlength=count + 1)[1:]
