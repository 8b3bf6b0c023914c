"""Choosing how each core takes part in a run.

The calling thread starts on the jobs at once, so a short run pays for no pool. Each other core is a lane
that joins in when the work repays it: as a thread while that makes good use of the core, and otherwise
through a worker process.
"""

from contextlib import suppress
from threading import Thread
from time import perf_counter, thread_time

import sklearn

from foldwise import threads
from foldwise.engine.local.backlog import Backlog
from foldwise.engine.local.crew import Crew
from foldwise.engine.local.parcel import Parcel
from foldwise.engine.local.workers import Unshippable, Worker
from foldwise.engine.warned import without_crosstalk
from foldwise.predictions import Predictions
from foldwise.request import Request
from foldwise.shortcuts import Job
from foldwise.shortcuts.base import tile_scale
from foldwise.shortcuts.serve import Done, run_inline

_THREAD_AFTER = 0.002  # seconds of work before another thread pays
_TRIAL = 0.05  # seconds to judge a thread by, and between forecasts
_IDLE = 0.3  # a thread that waits for the interpreter for this share of its time gives way to a process
_START_UP = 1.5  # seconds that a process takes to import scikit-learn


def run_in_lanes(request: Request, jobs: list[Job], done: Done, cores: int | None) -> None:
    if cores is None or cores == 1 or len(jobs) == 1:
        run_inline(request, jobs, done)
    else:
        _Run(request, jobs, done, cores).finish()


class _Run:
    # Seconds of a core that a warm worker would have used, over all runs. Once they reach what a process
    # costs, one is started, so that many short runs get there too.
    forgone = 0.0

    def __init__(self, request: Request, jobs: list[Job], done: Done, cores: int) -> None:
        self.request, self.done, self.claims = request, done, {job.claim for job in jobs}
        self.shippable = all(job.state is None for job in jobs)
        # A shortcut's tiles grow with a long table, so fewer are held at once, with more threads each.
        room = cores if self.shippable else max(2, int(cores / tile_scale(request)))
        self.backlog = Backlog(jobs, min(room, len(jobs)), cores)
        self.crew = Crew(Parcel(request), self.backlog, self._hand_in)
        self.config = sklearn.get_config()
        self.error: BaseException | None = None

    def finish(self) -> None:
        backlog = self.backlog
        lanes = [Thread(target=self._lane, daemon=True) for _ in range(backlog.lanes - 1)]
        with threads.limit("blas", backlog.cores_a_lane), self.crew.parcel, without_crosstalk():
            try:
                for lane in lanes:
                    lane.start()
                # A lane may hand jobs back, so the backlog is watched until all are done.
                while self._lead() or not backlog.closed.wait(_TRIAL):
                    pass
            finally:
                backlog.close()
                self.crew.kill_busy()
                # For their workers to be free for the next run. A thread in mid-fit is left to end alone.
                deadline = perf_counter() + _TRIAL
                for lane in filter(Thread.is_alive, lanes):
                    lane.join(max(0.0, deadline - perf_counter()))
        if self.error:
            raise self.error

    def _lead(self) -> bool:
        """Once a worker has died, the calling process keeps out of harm's way."""
        if not (self.crew.lost_one and self.backlog.waiting):
            return self._run_here()
        try:
            with Worker.borrow() as worker:
                self.crew.employ(worker)
        except Unshippable:
            self.crew.lost_one = False
        return True

    def _run_here(self) -> bool:
        jobs, budget = self.backlog.take(1)
        for job in jobs:
            with threads.grant(budget):
                run_inline(self.request, [job], self.done)
            self.backlog.finish_one()
        return bool(jobs)

    def _hand_in(self, job: Job, part: Predictions) -> None:
        self.done(job, self.request.slice(job.tile), part)
        self.backlog.finish_one()

    def _lane(self) -> None:
        try:
            if self.backlog.drained.wait(_THREAD_AFTER):
                return
            with sklearn.config_context(**self.config), Worker.borrow() as worker, suppress(Unshippable):
                warm = self.shippable and worker.started and worker.warm_up(0)
                if not warm and all(c.shortcut.threadsafe(self.request.slice(c.tile)) for c in self.claims):
                    with threads.limit("blas", self.backlog.cores_a_lane):
                        self._as_thread()
                if self.shippable and (worker.started or self._repays_a_process()):
                    self.crew.employ(worker)
        except BaseException as error:
            self.error = self.error or error
            self.backlog.close()

    def _as_thread(self) -> None:
        began, used, before = perf_counter(), thread_time(), _Run.forgone
        while self._run_here():
            elapsed = perf_counter() - began
            if self.shippable and elapsed > _TRIAL:
                waited = elapsed - (thread_time() - used)
                _Run.forgone = before + waited
                if waited > _IDLE * elapsed or _Run.forgone > _START_UP:
                    return

    def _repays_a_process(self) -> bool:
        """Waits until it does, or until every job is taken."""
        while not self.backlog.drained.is_set():
            if _Run.forgone + self.backlog.forecast() > _START_UP:
                return True
            began = perf_counter()
            self.backlog.drained.wait(_TRIAL)
            _Run.forgone += (perf_counter() - began) / (self.backlog.lanes - 1)
        return False
