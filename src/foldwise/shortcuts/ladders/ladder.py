"""What all ladders share. A ladder is a family of candidates, its rungs, that one piece of work serves."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from foldwise.candidate import Candidate, Step
from foldwise.data import Array
from foldwise.predictions import Output, Predictions
from foldwise.request import Fold, Request
from foldwise.shortcuts.base import Declined, Shortcut, require_known
from foldwise.shortcuts.rules import count, flag

Values: TypeAlias = dict[Output, Array]


class Rung(NamedTuple):
    position: int  # among the tile's candidates
    values: Values
    notes: tuple[str, ...]


class Ladder(Shortcut):
    # The parameters of each class that it serves, by `Step.label`.
    known: ClassVar[Mapping[str, frozenset[str]]]
    varied: ClassVar[tuple[str, ...]]  # the parameters in which rungs may differ
    shares_targets: ClassVar[bool] = True  # whether the shared work is that of one target

    @abstractmethod
    def admit(self, params: Mapping[str, Any], request: Request) -> None:
        """Decline settings under which a rung is not exactly a part of the shared work."""

    @abstractmethod
    def climb(self, tile: Request, fold: Fold) -> Iterable[Rung]:
        """Do the shared work for one training set. Candidates that are left out get refitted."""

    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        if len(request.candidates) == 1 or len(candidate.steps) != 1:
            return None
        (step,) = candidate.steps
        if (known := self.known.get(step.label)) is None:
            return None
        require_known(step, known)
        self.admit(step.params, request)
        return step.key(*self.varied), id(candidate.shuffle) if self.shares_targets else None

    def check(self, request: Request) -> None:
        if len(request.candidates) == 1:
            raise Declined("a candidate has no other to share its work with")

    def predict(self, state: Any, tile: Request) -> Predictions:
        predictions = tile.blank()
        for fold in tile.folds():
            for rung in self.climb(tile, fold):
                for output, values in rung.values.items():
                    if len(values) != len(fold.rows) or not np.isfinite(values).all():
                        raise Declined(f"{output} is not a finite value for each row")
                    predictions.write(output, rung.position, fold.at, values)
                predictions.answered[rung.position, fold.splits] = True
                predictions.notes.update(rung.notes)
        return predictions


def models(request: Request) -> list[Step]:
    return [candidate.steps[0] for candidate in request.candidates]


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


def require_count(params: Mapping[str, Any], name: str) -> None:
    """Only the top rung is fitted, so the model itself would never see a bad value below it."""
    if not count(params[name]) or flag(params[name]):
        raise Declined(f"{name} is not a whole number above 0")


def require_unset(params: Mapping[str, Any], *settings: str) -> None:
    for name in settings:
        if params.get(name):
            raise Declined(f"{name} is set")
