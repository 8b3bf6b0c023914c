"""Serving a request."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import TypeAlias

import numpy as np

from foldwise import threads
from foldwise.data import Array
from foldwise.engine.lanes import run_in_lanes
from foldwise.errors import FitError
from foldwise.predictions import Cell, Failure, Predictions
from foldwise.request import Request
from foldwise.shortcuts import SHORTCUTS, Job, Shortcut, serve
from foldwise.shortcuts.serve import Execute
from foldwise.text import plain

# Reduces a tile's predictions to an array of candidates x splits x anything.
Scorer: TypeAlias = Callable[[Request, Predictions], Array]
# Told the count of answered cells and of all cells, from 0 on, for each request in turn.
Progress: TypeAlias = Callable[[int, int], None]


@dataclass(frozen=True)
class Engine:
    cores: int | None = None  # None: one fit at a time, with each library's own number of threads
    shortcuts: Sequence[Shortcut] = SHORTCUTS
    progress: Progress | None = None
    merge_warnings: bool = True
    execute: Execute | None = None  # where jobs run; by default in lanes on the local cores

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
            if score and part.succeeded.any():
                part.scores = score(tile, part)
            with lock:
                if score:
                    whole.absorb(job.tile, part)
                else:
                    request.paste(whole, job.tile, part)
                answered += int(part.answered.sum())
                if self.progress:
                    self.progress(answered, total)

        if self.progress:
            self.progress(0, total)
        # Either way the filters are put back, which fits in other threads may leave in disorder.
        guard = _merged_warnings() if self.merge_warnings else warnings.catch_warnings()
        with guard, threads.grant(self.cores), threads.limit("blas", self.cores):
            whole.declined |= serve(request, wanted, self.shortcuts, self.executor, done)
        return whole


def describe_failure(request: Request, cell: Cell, failure: Failure) -> str:
    repeat, fold = request.plan.locate(request.splits[cell[1]])
    where = f"fold {fold + 1}" + (f" of repeat {repeat + 1}" if len(request.plan.rounds) > 1 else "")
    cause = "\n".join(map(plain, str(failure.error).strip().splitlines())).rstrip(".")
    return (
        f"The model failed to {failure.stage} in {where}: {type(failure.error).__name__}: {cause}. "
        "Mend the model, or the rows that it cannot take."
    )


@contextmanager
def _merged_warnings() -> Iterator[None]:
    """Show equal warnings once, with their count."""
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    finally:
        for (category, message), count in Counter((w.category, str(w.message)) for w in caught).items():
            counted = message if count == 1 else f"{message.rstrip()} ({count:,} times)"
            try:
                warning = category(counted)
            except TypeError:  # a class of warning with arguments of its own
                warning = UserWarning(counted)
            warnings.warn(warning, stacklevel=2)
