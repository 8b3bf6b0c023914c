"""Keeping the store's record of a run up to date, for `foldwise report` to read at any moment."""

from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from math import isfinite

from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.predictions import Predictions
from foldwise.procedures.entry import Entry
from foldwise.report import phrases
from foldwise.request import Request
from foldwise.results import Result
from foldwise.results.saved.folder import write
from foldwise.store import Keys, Store
from foldwise.store.runs import Run, Stage

_MOST_FOLDS = 100  # whose scores are worth a look before the end


class Diary:
    def __init__(self, store: Store, keys: Keys, entry: Entry) -> None:
        self.store, self.entry = store, entry
        self.tuning, self.begun = entry.tuned is not None, False
        self.folds: dict[str, float | None] = {}  # not yet recorded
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
        )
        self.run.write(store)

    def following(self, engine: Engine) -> Engine:
        def progress(done: int, due: int) -> None:
            if done or not self.begun:  # only its first tile shows what kind a later step is
                self.run.reach(self.store, Stage(self.tuning, done, due, self.folds))
                self.begun, self.folds = True, {}
            if engine.progress:
                engine.progress(done, due)

        return replace(engine, progress=progress, observer=self._observe)

    def finish(self, result: Result) -> None:
        with self.store.writing(folder := self.run.folder(self.store)):
            write(result, folder)
            self.run.clear_earlier(self.store)

    def _observe(self, tile: Request, part: Predictions) -> None:
        metric, self.tuning = self.entry.primary, tile.plan is not self.entry.plan
        scorable = part.succeeded.all() and metric.output(part.values)
        if scorable and not self.tuning and len(tile.plan) <= _MOST_FOLDS:
            with suppress(InputError):  # a metric that fails is reported with the result
                scores = metric.folds(self.entry.tally(tile, part))[0].tolist()
                for split, score in zip(tile.splits.tolist(), scores, strict=True):
                    self.folds[str(split)] = score if isfinite(score) else None
