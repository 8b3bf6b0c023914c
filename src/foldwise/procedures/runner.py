"""Where a study works: on which cores or cluster, with which store, and who is told of its progress."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, TypeAlias

from foldwise.engine import Engine
from foldwise.engine.dask.cluster import Cluster
from foldwise.engine.resuming import Keeper
from foldwise.engine.warned import merged_warnings
from foldwise.errors import FitError
from foldwise.procedures.entry import Entry
from foldwise.procedures.limits import require_room
from foldwise.report.progress import progress_bar
from foldwise.results import Result
from foldwise.store import Keys, Store
from foldwise.text import quote

Work: TypeAlias = Callable[[Engine, Entry], Result]


class Runner:
    def __init__(self, cores: int, store: str | PathLike[str] | None, executor: Any) -> None:
        self.engine = Engine(cores, cluster=None if executor is None else Cluster(executor))
        self.store = None if store is None else Store(store).open()

    @contextmanager
    def working(self, entry: Entry, keys: Keys | None = None) -> Iterator[Engine]:
        """The engine for one call. Equal warnings from all its requests are shown once."""
        with merged_warnings(), progress_bar(entry.name) as progress:
            engine = replace(self.engine, progress=progress, merge_warnings=False)
            if self.store is None:
                yield engine
                return
            self.store.told.clear()
            yield replace(engine, keeper=Keeper(self.store, keys or Keys(), entry.offered))

    def result(self, entry: Entry, work: Work) -> Result:
        return self.results({entry.name: entry}, work)[entry.name]

    def results(self, entries: Mapping[str, Entry], work: Work) -> dict[str, Result]:
        """A store learns of all the entries first, so that it can say which have not begun."""
        for entry in entries.values():
            require_room(entry)
        if len(entries) > 1:
            work = partial(_naming_failures, work)
        if self.store is None:
            return {name: self._plainly(entry, work) for name, entry in entries.items()}
        from foldwise.procedures.diary import Diary  # with Parquet, which few other runs need

        keys, results = Keys(), {}
        diaries = {name: Diary(self.store, keys, entry) for name, entry in entries.items()}
        for name, diary in diaries.items():
            with self.working(diary.entry, keys) as engine:
                results[name] = work(diary.following(engine), diary.entry)
                diary.finish(results[name])
        return results

    def _plainly(self, entry: Entry, work: Work) -> Result:
        with self.working(entry) as engine:
            return work(engine, entry)


def _naming_failures(work: Work, engine: Engine, entry: Entry) -> Result:
    try:
        return work(engine, entry)
    except FitError as error:
        raise FitError(f"In {quote(entry.name)}: {error}") from error.__cause__
