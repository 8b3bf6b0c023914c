"""Keeping the store's record of a run up to date, for `foldwise report` to read at any moment."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from math import isfinite
from time import monotonic

import numpy as np

from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.predictions import Predictions
from foldwise.procedures.entry import Entry
from foldwise.report import phrases
from foldwise.request import Request
from foldwise.results import Result
from foldwise.results.saved.folder import write
from foldwise.store import Keys, Store
from foldwise.store.runs import Run

_PAUSE = 0.02  # seconds between records, at least
_MOST_FOLDS = 100  # whose scores are worth a look before the end


class Diary:
    def __init__(self, store: Store, keys: Keys, entry: Entry) -> None:
        self.store, self.entry, self.written = store, entry, 0.0
        data, plan = entry.data, entry.plan
        # Before any fit, which might change a value that some model has captured.
        for candidate in entry.candidates:
            keys.candidate(candidate)
        self.run = Run(
            name=entry.name,
            data=sha256((keys.data(data) or b"") + plan.test_rows.tobytes()).hexdigest()[:32],
            plan=plan.fingerprint,
            test=plan.kind == "test",
            setting=phrases.setting(data, plan),
            metric=entry.primary.name,
            splits=len(plan),
            tuning=entry.tuned is not None,
        )
        self.run.write(store)

    @contextmanager
    def following(self, engine: Engine) -> Iterator[Engine]:
        def progress(done: int, due: int) -> None:
            if done or not self.run.due:  # only its first tile shows what kind a later step is
                self.run.done, self.run.due = done, due
                if monotonic() - self.written > _PAUSE:
                    self.run.write(self.store)
                    self.written = monotonic()
            if engine.progress:
                engine.progress(done, due)

        try:
            yield replace(engine, progress=progress, observer=self._observe)
        except BaseException:
            self.run.write(self.store)
            raise

    def finish(self, result: Result) -> None:
        with self.store.writing(folder := self.run.folder(self.store)):
            write(result, folder)
            self.run.clear_earlier(self.store)

    def _observe(self, tile: Request, part: Predictions) -> None:
        metric, succeeded = self.entry.primary, part.succeeded
        self.run.tuning = tile.plan is not self.entry.plan
        if (
            self.run.tuning
            or len(tile.plan) > _MOST_FOLDS
            or not (succeeded.all() and metric.output(part.values))
        ):
            return
        with suppress(InputError):  # a metric that fails is reported with the result
            scores = np.asarray(metric.folds(self.entry.tally(tile, part))[0]).tolist()
            finite = (score if isfinite(score) else None for score in scores)
            self.run.folds = self.run.folds | dict(zip(map(str, tile.splits.tolist()), finite, strict=True))
