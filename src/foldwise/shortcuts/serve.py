"""Sharing a request out among the shortcuts until every cell has an answer."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

from foldwise.data import Array
from foldwise.predictions import Failure, Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts.base import Declined, Shortcut


@dataclass(frozen=True, eq=False)
class Claim:
    """A family of candidates, and the shortcut that takes it."""

    shortcut: Shortcut
    tile: Tile
    later: Sequence[Shortcut]  # for whatever it leaves unanswered


@dataclass(frozen=True, eq=False)
class Job:
    """One tile of a claim, ready to run anywhere that has the request."""

    claim: Claim
    tile: Tile
    state: Any = None
    seconds: float = 0.0  # each cell's share of the time that the state took

    def run(self, tile: Request) -> Predictions:
        shortcut, began = self.claim.shortcut, perf_counter()
        try:
            predictions = shortcut.predict(self.state, tile)
        except Exception as error:
            if not self.claim.later:
                raise
            # Refitting then shows what the user's own model makes of these rows, errors included.
            predictions = tile.blank()
            predictions.declined.add(reason(shortcut, error))
        answered = int(predictions.answered.sum())
        if not predictions.seconds.any():
            predictions.seconds[..., 0] = self.seconds + (perf_counter() - began) / predictions.answered.size
        predictions.served[shortcut.name] += answered
        return predictions

    def lost(self, tile: Request) -> Predictions:
        """The outcome of a job that kills its process. Refitting its cells finds the one at fault."""
        predictions, cause = tile.blank(), "its worker process died twice, by a crash or for lack of memory"
        if self.claim.later:
            predictions.declined.add(f"{self.claim.shortcut.name}: {cause}")
        else:
            predictions.answered[:] = True
            cells = product(range(len(tile.candidates)), range(len(tile.splits)))
            predictions.failures = dict.fromkeys(cells, Failure(ChildProcessError(cause), cause))
        return predictions


Done: TypeAlias = Callable[[Job, Request, Predictions], None]
Execute: TypeAlias = Callable[[Request, list[Job], Done], None]


def claims(
    request: Request, tile: Tile, shortcuts: Sequence[Shortcut], declined: set[str]
) -> Iterator[Claim]:
    """Offer each candidate to the shortcuts in order, and add the reasons of those that decline."""
    if request.watch or request.data.fit_params or request.data.truth is None:
        shortcuts = shortcuts[-1:]
    part, left = request.slice(tile), list(range(len(tile.candidates)))
    for rank, shortcut in enumerate(shortcuts):
        families: dict[Hashable, list[int]] = {}
        for position in left:
            try:
                if (key := shortcut.family(part.candidates[position], part)) is not None:
                    families.setdefault(key, []).append(position)
            except Exception as error:
                declined.add(reason(shortcut, error))
        taken: set[int] = set()
        for members in families.values():
            claim = Claim(shortcut, Tile(tile.candidates[members], tile.splits), shortcuts[rank + 1 :])
            try:
                shortcut.check(request.slice(claim.tile))
            except Exception as error:
                declined.add(reason(shortcut, error))
            else:
                taken.update(members)
                yield claim
        left = [position for position in left if position not in taken]


def serve(
    request: Request,
    wanted: Array,
    shortcuts: Sequence[Shortcut],
    execute: Execute,
    done: Done,
    prepare: bool = True,
) -> set[str]:
    """Run jobs until `done` has had an answer for each wanted cell. Returns why shortcuts declined.

    Without `prepare`, the jobs come with no state, which `execute` then makes where they run.
    """
    declined: set[str] = set()
    pending = [(tile, shortcuts) for tile in rectangles(wanted)]
    unanswered: dict[Claim, list[Tile]] = {}

    def finish(job: Job, tile: Request, predictions: Predictions) -> None:
        done(job, tile, predictions)
        for left in rectangles(~predictions.answered):
            unanswered.setdefault(job.claim, []).append(left.within(job.tile))

    while pending:
        jobs = [job for tile, offered in pending for job in _jobs(request, tile, offered, declined, prepare)]
        execute(request, jobs, finish)
        # Joined by claim, so that neither the tiling nor the order of finishing shapes what comes next.
        pending = [
            (tile, claim.later) for claim, tiles in unanswered.items() for tile in _joined(claim, tiles)
        ]
        unanswered.clear()
    return declined


def solve(request: Request, shortcuts: Sequence[Shortcut]) -> Predictions:
    """Answer a whole request in the calling thread, as a shortcut does with what is left of a pipeline."""
    whole = request.blank()
    whole.declined |= serve(
        request,
        ~whole.answered,
        shortcuts,
        run_inline,
        lambda job, tile, part: request.paste(whole, job.tile, part),
    )
    return whole


def run_inline(request: Request, jobs: list[Job], done: Done) -> None:
    for job in jobs:
        tile = request.slice(job.tile)
        done(job, tile, job.run(tile))


def _jobs(
    request: Request, tile: Tile, shortcuts: Sequence[Shortcut], declined: set[str], prepare: bool
) -> Iterator[Job]:
    for claim in claims(request, tile, shortcuts, declined):
        family, began = request.slice(claim.tile), perf_counter()
        try:
            state = claim.shortcut.prepare(family) if prepare else None
            share = (perf_counter() - began) / (len(family.candidates) * len(family.splits))
            parts = claim.shortcut.tiles(family)
        except Exception as error:
            if not claim.later:
                raise
            declined.add(reason(claim.shortcut, error))
            yield from _jobs(request, claim.tile, claim.later, declined, prepare)
        else:
            yield from (Job(claim, part.within(claim.tile), state, share) for part in parts)


def _joined(claim: Claim, tiles: list[Tile]) -> list[Tile]:
    candidates, splits = claim.tile
    cells = np.zeros((len(candidates), len(splits)), bool)
    for tile in tiles:
        cells[candidates.searchsorted(tile.candidates)[:, None], splits.searchsorted(tile.splits)] = True
    return [part.within(claim.tile) for part in rectangles(cells)]


def rectangles(cells: Array) -> list[Tile]:
    """Cover the marked cells with a tile for each set of candidates that lack the same splits."""
    alike: dict[bytes, list[int]] = {}
    for candidate in np.flatnonzero(cells.any(axis=1)).tolist():
        alike.setdefault(cells[candidate].tobytes(), []).append(candidate)
    return [Tile(np.array(members), np.flatnonzero(cells[members[0]])) for members in alike.values()]


def reason(shortcut: Shortcut, error: Exception) -> str:
    return f"{shortcut.name}: {error if isinstance(error, Declined) else repr(error)}"
