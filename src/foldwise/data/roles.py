"""What is true of the rows besides their values: which belong together, and their order in time."""

from dataclasses import dataclass, replace

from foldwise.data.rows import Array


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows with equal `codes` are never on both sides of a split."""

    codes: Array  # integers from 0, with gaps after `take`
    names: tuple[str, ...] = ()  # the columns that they came from

    def take(self, rows: Array) -> "Groups":
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row's moment, as a number that sorts in time order."""

    ticks: Array
    names: tuple[str, ...] = ()

    def take(self, rows: Array) -> "Timeline":
        return replace(self, ticks=self.ticks[rows])
