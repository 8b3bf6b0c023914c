"""A piece of work is known by the data, the candidate and the split's own rows, never by its position."""

import platform
from dataclasses import replace
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import sklearn
from xxhash import xxh3_128_digest

from foldwise.candidate import Candidate
from foldwise.data import Array, Data
from foldwise.plan import Partition
from foldwise.request import Request
from foldwise.store.code import Untraceable, of_library
from foldwise.store.fingerprint import Fingerprints
from foldwise.store.libraries import CORE_LIBRARIES
from foldwise.text import plain

_HARMLESS = {"display", "print_changed_only"}  # of scikit-learn's settings


class Keys:
    """The keys of one call. The next reads the data and the code anew, as either may have changed."""

    def __init__(self) -> None:
        self.prints, self.lock = Fingerprints(), RLock()
        self.obstacles: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
        self.known: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()

    def data(self, data: Data) -> bytes | None:
        """With all else that every fit depends on."""

        def read() -> Any:
            settings = {name: v for name, v in sklearn.get_config().items() if name not in _HARMLESS}
            versions = platform.python_version(), *map(of_library, CORE_LIBRARIES)
            return self.prints.once(data.X), replace(data, X=None, table=None), settings, versions

        return self._key(data, read, "the data")

    def candidate(self, candidate: Candidate) -> bytes | None:
        return self._key(
            candidate, lambda: (candidate.build(), candidate.shuffle and candidate.shuffle()), "the model"
        )

    def obstacles_to(self, request: Request) -> list[str]:
        """Why its data, or any of its candidates, has no key."""
        if self.data(request.data) is None:
            return [self.obstacles[request.data]]
        return [self.obstacles[each] for each in request.candidates if self.candidate(each) is None]

    def splits(self, tile: Request) -> list[bytes]:
        """From the rows that each split trains on and those that it predicts, in their order."""
        trains: list[bytes] = []
        for each, folds in tile.plan.by_round(tile.splits):
            if isinstance(each, Partition):
                # It trains on the rows in use that it does not validate. Listing those would be quadratic.
                trains += [self._key(each, lambda: each.labels >= 0, "the plan") or b""] * len(folds)  # noqa: B023
            else:
                trains += [_rows(each.train(fold)) for fold in folds.tolist()]
        scored, count = tile.scored, len(trains)
        sides = range(0, len(scored), count)
        return [
            xxh3_128_digest(b"".join([train, *(_rows(scored[side + at]) for side in sides)]))
            for at, train in enumerate(trains)
        ]

    def _key(self, holder: Any, read: Any, what: str) -> bytes | None:
        with self.lock:
            if holder not in self.known:
                try:
                    self.known[holder] = self.prints.of(read())
                except Exception as error:
                    self.known[holder] = None
                    cause = (
                        str(error) if isinstance(error, Untraceable) else f"{type(error).__name__}: {error}"
                    )
                    self.obstacles[holder] = (
                        f"The store cannot fingerprint {what} ({plain(cause)}), so these fits are not kept."
                    )
            key: bytes | None = self.known[holder]
            return key


def _rows(rows: Array) -> bytes:
    return xxh3_128_digest(np.ascontiguousarray(rows, "<i8").data)
