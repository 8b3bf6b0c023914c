"""What every shortcut does, and the checks that they share."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable
from math import ceil
from typing import Any

import numpy as np

from foldwise.candidate import Candidate, Step, all_parts, library
from foldwise.fitting import Function
from foldwise.predictions import Predictions, Tile
from foldwise.request import Request
from foldwise.text import listed

TILE_BYTES = 32 * 2**20  # of predictions; scoring them takes a few times as much for a moment

_TRUSTED = {"builtins", "numpy", "sklearn", "skrub", "imblearn", "lightgbm", "xgboost", "foldwise"}


class Declined(Exception):
    """The shortcut knows this kind of model but cannot serve this case. The message says why."""


class Shortcut(ABC):
    """Any method may raise `Declined`; the work then goes to the shortcuts after this one."""

    name: str  # as `study.explain` prints it

    @abstractmethod
    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        """A key that is equal for candidates to serve together; None for another kind of model."""

    def check(self, request: Request) -> None:  # noqa: B027
        """Decline a whole family, say one too small to gain anything. Nothing is fitted here."""

    def prepare(self, request: Request) -> Any:
        """The work that all tiles of a family share."""
        return None

    def tiles(self, request: Request) -> list[Tile]:
        """Cut a family's request into pieces that can run side by side."""
        return [Tile(request.whole.candidates, splits) for splits in request.twins]

    @abstractmethod
    def predict(self, state: Any, tile: Request) -> Predictions:
        """Fill `tile.blank()`. Cells that are not marked as answered go to the later shortcuts."""

    def threadsafe(self, request: Request) -> bool:
        """Whether tiles may run side by side in one process."""
        return request.watch is None and all(map(_threadsafe, all_parts(request.candidates)))


def require_known(step: Step, known: Collection[str]) -> None:
    """A parameter that a shortcut has never heard of may change the fit in any way."""
    if unknown := sorted(name for name in step.params if name not in known):
        raise Declined(f"{step.kind.__name__} has parameters that it does not know: {listed(unknown)}")


def tile_scale(request: Request) -> float:
    """Past a million rows the budget grows with the table. Each tile reads its rows, so were tiles to hold
    ever fewer candidates, time would grow with the square of the rows.
    """
    return max(1.0, len(request.data) / 1e6)


def tiles_by_bytes(request: Request, share: float = 1) -> list[Tile]:
    """As few tiles as keep each one's predictions within this share of the budget."""
    truth = request.data.truth
    assert truth is not None
    width = len(truth.classes) if truth.classes is not None else truth.values[:1].size
    sizes = request.scored_sizes * (8 * width * max(len(request.outputs), 1))
    (candidates, splits), budget = request.whole, int(TILE_BYTES * tile_scale(request) * share)
    batches = np.array_split(candidates, min(ceil(sizes.max() * len(candidates) / budget), len(candidates)))
    filled = np.cumsum(sizes * len(batches[0])) // budget
    runs = np.split(splits, np.flatnonzero(filled[1:] != filled[:-1]) + 1)
    return [Tile(batch, run) for run in runs for batch in batches]


def _threadsafe(part: Any) -> bool:
    """Code of the user's own may keep global state, and libsvm and liblinear share one random generator."""
    if isinstance(part, Function):  # ours, but only around the user's
        return False
    if isinstance(part, type) or (callable(part) and not hasattr(part, "fit")):
        return str(getattr(part, "__module__", "")).partition(".")[0] in _TRUSTED
    if type(part).__module__.startswith("sklearn.svm"):
        return getattr(part, "probability", None) is not True and not hasattr(part, "dual")
    return library(part) in _TRUSTED and not (isinstance(part, str) and part == "liblinear")
