"""Jobs that take what they can from the store, and leave in it what they finish.

Work is claimed and tiled just as without a store, so a resumed run computes what an unbroken one does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from foldwise.candidate import Candidate, library
from foldwise.predictions import Output, Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts import Job
from foldwise.shortcuts.serve import Done, Execute, rectangles
from foldwise.store import Keys, Ledger, Store

_BYTES_A_SECOND, _CELLS_A_SECOND = 100e6, 500e3  # that a store writes and reads back, roughly
_NEGLIGIBLE = 0.02  # seconds
_VOTERS = {"RandomForestClassifier", "ExtraTreesClassifier", "BaggingClassifier"}


@dataclass(frozen=True, eq=False)
class Keeper:
    store: Store
    keys: Keys
    offered: tuple[Output, ...]  # are all kept, since another metric may read any of them

    def execute(self, execute: Execute, request: Request, jobs: list[Job], done: Done) -> None:
        data = self.keys.data(request.data)
        for obstacle in self.keys.obstacles_to(request):
            self.store.tell(obstacle, obstacle)
        if data is None:
            return execute(request, jobs, done)
        ledger = Ledger(self.store, self.keys, request, data)
        jobs = [left for job in jobs for left in _unanswered(ledger, request, job, done)]
        labels_follow = "predict_proba" in request.outputs and all(
            _votes(candidate, request) for candidate in request.candidates
        )
        more = [
            o for o in self.offered if o not in request.outputs and not (labels_follow and o == "predict")
        ]
        again: list[Job] = []

        def finish(job: Job, tile: Request, part: Predictions) -> None:
            if tile.outputs != request.outputs and any(f.stage == "predict" for f in part.failures.values()):
                return again.append(job)  # the output at fault may be one that no one has asked for
            asked = tile.outputs
            if labels_follow and "predict" not in asked and "predict_proba" in part.values:
                part.values["predict"], asked = part.values["predict_proba"].argmax(-1), (*asked, "predict")
            if _worth_keeping(job, part):
                ledger.keep(tile, part, asked)
            part.values = {name: values for name, values in part.values.items() if name in request.outputs}
            return done(job, tile, part)

        if jobs:
            execute(replace(request, outputs=(*request.outputs, *more)) if more else request, jobs, finish)
        return execute(request, list(again), finish) if again else None


def _unanswered(ledger: Ledger, request: Request, job: Job, done: Done) -> Iterator[Job]:
    """Hand in the cells of a job that the store has, and give jobs for the rest."""
    tile = request.slice(job.tile)
    found = ledger.find(tile)
    if found is None:
        yield job
    elif found.answered.all():
        done(job, tile, found)
    else:
        for part in rectangles(found.answered):
            yield from _unanswered(ledger, request, _narrowed(job, part), done)
        yield from (_narrowed(job, part) for part in rectangles(~found.answered))


def _narrowed(job: Job, part: Tile) -> Job:
    return replace(job, tile=part.within(job.tile))


def _worth_keeping(job: Job, part: Predictions) -> bool:
    """A shortcut can compute a large tile faster than a disk gives it back."""
    size = sum(values.nbytes for values in part.values.values())
    cost = size / _BYTES_A_SECOND + part.answered.size / _CELLS_A_SECOND
    return not job.claim.later or cost < max(_NEGLIGIBLE, float(np.sum(part.seconds)))


def _votes(candidate: Candidate, request: Request) -> bool:
    """Whether its label is by definition its likeliest class, which saves a second pass through the trees."""
    truth, last = request.data.truth, candidate.steps[-1] if candidate.steps else None
    single = truth is not None and truth.task == "classification"
    return bool(single and last and library(last.template) == "sklearn" and last.kind.__name__ in _VOTERS)
