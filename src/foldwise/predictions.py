"""What a request comes to: arrays by candidate and row, with failures as values."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from foldwise.data import Array

# Shaped like `Truth.values`, with class positions for labels:
#   predict            rows, or rows x outputs
#   predict_proba      rows x classes in the study's order; for multilabel, rows x labels
#   decision_function  the same, but one column, in favour of the second class, where there are two
Output: TypeAlias = Literal["predict", "predict_proba", "decision_function"]
OUTPUTS: tuple[Output, ...] = get_args(Output)
Cell: TypeAlias = tuple[int, int]  # positions of a candidate and a split in the request


class Tile(NamedTuple):
    """A rectangle of a request: positions among its candidates and among its splits."""

    candidates: Array
    splits: Array

    @property
    def cells(self) -> tuple[Array, Array]:
        """An index into arrays of candidates x splits."""
        return self.candidates[:, None], self.splits

    def place(self, cell: Cell) -> Cell:
        """Where one of the tile's own cells lies in the request."""
        return int(self.candidates[cell[0]]), int(self.splits[cell[1]])

    def within(self, outer: "Tile") -> "Tile":
        return Tile(outer.candidates[self.candidates], outer.splits[self.splits])


@dataclass(frozen=True)
class Failure:
    error: BaseException
    trace: str
    stage: Literal["fit", "predict"] = "fit"


@dataclass(eq=False)
class Predictions:
    """The answer to a request, or to a tile of one. Rows are laid out as in `Request.scored`."""

    answered: Array  # bool, candidates x splits; a failure is an answer
    seconds: Array  # candidates x splits x (fitting, predicting)
    size: int  # scored rows
    values: dict[Output, Array] = field(default_factory=dict)  # candidates x scored rows x ...
    scores: Array | None = None  # candidates x splits x ..., in place of values where the request scores
    failures: dict[Cell, Failure] = field(default_factory=dict)
    seen: dict[Cell, Any] = field(default_factory=dict)  # what `Request.watch` returned
    served: Counter[str] = field(default_factory=Counter)  # cells answered by each shortcut
    declined: set[str] = field(default_factory=set)  # why a shortcut left cells to another
    notes: set[str] = field(default_factory=set)  # what the user should know about the fits

    @classmethod
    def blank(cls, candidates: int, splits: int, size: int) -> "Predictions":
        return cls(np.zeros((candidates, splits), bool), np.zeros((candidates, splits, 2)), size)

    def write(self, output: Output, candidate: int, at: Array | slice, values: Array) -> None:
        """Set one candidate's values at these positions. The array keeps the model's own precision."""
        if output not in self.values:
            self.values[output] = np.zeros((len(self.answered), self.size, *values.shape[1:]), values.dtype)
        held = self.values[output]
        if held.dtype != values.dtype:
            held = self.values[output] = held.astype(np.result_type(held, values), copy=False)
        held[candidate, at] = values

    def absorb(self, tile: Tile, part: "Predictions") -> None:
        """Take over all but the values of a tile's answered cells."""
        self.answered[tile.cells] |= part.answered
        self.seconds[tile.cells] += part.seconds
        if part.scores is not None:
            if self.scores is None:
                self.scores = np.full(self.answered.shape + part.scores.shape[2:], np.nan)
            candidates, splits = np.nonzero(part.succeeded)
            self.scores[tile.candidates[candidates], tile.splits[splits]] = part.scores[candidates, splits]
        self.failures |= {tile.place(cell): failure for cell, failure in part.failures.items()}
        self.seen |= {tile.place(cell): seen for cell, seen in part.seen.items()}
        self.served += part.served
        self.declined |= part.declined
        self.notes |= part.notes

    @property
    def succeeded(self) -> Array:
        succeeded = self.answered.copy()
        for cell in self.failures:
            succeeded[cell] = False
        return succeeded
