"""The store's record of each run: what it is, and how far it has come."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from secrets import token_hex

from foldwise.store.files import Damaged, read_json, write_json
from foldwise.store.store import ABANDONED, FORMAT, Store

RESULT = "result.json"  # the last file of a saved result to be written
_RUN = "run.json"


@dataclass
class Run:
    """One model's cross-validation, or its look at the test set. Its folder gets the result at the end."""

    name: str
    data: str  # the key of the data and the test set
    plan: str  # the fingerprint of the splits
    test: bool
    setting: list[str]  # the rows, the task and the folds, in words
    metric: str
    splits: int
    tuning: bool  # whether the step in hand is the search inside the folds
    done: int = 0  # fits, in the step in hand
    due: int = 0  # none before the first step
    folds: dict[str, float | None] = field(default_factory=dict)  # each finished split's score, by its number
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
