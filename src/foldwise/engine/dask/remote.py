"""A request on a Dask worker."""

import pickle
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from io import BytesIO
from threading import Lock
from time import perf_counter
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
import sklearn

from foldwise import threads
from foldwise.data import Array
from foldwise.engine.scoring import scores_of
from foldwise.engine.shipping import in_time, portable, recorded
from foldwise.errors import InputError
from foldwise.predictions import Predictions
from foldwise.request import Request
from foldwise.shortcuts import Claim, Job
from foldwise.shortcuts.serve import reason
from foldwise.store.libraries import is_own
from foldwise.text import plain

BATCH = 0.5  # seconds of work to send at once, since a task costs Dask about 10 ms

_packing, _opening, _alone = Lock(), Lock(), Lock()


@dataclass(eq=False)
class Features:
    """Keeps Dask from looking inside a list of texts for tasks."""

    X: Any

    def __reduce__(self) -> tuple[Any, ...]:
        buffers: list[pickle.PickleBuffer] = []
        content = cloudpickle.dumps(self.X, 5, buffers.append)
        return _realigned, (content, [np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers])


def _realigned(content: bytes, buffers: list[Array]) -> Features:
    """Dask leaves arrays wherever they fall in a message, and NumPy then does without BLAS: slowly, and
    with other rounding.
    """
    aligned = [each.copy() if each.ctypes.data % 16 else each for each in buffers]
    return Features(pickle.loads(content, buffers=aligned))


@dataclass(eq=False)
class Packed:
    """All of a request but its features. A worker opens it once, and forgets it when Dask does."""

    content: bytes
    opened: "_Opened | None" = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self.content,)


def pack(request: Request, jobs: list[Job], score: Any) -> Packed:
    """The user's own code travels too, so that workers need no copy of it and cannot run an old one."""
    opened = _Opened(request, jobs, score, sklearn.get_config())
    with _packing:
        try:
            with ExitStack() as registered:
                return _Packer(request, registered).pack(opened)
        except Exception:
            try:  # a module that cannot be pickled may still be installed on the workers
                return _Packer(request, None).pack(opened)
            except Exception as error:
                raise InputError(
                    f"Cannot send the model to the Dask workers: {plain(error)}. "
                    "Make what cannot be pickled inside the fit, or run without the cluster."
                ) from error


def work(features: Features, packed: Packed, numbers: tuple[int, ...]) -> bytes:
    began = perf_counter()
    with _opening:
        packed.opened = opened = packed.opened or _open(packed, features)
    with _recorder.recording() as caught, sklearn.config_context(**opened.config), threads.grant(1):
        parts = [opened.run(job) for job in in_time((opened.jobs[number] for number in numbers), 2 * BATCH)]
    return bytes(cloudpickle.dumps((parts, recorded(caught), perf_counter() - began)))


@dataclass(eq=False)
class _Opened:
    request: Request
    jobs: list[Job]
    score: Any
    config: dict[str, Any]
    prepared: dict[Claim, tuple[Any, str | None, bool]] = field(default_factory=dict)

    def run(self, job: Job) -> Predictions:
        tile = self.request.slice(job.tile)
        with _opening:
            if job.claim not in self.prepared:
                self.prepared[job.claim] = self._prepare(job.claim)
        state, declined, threadsafe = self.prepared[job.claim]
        if declined:
            return replace(tile.blank(), declined={declined})
        with nullcontext() if threadsafe else _alone:
            part = replace(job, state=state).run(tile)
        if self.score and part.succeeded.any():
            part.scores, part.values = scores_of(self.score, tile, part), {}
        return portable(part)

    def _prepare(self, claim: Claim) -> tuple[Any, str | None, bool]:
        family = self.request.slice(claim.tile)
        try:
            return claim.shortcut.prepare(family), None, claim.shortcut.threadsafe(family)
        except Exception as error:
            if not claim.later:
                raise
            return None, reason(claim.shortcut, error), True


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, request: Request, registered: ExitStack | None) -> None:
        self.file, self.data, self.registered = BytesIO(), request.data, registered
        super().__init__(self.file)

    def pack(self, opened: _Opened) -> Packed:
        self.dump(opened)
        return Packed(self.file.getvalue())

    def persistent_id(self, value: Any) -> str | None:
        if value is self.data.X:
            return "features"
        return "table" if value is self.data.table and value is not None else None

    def reducer_override(self, value: Any) -> Any:
        if self.registered and isinstance(value, FunctionType | type | ModuleType):
            name = value.__name__ if isinstance(value, ModuleType) else value.__module__
            new = name in sys.modules and name not in cloudpickle.list_registry_pickle_by_value()
            if new and is_own(name):
                cloudpickle.register_pickle_by_value(sys.modules[name])
                self.registered.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        return super().reducer_override(value)


def _open(packed: Packed, features: Features) -> _Opened:
    class Opener(pickle.Unpickler):
        def persistent_load(self, name: Any) -> Any:
            return features.X if name == "features" else None

    try:
        opened: _Opened = Opener(BytesIO(packed.content)).load()
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"A Dask worker cannot load the model: {plain(error)}. Install the same libraries there as here."
        ) from error
    return opened


class _Recorder:
    """Warnings and BLAS are set for a whole process, so its tasks share one setting, which the last ends."""

    def __init__(self) -> None:
        self.lock, self.tasks, self.stack = Lock(), 0, ExitStack()
        self.caught: list[warnings.WarningMessage] = []

    @contextmanager
    def recording(self) -> Iterator[list[warnings.WarningMessage]]:
        with self.lock:
            if not self.tasks:
                self.caught = self.stack.enter_context(
                    warnings.catch_warnings(record=True, action="always", append=True)
                )
                self.stack.enter_context(threads.limit("blas", 1))
            self.tasks += 1
        mine: list[warnings.WarningMessage] = []
        try:
            yield mine
        finally:
            with self.lock:
                mine += [self.caught.pop(0) for _ in range(len(self.caught))]
                self.tasks -= 1
                if not self.tasks:
                    self.stack.close()


_recorder = _Recorder()
