"""Worker processes that stay warm between runs, and share one copy of the request's arrays."""

import mmap
import os
import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, ClassVar, Self

import cloudpickle
import sklearn
from loky import ProcessPoolExecutor

from foldwise import threads
from foldwise.predictions import Predictions
from foldwise.request import Request
from foldwise.shortcuts import Job

_SHARED_FROM = 2**16  # bytes; smaller arrays travel inside the pickle


class Unshippable(Exception):
    """The work cannot be done in another process, so the caller's own does it."""


class Parcel:
    """A request written once to a private folder, from which workers map its arrays copy-on-write."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.filters = list(warnings.filters)
        self.config = sklearn.get_config()
        self.folder: TemporaryDirectory[str] | None = None
        self.lock, self.closed = Lock(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.closed = True
            if self.folder:
                self.folder.cleanup()

    def pack(self) -> str:
        with self.lock, _shipping():
            if self.closed:
                raise Unshippable
            if self.folder is None:
                folder = TemporaryDirectory(prefix="foldwise-", ignore_cleanup_errors=True)
                large: list[pickle.PickleBuffer] = []

                def in_band(buffer: pickle.PickleBuffer) -> bool:
                    small = buffer.raw().nbytes < _SHARED_FROM
                    large.extend([] if small else [buffer])
                    return small

                content = cloudpickle.dumps((self.request, self.config, self.filters), 5, in_band)
                Path(folder.name, "request").write_bytes(content)
                for number, buffer in enumerate(large):
                    Path(folder.name, f"{number:09}.array").write_bytes(buffer.raw())
                self.folder = folder
            return self.folder.name


class Worker:
    """One process with a pool of its own, so that its death touches no other."""

    _idle: ClassVar[list["Worker"]] = []

    def __init__(self) -> None:
        self.pool: Any = None
        self.warm = False

    @classmethod
    @contextmanager
    def borrow(cls) -> Iterator["Worker"]:
        try:
            worker = cls._idle.pop()
        except IndexError:
            worker = cls()
        try:
            yield worker
        finally:
            if worker.warm:
                cls._idle.append(worker)

    def start(self) -> None:
        if not self.warm:
            with _shipping():
                self.pool = ProcessPoolExecutor(1)
                self.pool.submit(_boot).result()
            self.warm = True

    def run(self, parcel: Parcel, jobs: list[Job], budget: int, blas: int) -> list[Predictions]:
        try:
            with _shipping():
                parts, caught = self.pool.submit(_work, parcel.pack(), jobs, budget, blas).result()
        except Unshippable:
            self.kill()
            raise
        for message, category, filename, line in caught:
            warnings.warn_explicit(message, category, filename, line)
        return list(parts)

    def kill(self) -> None:
        self.warm = False
        with suppress(Exception):
            self.pool.shutdown(wait=False, kill_workers=True)


@contextmanager
def _shipping() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Unshippable from error


def _boot() -> int:
    """Unpickling this call has imported foldwise and scikit-learn."""
    return os.getpid()


def _work(folder: str, jobs: list[Job], budget: int, blas: int) -> tuple[list[Predictions], list[Any]]:
    request, config, filters = _unpack(folder)
    with (
        warnings.catch_warnings(record=True) as caught,
        sklearn.config_context(**config),
        threads.grant(budget),
        threads.limit("blas", blas),
    ):
        warnings.filters[:] = filters  # type: ignore[index]
        parts = [job.run(request.slice(job.tile)) for job in jobs]
    return parts, [(w.message, w.category, w.filename, w.lineno) for w in caught]


@lru_cache(maxsize=1)
def _unpack(folder: str) -> Any:
    buffers = []
    for path in sorted(Path(folder).glob("*.array")):
        with path.open("rb") as file:
            buffers.append(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return pickle.loads(Path(folder, "request").read_bytes(), buffers=buffers)
