"""Worker processes that stay warm between runs, and never outlive their parent.

They are bare processes and not a pool, since a pool would hold up the end of a short script until its
workers had finished starting.
"""

import os
import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.util import Finalize
from typing import Any, ClassVar

import cloudpickle
import sklearn
from joblib.externals.loky.backend import get_context
from joblib.externals.loky.backend.utils import kill_process_tree

from foldwise import threads
from foldwise.engine.local.parcel import Parcel, Stale, unpack
from foldwise.engine.shipping import portable, recorded, replay
from foldwise.predictions import Predictions
from foldwise.shortcuts import Job
from foldwise.worker_loop import answer_calls

_FAREWELL = 2.0  # seconds for an idle worker to close the files of the user's code


class Unshippable(Exception):
    """The work cannot be done in another process, so the caller's own does it."""


class Died(Exception):
    """The process ended in mid-work, and the work may be why."""


class Worker:
    _idle: ClassVar[list["Worker"]] = []

    def __init__(self) -> None:
        self.process: Any = None
        self.pipe: Any = None
        self.at_exit: Any = None
        self.started, self.warm = False, False

    @classmethod
    @contextmanager
    def borrow(cls) -> Iterator["Worker"]:
        """One that is still starting is kept too, for the next run to find warm."""
        try:
            worker = cls._idle.pop()
        except IndexError:
            worker = cls()
        try:
            yield worker
        finally:
            if worker.started:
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
            cls._idle.pop().pipe.close()

    def warm_up(self, patience: float | None = None) -> bool:
        """Start it if need be, and say whether it is warm within so many seconds."""
        try:
            if not self.started:
                self._start()
            if not self.warm and self.pipe.poll(patience):
                self._receive()
                self.warm = True
        except Exception as error:
            self.kill()
            raise Unshippable from error
        return self.warm

    def run(self, parcel: Parcel, jobs: list[Job], budget: int, blas: int) -> list[Predictions]:
        try:
            self._send(partial(_work, parcel.pack(), jobs, budget, blas))
            outcome = self._receive()
        except Exception as error:
            self.kill()
            raise (Died if isinstance(error, EOFError | ConnectionError) else Unshippable) from error
        if isinstance(outcome, Stale):
            self.kill()
            raise outcome
        parts, caught = outcome
        replay(caught)
        return list(parts)

    def kill(self) -> None:
        self.started = self.warm = False
        if self.at_exit:
            self.at_exit.cancel()
            if self.process.is_alive():
                kill_process_tree(self.process)

    def _start(self) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = get_context("loky").Process(target=answer_calls, args=(theirs,))
            self.process.start()
        # Unlike atexit, it also runs where the parent is itself a child of multiprocessing.
        self.at_exit, self.started = Finalize(None, self._end, exitpriority=20), True
        self._send(_boot)

    def _end(self) -> None:
        if self.warm:
            with suppress(OSError):
                self.pipe.send_bytes(b"")
            self.process.join(_FAREWELL)
        self.kill()

    def _send(self, call: Callable[[], bytes]) -> None:
        self.pipe.send_bytes(cloudpickle.dumps(call))

    def _receive(self) -> Any:
        if answer := self.pipe.recv_bytes():
            return pickle.loads(answer)
        raise Unshippable


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=Worker.disown)


def _boot() -> bytes:
    """Unpickling this call has imported foldwise and scikit-learn."""
    return pickle.dumps(None)


def _work(folder: str, jobs: list[Job], budget: int, blas: int) -> bytes:
    try:
        request, config, filters = unpack(folder)
    except Stale as stale:
        return pickle.dumps(stale)
    with (
        warnings.catch_warnings(record=True) as caught,
        sklearn.config_context(**config),
        threads.grant(budget),
        threads.limit("blas", blas),
    ):
        warnings.filters[:] = filters  # type: ignore[index]
        parts = [portable(job.run(request.slice(job.tile))) for job in jobs]
    return bytes(cloudpickle.dumps((parts, recorded(caught))))
