"""The calls that a worker process makes for its parent."""

import importlib
import os
import pickle
import sys
import warnings
from functools import lru_cache
from typing import Any, NamedTuple, Self

import cloudpickle
import sklearn

from foldwise import threads
from foldwise.engine.local.parcel import Stale, unpack
from foldwise.engine.shipping import in_time, portable, recorded
from foldwise.request import Request
from foldwise.shortcuts import Job

BATCH = 0.05  # seconds of work to send at once


class Surroundings(NamedTuple):
    """What a process inherits at its start, and its parent may have changed since.

    They are no part of the parcel, since the environment holds secrets, which are not for the disk.
    """

    folder: str
    path: tuple[str, ...]
    arguments: tuple[str, ...]
    environment: tuple[tuple[str, str], ...]

    @classmethod
    def here(cls) -> Self:
        return cls(os.getcwd(), tuple(sys.path), tuple(sys.argv), tuple(os.environ.copy().items()))

    def adopt(self) -> None:
        os.chdir(self.folder)
        # The old entries stay, for what the parent imported before it changed its folder.
        sys.path[:], sys.argv[:] = dict.fromkeys([*self.path, *sys.path]), self.arguments
        importlib.invalidate_caches()
        for name in os.environ.keys() - dict(self.environment).keys():
            del os.environ[name]
        os.environ.update(self.environment)


def boot() -> bytes:
    """Unpickling this call has imported foldwise and scikit-learn."""
    return pickle.dumps(None)


def work(folder: str, surroundings: Surroundings, jobs: list[Job], budget: int, blas: int) -> bytes:
    try:
        request, config, filters = _opened(folder, surroundings)
    except Stale as stale:
        return pickle.dumps(stale)
    with (
        warnings.catch_warnings(record=True) as caught,
        sklearn.config_context(**config),
        threads.grant(budget),
        threads.limit("blas", blas),
    ):
        warnings.filters[:] = filters  # type: ignore[index]
        parts = [portable(job.run(request.slice(job.tile))) for job in in_time(jobs, 4 * BATCH)]
    return bytes(cloudpickle.dumps((parts, recorded(caught))))


def forget() -> None:
    """A parcel's files keep their room, though deleted, for as long as they are mapped."""
    _opened.cache_clear()


@lru_cache(maxsize=1)
def _opened(folder: str, surroundings: Surroundings) -> tuple[Request, dict[str, Any], list[Any]]:
    surroundings.adopt()
    return unpack(folder)
