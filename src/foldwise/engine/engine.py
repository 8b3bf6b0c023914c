"""Serving a request."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from foldwise import threads
from foldwise.data import Array
from foldwise.engine.failures import describe_failure
from foldwise.engine.local.lanes import run_in_lanes
from foldwise.engine.local.workers import Worker
from foldwise.engine.scoring import Scorer, scores_of
from foldwise.engine.warned import merged_warnings
from foldwise.errors import FitError
from foldwise.predictions import Predictions
from foldwise.request import Request
from foldwise.shortcuts import SHORTCUTS, Job, Shortcut, serve
from foldwise.shortcuts.serve import Done, Execute

if TYPE_CHECKING:
    from foldwise.engine.dask.cluster import Cluster
    from foldwise.engine.resuming import Keeper

# Told the count of answered cells and of all cells, from 0 on, for each request in turn.
Progress: TypeAlias = Callable[[int, int], None]


@dataclass(frozen=True)
class Engine:
    cores: int | None = None  # None: one fit at a time, with each library's own number of threads
    shortcuts: Sequence[Shortcut] = SHORTCUTS
    progress: Progress | None = None
    merge_warnings: bool = True
    execute: Execute | None = None  # where jobs run; by default in lanes on the local cores
    cluster: "Cluster | None" = None
    keeper: "Keeper | None" = None  # of the store
    observer: Callable[[Request, Predictions], None] | None = None  # shown each tile as it is answered

    @property
    def executor(self) -> Execute:
        return self.execute or partial(run_in_lanes, cores=self.cores)

    def run(
        self,
        request: Request,
        *,
        score: Scorer | None = None,
        wanted: Array | None = None,
        tolerant: bool = False,
    ) -> Predictions:
        """Answer the `wanted` cells (candidates x splits; all by default).

        With `score`, each tile is reduced at once and its values are dropped. Unless `tolerant`, the
        first failure stops the run with a `FitError`.
        """
        shape = len(request.candidates), len(request.splits)
        wanted = np.ones(shape, bool) if wanted is None else wanted
        whole = Predictions.blank(*shape, size=0) if score else request.blank()
        lock, total, answered = Lock(), int(wanted.sum()), 0

        def done(job: Job, tile: Request, part: Predictions) -> None:
            nonlocal answered
            if part.failures and not tolerant:
                cell, failure = next(iter(part.failures.items()))
                raise FitError(describe_failure(tile, cell, failure)) from failure.error
            if score and part.scores is None and part.succeeded.any():
                part.scores = scores_of(score, tile, part)
            with lock:
                if score:
                    whole.absorb(job.tile, part)
                else:
                    request.paste(whole, job.tile, part)
                answered += int(part.answered.sum())
                if self.observer:
                    self.observer(tile, part)
                if self.progress:
                    self.progress(answered, total)

        if self.progress:
            self.progress(0, total)
        # Either way the filters are put back, which fits in other threads may leave in disorder.
        guard = merged_warnings() if self.merge_warnings else warnings.catch_warnings()
        with guard, threads.grant(self.cores), threads.limit("blas", self.cores):
            whole.declined |= self._serve(request, wanted, done, score)
        return whole

    def _serve(self, request: Request, wanted: Array, done: Done, score: Scorer | None) -> set[str]:
        # A fitted model is wanted in this process, and no store holds one.
        cluster, keeper = (None, None) if request.watch else (self.cluster, self.keeper)
        execute = partial(cluster.execute, score=None if keeper else score) if cluster else self.executor
        if keeper:
            execute = partial(keeper.execute, execute)
        try:
            return serve(request, wanted, self.shortcuts, execute, done, prepare=cluster is None)
        except KeyboardInterrupt:
            Worker.dismiss_idle()
            raise
