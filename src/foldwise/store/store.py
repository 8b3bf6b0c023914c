"""The store's folder. Runs share it without locks: each file has one writer, and appears whole."""

import os
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from secrets import token_hex

from foldwise.errors import InputError, StoreWarning
from foldwise.store.files import DRAFT, Damaged, read_json, write_json
from foldwise.text import plain, quote

FORMAT = 1
MARKER = "foldwise-store.json"
ABANDONED = 86_400  # seconds after which a half-written file is known to have no writer


class Store:
    def __init__(self, path: str | PathLike[str]) -> None:
        if not isinstance(path, str | PathLike) or not os.fspath(path):
            raise InputError(f'store is {plain(repr(path))}. Name a folder, as in store="work".')
        self.path = Path(path).expanduser().absolute()
        self.told: set[str] = set()

    def check(self) -> bool:
        """Whether the folder is marked as a store. One of a newer format is refused."""
        try:
            read_json(self.path / MARKER, FORMAT)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except Damaged:
            self.damaged(self.path / MARKER, "so it is ignored")
            return False
        return True

    def open(self) -> "Store":
        """Make the folder if need be. A path that can never serve is refused now, before any fit."""
        try:
            if not self.check():
                self.path.mkdir(parents=True, exist_ok=True)
                with self.writing(self.path):
                    write_json(self.path / MARKER, {"format": FORMAT})
        except OSError as error:
            cause = "it is a file" if self.path.is_file() else error.strerror
            raise InputError(
                f"Cannot use {quote(self.path)} as a store: {cause}. Name a folder that you can write to."
            ) from error
        for draft in self.path.glob(f"pieces/*/.*{DRAFT}"):
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > ABANDONED:
                    draft.unlink()
        return self

    def look(self, test: str, answer: str) -> list[str]:
        """Record a look at a test set, and give the answers of all looks at it. Each is an empty file."""
        folder = self.path / "looks" / test
        with self.writing(folder):
            (folder / f"{answer}-{token_hex(8)}").touch()
        return [path.name.partition("-")[0] for path in folder.glob("[!.]*-*")]

    @contextmanager
    def writing(self, folder: Path) -> Iterator[None]:
        """A full disk does not end the run, which would lose more than the store can."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            self.tell(
                "writing",
                f"Cannot write to the store {quote(self.path)}: {plain(error.strerror or error)}. The run "
                "goes on and its scores are right, but it keeps nothing new until the store can be written.",
            )

    def damaged(self, path: Path, outcome: str) -> None:
        self.tell(outcome, f"The store has a damaged file, {outcome}: {quote(path)}.")

    def tell(self, kind: str, message: str) -> None:
        """Once in each call, for each kind of trouble."""
        if kind not in self.told:
            self.told.add(kind)
            warnings.warn(message, StoreWarning, stacklevel=2)
