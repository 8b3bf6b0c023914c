"""Worker processes that stay warm between runs, and never outlive their parent.

They are bare processes and not a pool, since a pool would hold up the end of a short script until its
workers had finished starting.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe, resource_tracker
from multiprocessing.util import Finalize
from typing import Any, ClassVar

import cloudpickle
from joblib.externals.loky.backend import get_context
from joblib.externals.loky.backend.utils import kill_process_tree

from foldwise.engine.local import inside
from foldwise.engine.local.parcel import Parcel, Stale
from foldwise.engine.shipping import replay
from foldwise.predictions import Predictions
from foldwise.shortcuts import Job
from foldwise.worker_loop import answer_calls

_FAREWELL = 2.0  # seconds for an idle worker to close the files of the user's code
_PULSE = 0.5  # seconds between checks that a busy worker is alive


class Unshippable(Exception):
    """The work cannot be done in another process, so the caller's own does it."""


class Died(Exception):
    """The process ended in mid-work, and the work may be why."""


class Worker:
    _idle: ClassVar[list["Worker"]] = []

    def __init__(self) -> None:
        self.process: Any = None
        self.pipe: Any = None
        self.at_exit: list[Finalize[None]] = []
        self.started, self.warm = False, False
        self.surroundings: inside.Surroundings | None = None  # of the run whose parcel it holds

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
            if worker.surroundings:
                worker.surroundings = None
                with suppress(OSError):
                    worker._send(inside.forget)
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
            if self.warm and self.pipe.poll():  # it has ended while idle, so no job is to blame
                self.kill()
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
        """The answers to the first jobs, or to all."""
        try:
            self.surroundings = self.surroundings or inside.Surroundings.here()
            self._send(partial(inside.work, parcel.pack(), self.surroundings, jobs, budget, blas))
            outcome = self._receive()
        except BaseException as error:
            self.kill()  # or the next run would get this one's answer
            if not isinstance(error, Exception):
                raise
            raise (Died if isinstance(error, EOFError | ConnectionError) else Unshippable) from error
        if isinstance(outcome, Stale):
            self.kill()
            raise outcome
        parts, caught = outcome
        replay(caught)
        return list(parts)

    def kill(self) -> None:
        self.started = self.warm = False
        for step in self.at_exit:
            step.cancel()
        if self.process and self.process.is_alive():
            kill_process_tree(self.process)

    def _start(self) -> None:
        self.pipe, theirs = Pipe()
        self.process = get_context("loky").Process(target=answer_calls, args=(theirs,))
        # Unlike atexit, these also run where the parent is itself a child of multiprocessing. All workers are
        # told to end before any is waited for.
        self.at_exit = [
            Finalize(None, self._tell_to_end, exitpriority=21),
            Finalize(None, self._end, exitpriority=20),
        ]
        with theirs, _without_ctrl_c():
            self.process.start()
        self.started = True
        self._send(inside.boot)

    def _tell_to_end(self) -> None:
        with suppress(OSError):
            self.pipe.send_bytes(b"")

    def _end(self) -> None:
        if self.warm:
            self.process.join(_FAREWELL)
        self.kill()

    def _send(self, call: Callable[[], bytes | None]) -> None:
        self.pipe.send_bytes(cloudpickle.dumps(call))

    def _receive(self) -> Any:
        # The pipe does not close at its death while a process that a model has forked lives on.
        while not self.pipe.poll(_PULSE):
            if not self.process.is_alive():
                raise EOFError
        if answer := self.pipe.recv_bytes():
            return pickle.loads(answer)
        raise Unshippable


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=Worker.disown)


@contextmanager
def _without_ctrl_c() -> Iterator[None]:
    """A process started in here does not hear the key, which would end its imports with a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # whose own start would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
