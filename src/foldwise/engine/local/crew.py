"""The worker processes of one run: feeding them jobs, and what happens when one dies."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from time import perf_counter

from foldwise.engine.local.backlog import Backlog
from foldwise.engine.local.inside import BATCH
from foldwise.engine.local.parcel import Parcel, Stale
from foldwise.engine.local.workers import Died, Unshippable, Worker
from foldwise.predictions import Predictions
from foldwise.shortcuts import Job

_GLANCE = 0.005  # seconds between looks at a worker that is starting


class Crew:
    def __init__(self, parcel: Parcel, backlog: Backlog, hand_in: Callable[[Job, Predictions], None]) -> None:
        self.parcel, self.backlog, self.hand_in = parcel, backlog, hand_in
        self.lock = Lock()
        self.busy: set[Worker] = set()
        self.lost_one = False

    def employ(self, worker: Worker) -> None:
        """Until no job is waiting. Raises `Unshippable`, with the jobs back in the backlog."""
        size = 1
        while not self.backlog.closed.is_set():
            if not worker.warm_up(_GLANCE):
                continue
            if not self.backlog.waiting:
                return
            self._pack()
            jobs, budget = self.backlog.take(size)
            if not jobs:
                return
            began = perf_counter()
            finished = self._send(worker, jobs, budget)
            size = max(1, int(BATCH * finished / (perf_counter() - began)))

    def kill_busy(self) -> None:
        with self.lock:
            doomed = list(self.busy)
        for worker in doomed:
            worker.kill()

    def _pack(self) -> None:
        """Before any job is taken, since the calling thread may finish them all meanwhile."""
        try:
            self.parcel.pack()
        except Exception as error:
            raise Unshippable from error

    def _send(self, worker: Worker, jobs: list[Job], budget: int) -> int:
        """Gives the count of jobs that are now finished."""
        try:
            parts = self._ask(worker, jobs, budget)
        except Unshippable:
            self.backlog.give_back(jobs)
            raise
        except Died:
            self.lost_one = True
            for job in jobs:
                self.hand_in(job, self._retry(worker, job, budget))
            return len(jobs)
        self.backlog.give_back(jobs[len(parts) :])
        for job, part in zip(jobs, parts, strict=False):
            self.hand_in(job, part)
        return len(parts)

    def _retry(self, worker: Worker, job: Job, budget: int) -> Predictions:
        """Alone in a fresh process, and never in the calling one, which it might kill too."""
        try:
            return self._ask(worker, [job], budget)[0]
        except (Died, Unshippable):
            if self.backlog.closed.is_set():
                raise Unshippable from None
            return job.lost(self.parcel.request.slice(job.tile))

    def _ask(self, worker: Worker, jobs: list[Job], budget: int) -> list[Predictions]:
        for _ in range(2):  # a worker with an old import gives way to a fresh one
            while not self.backlog.closed.is_set() and not worker.warm_up(_GLANCE):
                pass
            with self.lock:
                if self.backlog.closed.is_set():
                    break
                self.busy.add(worker)
            try:
                with suppress(Stale):
                    return worker.run(self.parcel, jobs, budget, self.backlog.cores_a_lane)
            finally:
                with self.lock:
                    self.busy.discard(worker)
        raise Unshippable
