"""Running jobs on the local cores.

The calling thread starts on the queue at once, so a short run pays for no pool. Each other core is a
lane that joins in when the run has lasted long enough to repay it: as a thread while that makes good
use of the core, and otherwise through a worker process.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from threading import Event, Lock, Thread
from time import perf_counter, thread_time

import sklearn

from foldwise import threads
from foldwise.engine.parcel import Parcel, Stale
from foldwise.engine.warned import without_crosstalk
from foldwise.engine.workers import Died, Unshippable, Worker
from foldwise.predictions import Predictions
from foldwise.request import Request
from foldwise.shortcuts import Claim, Job
from foldwise.shortcuts.base import tile_scale
from foldwise.shortcuts.serve import Done, run_inline

_THREAD_AFTER = 0.002  # seconds of work before another thread pays
_PROCESS_AFTER = 0.25  # before starting a process does: it takes a second or two to import scikit-learn
_BATCH = 0.05  # seconds of work to send to a process at once, and to judge a thread by
_PATIENCE = 0.1  # the share of a job's time for which the last wave waits for the other lanes' cores
_IDLE = 0.3  # a thread that waits for the interpreter for this share of its time gives way to a process
_START_UP = 1.5  # and so it does once threads have waited, over all runs, as long as a process takes to start


def run_in_lanes(request: Request, jobs: list[Job], done: Done, cores: int | None) -> None:
    if cores is None or cores == 1 or len(jobs) == 1:
        run_inline(request, jobs, done)
    else:
        _Run(request, jobs, done, cores).finish()


class _Run:
    waited = 0.0

    def __init__(self, request: Request, jobs: list[Job], done: Done, cores: int) -> None:
        self.request, self.done, self.cores = request, done, cores
        self.stateless = all(job.state is None for job in jobs)
        # A shortcut's tiles grow with a long table, so fewer are held at once, with more threads each.
        room = cores if self.stateless else max(2, int(cores / tile_scale(request)))
        self.lanes = min(room, len(jobs))
        self.queue = deque(jobs)
        self.last_wave = len(jobs) % self.lanes or self.lanes
        self.waves, self.began = len(jobs) // self.lanes, perf_counter()
        self.cleared = Event()  # only the last wave is unfinished
        self.claims = {job.claim for job in jobs}
        self.parcel = Parcel(request)
        self.config = sklearn.get_config()
        self.lock, self.drained, self.settled = Lock(), Event(), Event()
        self.unfinished = len(jobs)
        self.busy: set[Worker] = set()
        self.hired: set[Worker] = set()
        self.interrupted = False
        self.wary = False  # a worker has died, so the calling process keeps out of harm's way
        self.error: BaseException | None = None
        self.threadsafe: Callable[[Claim], bool] = cache(
            lambda claim: claim.shortcut.threadsafe(request.slice(claim.tile))
        )

    def finish(self) -> None:
        with threads.limit("blas", self.cores // self.lanes), self.parcel, without_crosstalk():
            try:
                for _ in range(self.lanes - 1):
                    Thread(target=self._lane, daemon=True).start()
                # A lane may hand jobs back, so the queue is watched until all are done.
                while self._lead() or not self.settled.wait(0.05):
                    pass
            except KeyboardInterrupt:
                self.interrupted = True
                raise
            finally:
                self._stop()
        if self.error:
            raise self.error

    def _stop(self) -> None:
        with self.lock:
            self.queue.clear()
            self.drained.set()
            self.settled.set()
            doomed = list(self.hired if self.interrupted else self.busy)
        for worker in doomed:
            worker.kill()

    def _lead(self) -> bool:
        if not (self.wary and self.queue):
            return self._run_here()
        try:
            with Worker.borrow() as worker:
                self._as_process(worker)
        except Unshippable:
            self.wary = False
        return True

    def _take(self, most: int) -> tuple[list[Job], int]:
        """The next jobs and their threads. Those of a last wave that leaves lanes idle get their cores."""
        with self.lock:
            wave = self.last_wave if len(self.queue) <= self.last_wave else self.lanes
            count = min(most, max(1, len(self.queue) // (2 * self.lanes)), len(self.queue))
            jobs = [self.queue.popleft() for _ in range(count)]
            if not self.queue:
                self.drained.set()
        if jobs and wave < self.lanes:
            # Threads that spin on a core still in use cost more than they gain.
            each = (perf_counter() - self.began) / self.waves
            wave = wave if self.cleared.wait(_PATIENCE * each) else self.lanes
        return jobs, self.cores // wave

    def _count(self, jobs: list[Job]) -> None:
        with self.lock:
            self.unfinished -= len(jobs)
            if self.unfinished <= self.last_wave:
                self.cleared.set()
            if not self.unfinished:
                self.settled.set()

    def _run_here(self) -> bool:
        jobs, budget = self._take(1)
        if jobs:
            with threads.grant(budget):
                run_inline(self.request, jobs, self.done)
            self._count(jobs)
        return bool(jobs)

    def _lane(self) -> None:
        try:
            if self.drained.wait(_THREAD_AFTER):
                return
            with sklearn.config_context(**self.config), Worker.borrow() as worker:
                if not (self.stateless and worker.warm) and all(map(self.threadsafe, self.claims)):
                    self._as_thread()
                if self.stateless and (worker.warm or not self.drained.wait(_PROCESS_AFTER)):
                    with suppress(Unshippable):
                        self._as_process(worker)
        except BaseException as error:
            with self.lock:
                self.queue.clear()
                self.error = self.error or error
                self.settled.set()

    def _as_thread(self) -> None:
        began, used, before = perf_counter(), thread_time(), _Run.waited
        while self._run_here():
            elapsed = perf_counter() - began
            if self.stateless and elapsed > _BATCH:
                waited = elapsed - (thread_time() - used)
                _Run.waited = before + waited
                if waited > _IDLE * elapsed or _Run.waited > _START_UP:
                    return

    def _as_process(self, worker: Worker) -> None:
        with self.lock:
            self.hired.add(worker)
        size = 1
        while not self.settled.is_set():
            worker.start()
            if self.interrupted:  # while it was starting
                worker.kill()
            if not self.queue:
                return
            self._pack()
            jobs, budget = self._take(size)
            if not jobs:
                return
            began = perf_counter()
            self._send(worker, jobs, budget)
            size = max(1, int(_BATCH * len(jobs) / (perf_counter() - began)))

    def _pack(self) -> None:
        """Before any job is taken, since the calling thread may finish them all meanwhile."""
        try:
            self.parcel.pack()
        except Exception as error:
            raise Unshippable from error

    def _send(self, worker: Worker, jobs: list[Job], budget: int) -> None:
        try:
            parts = self._ask(worker, jobs, budget)
        except Unshippable:
            with self.lock:
                if not self.settled.is_set():
                    self.queue.extendleft(reversed(jobs))
            raise
        except Died:
            self.wary = True
            for job in jobs:
                self._hand_in(job, self._retry(worker, job, budget))
        else:
            for job, part in zip(jobs, parts, strict=True):
                self._hand_in(job, part)

    def _retry(self, worker: Worker, job: Job, budget: int) -> Predictions:
        """Alone in a fresh process, and never in the calling one, which it might kill too."""
        try:
            return self._ask(worker, [job], budget)[0]
        except (Died, Unshippable):
            if self.settled.is_set():
                raise Unshippable from None
            return job.lost(self.request.slice(job.tile))

    def _ask(self, worker: Worker, jobs: list[Job], budget: int) -> list[Predictions]:
        for _ in range(2):  # a worker with an old import gives way to a fresh one
            with self.lock:
                if self.settled.is_set():
                    break
                self.busy.add(worker)
            try:
                worker.start()
                with suppress(Stale):
                    return worker.run(self.parcel, jobs, budget, blas=self.cores // self.lanes)
            finally:
                with self.lock:
                    self.busy.discard(worker)
        raise Unshippable

    def _hand_in(self, job: Job, part: Predictions) -> None:
        self.done(job, self.request.slice(job.tile), part)
        self._count([job])
