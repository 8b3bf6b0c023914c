"""The shortcut for tables with more rows than columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldwise import threads
from foldwise.data import Array
from foldwise.predictions import Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts.base import TILE_BYTES, Declined, tiles_by_bytes
from foldwise.shortcuts.moments.answers import Answers
from foldwise.shortcuts.moments.family import Family, FamilyShortcut
from foldwise.shortcuts.moments.fits import Fitter
from foldwise.shortcuts.moments.models.base import Fitted
from foldwise.shortcuts.moments.one_out import one_out_fits
from foldwise.shortcuts.moments.pieces import runs
from foldwise.shortcuts.moments.table.table import Table

_MANY_SPLITS = 1024  # from here on, tiles fit their own splits
_MOST_PASSES = 8  # each such tile makes one over all rows
_FITTED_SHARE = 0.3  # of the usual tile: one that only predicts can be small at little cost


@dataclass(frozen=True, eq=False)
class _State:
    """The table, and the family's fits where they are small enough to keep for its tiles."""

    table: Table
    family: Request | None = None
    fits: tuple[tuple[Array, Fitted], ...] = ()

    def of(self, tile: Request) -> Iterator[tuple[Array, Fitted]]:
        """Positions of the tile's splits, with their fits."""
        if self.family is None:
            yield from _fits(tile, self.table)
            return
        positions = {id(candidate): at for at, candidate in enumerate(self.family.candidates)}
        candidates = [positions[id(candidate)] for candidate in tile.candidates]
        in_tile = np.full(len(tile.plan), -1)
        in_tile[tile.splits] = tile.whole.splits
        for splits, fitted in self.fits:
            places = in_tile[self.family.splits[splits]]
            if (ours := places >= 0).any():
                chosen = (each[ours] for each in fitted)
                yield places[ours], tuple(a[:, candidates] if a.shape[1] > 1 else a for a in chosen)


class FromMoments(FamilyShortcut):
    name = "moments"

    def check(self, request: Request) -> None:
        family = Family(request)
        _require_tall(family, sum(len(branch.columns) for branch in family.recipe().branches))

    def prepare(self, request: Request) -> _State:
        family = Family(request)
        table = family.table()
        _require_tall(family, table.width)
        if _fitted_in_tiles(family):
            return _State(table)
        with threads.limit("blas", 1):
            fits = list(_fits(request, table))
        if len(fits) > 1:
            splits, fitted = zip(*fits, strict=True)
            fits = [(np.concatenate(splits), tuple(map(np.concatenate, zip(*fitted, strict=True))))]
        return _State(table, request, tuple(fits))

    def tiles(self, request: Request) -> list[Tile]:
        family, (candidates, splits) = Family(request), request.whole
        if not _fitted_in_tiles(family):
            return tiles_by_bytes(request, _FITTED_SHARE)
        most = len(candidates)
        if family.shuffled:
            held = max(TILE_BYTES, np.prod(request.data.X.shape)) // (16 * family.outputs * len(request.data))
            most = min(family.shuffles, held)
        parts = [
            Tile(candidates[some], splits[run])
            for some in runs(len(candidates), most)
            for run in runs(len(splits), max(16 * _MANY_SPLITS, -(-len(splits) // _MOST_PASSES)))
        ]
        return [tile.within(part) for part in parts for tile in tiles_by_bytes(request.slice(part))]

    def predict(self, state: _State, tile: Request) -> Predictions:
        answers = Answers(tile, state.table, Family(tile).model())
        with threads.limit("blas", 1):
            for splits, fitted in state.of(tile):
                answers.add(splits, fitted)
        return answers.finish()


def _fits(request: Request, table: Table) -> Iterator[tuple[Array, Fitted]]:
    """Positions of splits, with their fits: leave-one-out by its closed form, and then the rest."""
    family, left = Family(request), np.ones(len(request.splits), bool)
    model, measurer = family.model(), family.measurer(table)
    for splits, fitted in one_out_fits(Fitter(request, table), model, measurer):
        left[splits] = False
        yield splits, fitted
    if len(rest := np.flatnonzero(left)):
        fitter = Fitter(request.slice(Tile(request.whole.candidates, rest)), table)
        yield from ((rest[splits], fitted) for splits, fitted in fitter.fits(model, measurer))


def _fitted_in_tiles(family: Family) -> bool:
    """Whether the fits, or the shuffled targets, are too many to hold at once."""
    request = family.request
    numbers = len(request.candidates) * len(request.splits) * family.outputs * request.data.X.shape[1]
    return bool(family.shuffled or len(request.splits) > _MANY_SPLITS or 32 * numbers > TILE_BYTES)


def _require_tall(family: Family, width: int) -> None:
    if not family.is_tall(width):
        raise Declined(f"{width:,} columns are too many for their cross-products to pay")
