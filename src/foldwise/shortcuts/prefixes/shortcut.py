"""Claiming pipelines whose candidates start alike."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from foldwise import threads
from foldwise.candidate import Candidate, is_pairwise
from foldwise.fitting.steering.stopping import last_model, stopping_share
from foldwise.predictions import Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts.base import Declined, Shortcut, tiles_by_bytes
from foldwise.shortcuts.logistic.shortcut import is_logistic
from foldwise.shortcuts.prefixes import texts
from foldwise.shortcuts.prefixes.sharing import alike, configured
from foldwise.shortcuts.prefixes.walk import Walk, last_steps


@dataclass(frozen=True)
class Prefixes(Shortcut):
    rest: Sequence[Shortcut]  # are offered the last steps, before those are refitted
    name = "prefixes"

    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        return (id(candidate.model), candidate.steps[0].key()) if len(candidate.steps) > 1 else None

    def check(self, request: Request) -> None:
        candidates, data = request.candidates, request.data
        first = candidates[0].steps[0]
        shared = len(alike(request, range(len(candidates)), 0)) < len(candidates)
        if not (shared or _retransforms(request) or texts.countable(first, request)):
            raise Declined("no two candidates can share a fit of their first step")
        if is_pairwise(configured(first)):
            raise Declined("the features are a precomputed kernel")
        for step in {candidate.steps[-1].key(): candidate.steps[-1] for candidate in candidates}.values():
            model = configured(step)
            if is_pairwise(model):
                raise Declined("the last step takes a precomputed kernel")
            if data.seed is not None and stopping_share(last_model(model), data) is not None:
                raise Declined("the last step stops early, on rows that the steps before it must not see")

    def prepare(self, request: Request) -> None:
        texts.forget(request.data)

    def tiles(self, request: Request) -> list[Tile]:
        """A fold each. Real fits in a last wave that would leave cores idle are shared out among them."""
        folds, cores = request.twins, 1 if self._handed_on(request) else threads.granted() or 1
        candidates, last = request.whole.candidates, len(folds) % cores
        least = ceil(len(candidates) / len(tiles_by_bytes(request)[0].candidates))
        counts = [least] * (len(folds) - last) + [max(least, cores // max(last, 1))] * last
        return [
            Tile(batch, splits)
            for splits, count in zip(folds, counts, strict=True)
            for batch in np.array_split(candidates, min(count, len(candidates)))
        ]

    def predict(self, state: None, tile: Request) -> Predictions:
        predictions = tile.blank()
        # These have been through the shortcut that would take their last step, scaler and all.
        rest = () if all(map(is_logistic, tile.candidates)) else self.rest
        for fold in tile.folds():
            Walk(tile, fold, rest, predictions).descend(list(range(len(tile.candidates))))
        return predictions

    def _handed_on(self, request: Request) -> bool:
        bare = replace(request, candidates=last_steps(request.candidates))
        with suppress(Declined):
            return any(shortcut.family(bare.candidates[0], bare) is not None for shortcut in self.rest)
        return False


def _retransforms(request: Request) -> bool:
    """Refitting transforms the scored rows anew for each output, which only scaling an array does cheaply."""
    modules = (step.kind.__module__ for step in request.candidates[0].steps[:-1])
    scaling = all(module.startswith("sklearn.preprocessing") for module in modules)
    cheap = scaling and isinstance(request.data.X, np.ndarray)
    return len(request.candidates) == 1 and len(request.outputs) > 1 and not cheap
