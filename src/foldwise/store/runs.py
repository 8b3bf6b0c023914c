"""The store's record of each run: what it is, and how far it has come."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from secrets import token_hex

from foldwise.store.files import Damaged, append_line, read_json, read_lines, write_json
from foldwise.store.store import ABANDONED, FORMAT, Store

RESULT = "result.json"  # the last file of a saved result to be written
_RUN, _STAGES = "run.json", "progress.jsonl"


@dataclass(frozen=True)
class Stage:
    """How far a run has come."""

    tuning: bool  # whether the step in hand is the search inside the folds
    done: int  # fits, in that step
    due: int
    folds: dict[str, float | None]  # the scores of finished splits, by their numbers


@dataclass(frozen=True)
class Run:
    """One model's cross-validation, or its look at the test set. Its folder gets the result at the end."""

    name: str
    data: str  # the key of the data and the test set
    plan: str  # the fingerprint of the splits
    test: bool
    setting: list[str]  # the rows, the task and the folds, in words
    metric: str
    splits: int
    began: int = field(default_factory=time.time_ns)
    token: str = field(default_factory=lambda: token_hex(4))

    @property
    def slot(self) -> str:
        """Equal for runs of which the later takes the place of the earlier."""
        return sha256(repr((self.name, self.data, self.plan)).encode()).hexdigest()[:16]

    def folder(self, store: Store) -> Path:
        return store.path / "runs" / f"{self.slot}-{self.began}-{self.token}"

    def write(self, store: Store) -> None:
        with store.writing(folder := self.folder(store)):
            write_json(folder / _RUN, {"format": FORMAT, **asdict(self)})

    def reach(self, store: Store, stage: Stage) -> None:
        """`stage` need hold only the folds that are new."""
        with store.writing(folder := self.folder(store)):
            append_line(folder / _STAGES, vars(stage))

    def clear_earlier(self, store: Store) -> None:
        """But for those that may still be running."""
        own = self.folder(store)
        for folder in own.parent.glob(f"{self.slot}-*"):
            with suppress(OSError):
                over = (folder / RESULT).exists() or time.time() - folder.stat().st_mtime > ABANDONED
                if folder.name < own.name and over:
                    shutil.rmtree(folder)


def latest_runs(store: Store) -> list[tuple[Run, Path]]:
    """The latest of each slot with its folder, in the order in which they began."""
    ordered = sorted(_runs(store), key=lambda pair: pair[0].began)
    return sorted(
        {run.slot: (run, folder) for run, folder in ordered}.values(), key=lambda pair: pair[0].began
    )


def stage_of(folder: Path) -> Stage | None:
    """None for a run that has not begun."""
    stage, folds = None, dict[str, float | None]()
    for fields in read_lines(folder / _STAGES):
        stage = Stage(**fields)
        folds |= stage.folds
    return stage and replace(stage, folds=folds)


def _runs(store: Store) -> Iterator[tuple[Run, Path]]:
    for path in store.path.glob(f"runs/*/{_RUN}"):
        try:
            fields = read_json(path, FORMAT)
        except Damaged:
            store.damaged(path, "so its run is left out")
        except FileNotFoundError:  # a later run has just taken its place
            continue
        else:
            del fields["format"]
            yield Run(**fields), path.parent
