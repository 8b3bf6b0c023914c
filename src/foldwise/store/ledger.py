"""What a store holds of one request, cell by cell."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

import numpy as np

from foldwise.data import Array
from foldwise.plan import Segments
from foldwise.predictions import Output, Predictions
from foldwise.request import Request
from foldwise.store.keys import Keys
from foldwise.store.pieces import Piece
from foldwise.store.store import Store

_SEVERAL = "several"  # in a file's name, in place of its one candidate's key


class _Place(NamedTuple):
    path: Path
    candidate: int
    split: int


class Ledger:
    name = "store"  # in `Predictions.served`

    def __init__(self, store: Store, keys: Keys, request: Request, data: bytes) -> None:
        self.store, self.keys, self.data = store, keys, data.hex()
        self.folder = store.path / "pieces" / self.data
        self.pieces: dict[Path, Piece] = {}
        self.places: dict[str | None, dict[str, _Place]] = {key: {} for key in self._candidates(request)}
        self._arrays = lru_cache(maxsize=1)(lambda path: self.pieces[path].arrays(path))
        for path in sorted(self.folder.glob("*.npz")):
            if (named := path.name.partition("-")[0]) == _SEVERAL or named in self.places:
                with self._reading(path):
                    self._index(path, Piece.read(path), request.outputs)

    def find(self, tile: Request) -> Predictions | None:
        """The tile, with the cells that the store has marked as answered. None if it has none."""
        known = [self.places[key] for key in self._candidates(tile)]
        if not any(known):
            return None
        cells: dict[Path, dict[tuple[int, int], list[tuple[int, int]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for split, key in enumerate(self.keys.splits(tile)):
            name = key.hex()
            for candidate, places in enumerate(known):
                if (place := places.get(name)) and place.path in self.pieces:
                    cells[place.path][candidate, place.candidate].append((split, place.split))
        found = tile.blank()
        for path, by_candidate in cells.items():
            with self._reading(path):
                for candidates, splits in by_candidate.items():
                    self._copy(path, candidates, np.array(splits), tile, found)
        found.served[self.name] = int(found.answered.sum())
        return found if found.answered.any() else None

    def keep(self, tile: Request, part: Predictions, asked: tuple[Output, ...]) -> None:
        """Failures are not kept, since the next try may have the memory or the file that this one lacked."""
        candidates, succeeded = self._candidates(tile), part.succeeded
        if not (any(candidates) and succeeded.any()):
            return
        splits = [key.hex() for key in self.keys.splits(tile)]
        missing, notes = np.argwhere(~succeeded).tolist(), sorted(part.notes)
        piece = Piece(self.data, candidates, splits, missing, list(asked), list(part.values), notes)
        name = f"{candidates[0] if len(candidates) == 1 else _SEVERAL}-{token_hex(8)}.npz"
        with self.store.writing(self.folder):
            piece.write(self.folder / name, {"sizes": tile.scored.sizes, **part.values})  # type: ignore[dict-item]

    def _candidates(self, tile: Request) -> list[str | None]:
        return [key.hex() if key else None for key in map(self.keys.candidate, tile.candidates)]

    def _index(self, path: Path, piece: Piece, outputs: tuple[Output, ...]) -> None:
        if piece.data != self.data or not set(outputs) <= set(piece.asked):
            return
        self.pieces[path], missing = piece, set(map(tuple, piece.missing))
        for candidate, key in enumerate(piece.candidates):
            if key and key in self.places:
                self.places[key] |= {
                    name: _Place(path, candidate, split)
                    for split, name in enumerate(piece.splits)
                    if (candidate, split) not in missing
                }

    def _copy(
        self, path: Path, candidates: tuple[int, int], splits: Array, tile: Request, found: Predictions
    ) -> None:
        """`candidates`, and each row of `splits`, is a position in the tile and the one in the piece."""
        piece, arrays = self.pieces[path], self._arrays(path)
        (here, there), (ours, theirs) = candidates, splits.T
        if tile.training != "none":
            theirs = np.concatenate([theirs, theirs + len(piece.splits)])
        source = Segments.sized(theirs[:0], arrays["sizes"]).positions(theirs)
        target = tile.scored.positions(tile.segments(ours))
        for output in tile.outputs:
            if output in piece.given:
                found.write(output, here, target, arrays[output][there, source])
        found.answered[here, ours] = True
        found.notes.update(piece.notes)

    @contextmanager
    def _reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # zipfile alone has half a dozen kinds for a damaged file
            self.pieces.pop(path, None)
            if isinstance(error, MemoryError):
                raise
            if not isinstance(error, FileNotFoundError):
                self.store.damaged(path, "so its fits are made again")
            if not isinstance(error, PermissionError):
                with suppress(OSError):
                    path.unlink()
