"""What a run would cost, told without fitting."""

from collections.abc import Mapping
from dataclasses import dataclass

from foldwise.report import terminal


@dataclass(frozen=True, repr=False)
class Explanation:
    fits: int  # that plain refitting takes
    shortcuts: Mapping[str, int]  # how many of those each shortcut stands in for
    declined: tuple[str, ...]  # why shortcuts that know the model leave it to refitting

    @property
    def shortcut(self) -> str | None:
        """The shortcut that serves the most, if any applies."""
        return max(self.shortcuts, key=self.shortcuts.__getitem__, default=None)

    def __repr__(self) -> str:
        return terminal.explanation(self)
