"""The client's side: sending jobs to the workers, and again where one dies."""

import pickle
from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from math import inf
from queue import SimpleQueue
from time import monotonic
from typing import Any

from foldwise.engine.dask import remote
from foldwise.engine.shipping import replay
from foldwise.errors import FitError, InputError
from foldwise.request import Request
from foldwise.shortcuts import Job
from foldwise.shortcuts.serve import Done
from foldwise.store.fingerprint import Fingerprints
from foldwise.text import plain, quote

_AHEAD = 2  # batches on their way for each of the cluster's threads
_RECOUNT = 1  # seconds between counts of those threads, as workers come and go
_CONNECT = 10  # seconds to wait for a scheduler
_PATIENCE = 60  # and for a first worker
_LOSSES = 5  # of the data in a row, with no work finished in between
_DYING = "The Dask workers keep dying as they take the data. Give them more memory."


class Cluster:
    """A Dask client, and the features that its workers already hold."""

    def __init__(self, client: Any) -> None:
        if not all(hasattr(client, name) for name in ("scatter", "submit", "nthreads")):
            raise InputError(f"executor is {plain(repr(client))}. Pass a Client from dask.distributed.")
        if client.asynchronous:
            raise InputError("executor is an asynchronous Client. Make one without asynchronous=True.")
        self.client = client
        self.held: tuple[bytes | None, Any] = None, None

    def execute(self, request: Request, jobs: list[Job], done: Done, score: Any = None) -> None:
        """With `score`, each tile is reduced on its worker, and only the scores travel."""
        _Run(self, request, jobs, done, score).finish()

    def features(self, X: Any) -> Any:
        """They are sent again only if they were changed in place, or lost with the workers."""
        try:
            digest = Fingerprints().of(X)
        except Exception:
            digest = None
        known, future = self.held
        if digest is None or digest != known or future.status != "finished":
            self.held = digest, self.send(remote.Features(X))
        return self.held[1]

    def require_running(self) -> None:
        if self.client.status != "running":
            raise InputError("The Dask client is closed, or has lost its scheduler. Connect a new one.")

    def send(self, value: Any) -> Any:
        for _ in range(_LOSSES):
            self._await_worker()
            with suppress(OSError, KeyError):  # a worker that died on the way
                # Dask reads a list as many values, and names a value by its pickle unless told not to.
                return self.client.scatter([value], broadcast=True, hash=False)[0]
        raise FitError(_DYING)

    def _await_worker(self) -> None:
        self.require_running()
        try:
            self.client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError as error:
            raise InputError(
                f"The Dask cluster has had no worker for {_PATIENCE} seconds. Start one with dask worker."
            ) from error


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at this address, or None without one."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            'A scheduler needs Dask. Install it with: pip install "dask[distributed]"'
        ) from error
    try:
        if not address.strip():
            raise ValueError("the address is empty")  # Dask would start a cluster of its own
        client = Client(address, timeout=_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {quote(address)}. "
            "Start one with dask scheduler, and give the address that it prints."
        ) from error
    with client:
        yield client


class _Run:
    def __init__(self, cluster: Cluster, request: Request, jobs: list[Job], done: Done, score: Any) -> None:
        self.cluster, self.request, self.done = cluster, request, done
        self.packed = remote.pack(request, jobs, score)
        self.jobs, self.queue = jobs, deque(range(len(jobs)))
        self.suspects: deque[int] = deque()  # were on workers that died; each is tried again by itself
        self.cancelled: set[int] = set()
        self.flying: dict[Any, tuple[list[int], bool]] = {}
        self.landed: SimpleQueue[Any] = SimpleQueue()
        self.shared: list[Any] = []
        self.size, self.losses, self.threads = 1, 0, 1
        self.counted = -inf

    def finish(self) -> None:
        try:
            while self.queue or self.suspects or self.flying:
                self._launch()
                self._land(self.landed.get())
        finally:
            if self.flying and self.cluster.client.status == "running":
                self.cluster.client.cancel(list(self.flying))

    def _launch(self) -> None:
        if not self.shared or any(future.status != "finished" for future in self.shared):
            if self.flying:
                return
            self.losses += 1
            if self.losses > _LOSSES:
                raise FitError(_DYING)
            self.shared = [self.cluster.features(self.request.data.X), self.cluster.send(self.packed)]
        if self.queue and monotonic() - self.counted > _RECOUNT:
            self.threads, self.counted = max(1, sum(self.cluster.client.nthreads().values())), monotonic()
        while self.queue and len(self.flying) < _AHEAD * self.threads:
            count = min(self.size, max(1, len(self.queue) // (2 * _AHEAD * self.threads)))
            self._submit([self.queue.popleft() for _ in range(count)], alone=False)
        if self.suspects and not self.flying:
            self._submit([self.suspects.popleft()], alone=True)

    def _submit(self, numbers: list[int], alone: bool) -> None:
        future = self.cluster.client.submit(remote.work, *self.shared, tuple(numbers), pure=False)
        self.flying[future] = numbers, alone
        future.add_done_callback(self.landed.put)

    def _land(self, future: Any) -> None:
        from distributed import KilledWorker

        numbers, alone = self.flying.pop(future)
        jobs = [self.jobs[number] for number in numbers]
        try:
            parts, caught, seconds = pickle.loads(future.result())
        except (KilledWorker, CancelledError) as error:
            self.cluster.require_running()
            if not alone:
                # Every task is cancelled when the last worker with the data dies, so once proves nothing.
                innocent = isinstance(error, CancelledError) and self.cancelled.isdisjoint(numbers)
                (self.queue if innocent else self.suspects).extend(numbers)
                self.cancelled.update(numbers)
                self.losses = 0
                return
            parts, caught, seconds = [jobs[0].lost(self.request.slice(jobs[0].tile))], [], remote.BATCH
        self.size, self.losses = max(1, int(remote.BATCH * len(parts) / max(seconds, 1e-6))), 0
        self.queue.extendleft(reversed(numbers[len(parts) :]))
        replay(caught)
        for job, part in zip(jobs, parts, strict=False):
            self.done(job, self.request.slice(job.tile), part)
