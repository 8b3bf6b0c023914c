"""Worker processes that stay warm between runs, and never outlive their parent."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import Any, ClassVar

import sklearn
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import TerminatedWorkerError

from foldwise import threads
from foldwise.engine.parcel import Parcel, Stale, unpack
from foldwise.engine.shipping import Warned, portable, recorded, replay
from foldwise.predictions import Predictions
from foldwise.shortcuts import Job
from foldwise.tether import tether


class Unshippable(Exception):
    """The work cannot be done in another process, so the caller's own does it."""


class Died(Exception):
    """The process ended in mid-work, and the work may be why."""


class Worker:
    """One process with a pool of its own, so that its death touches no other."""

    _idle: ClassVar[list["Worker"]] = []

    def __init__(self) -> None:
        self.pool: Any = None
        self.line: Any = None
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

    @classmethod
    def dismiss_idle(cls) -> None:
        with suppress(IndexError):
            while True:
                cls._idle.pop().kill()

    @classmethod
    def disown(cls) -> None:
        """After a fork, the workers are still the parent's alone."""
        while cls._idle:
            cls._idle.pop().line.close()

    def start(self) -> None:
        if self.warm:
            return
        try:
            theirs, self.line = Pipe(duplex=False)
            self.pool = ProcessPoolExecutor(1, initializer=tether, initargs=(theirs,))
            self.pool.submit(_boot).result()
        except Exception as error:
            self.kill()
            raise Unshippable from error
        self.warm = True

    def run(self, parcel: Parcel, jobs: list[Job], budget: int, blas: int) -> list[Predictions]:
        try:
            parts, caught = self.pool.submit(_work, parcel.pack(), jobs, budget, blas).result()
        except Exception as error:
            self.kill()
            if isinstance(error, Stale):
                raise
            raise (Died if isinstance(error, TerminatedWorkerError) else Unshippable) from error
        replay(caught)
        return list(parts)

    def kill(self) -> None:
        self.warm = False
        with suppress(Exception):
            self.pool.shutdown(kill_workers=True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=Worker.disown)


def _boot() -> None:
    """Unpickling this call has imported foldwise and scikit-learn."""


def _work(folder: str, jobs: list[Job], budget: int, blas: int) -> tuple[list[Predictions], list[Warned]]:
    request, config, filters = unpack(folder)
    with (
        warnings.catch_warnings(record=True) as caught,
        sklearn.config_context(**config),
        threads.grant(budget),
        threads.limit("blas", blas),
    ):
        warnings.filters[:] = filters  # type: ignore[index]
        parts = [portable(job.run(request.slice(job.tile))) for job in jobs]
    return parts, recorded(caught)
