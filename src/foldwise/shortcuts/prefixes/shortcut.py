"""Walking the tree of the candidates' steps in each fold, and handing the last steps on."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from time import perf_counter

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from foldwise import threads
from foldwise.candidate import Candidate, Step
from foldwise.data import take
from foldwise.plan import Listed, Plan
from foldwise.predictions import Predictions, Tile
from foldwise.request import Fold, Request
from foldwise.shortcuts.base import Declined, Shortcut, require_known, tiles_by_bytes
from foldwise.shortcuts.prefixes import texts
from foldwise.shortcuts.prefixes.rows import Rows
from foldwise.shortcuts.prefixes.sharing import alike, draws
from foldwise.shortcuts.serve import solve

KNOWN = frozenset({"steps", "memory", "verbose", "transform_input"})


@dataclass(frozen=True)
class Prefixes(Shortcut):
    rest: Sequence[Shortcut]  # for the last steps
    name = "prefixes"

    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        steps = candidate.steps
        if len(steps) < 2 or steps[-1].name != candidate.model.steps[-1][0]:
            return None
        if not KNOWN.isdisjoint(candidate.params):
            raise Declined("the search changes the pipeline's own parameters")
        return id(candidate.model), steps[0].key()

    def check(self, request: Request) -> None:
        first = request.candidates[0]
        _require_plain(first.model)
        shared = len(alike(enumerate(request.candidates), 0)) < len(request.candidates)
        # Refitting transforms the scored rows anew for each output.
        once = len(request.candidates) == 1 and len(request.outputs) > 1
        if not (shared or once or texts.countable(first.steps[0], request)):
            raise Declined("no two candidates can share a fit of their first step")
        steps = {step.key(): step for candidate in request.candidates for step in candidate.steps}
        if any(map(_pairwise, steps.values())):
            raise Declined("a step takes a precomputed kernel or distances")

    def prepare(self, request: Request) -> None:
        texts.forget(request.data)

    def tiles(self, request: Request) -> list[Tile]:
        """A fold each. Folds of a last wave that would leave cores idle share their candidates out."""
        folds, cores = request.twins, threads.granted() or 1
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
        for fold in tile.folds():
            _Walk(tile, fold, self.rest, predictions).descend(list(range(len(tile.candidates))), 0, None)
        return predictions


@dataclass(frozen=True)
class _Walk:
    """One fold's way from the raw rows to each candidate's predictions."""

    tile: Request
    fold: Fold
    rest: Sequence[Shortcut]
    predictions: Predictions

    def descend(self, members: list[int], depth: int, rows: Rows | None) -> None:
        """Serve candidates that agree on their first `depth` steps, which have turned out `rows`."""
        candidates = self.tile.candidates
        ended = [member for member in members if len(candidates[member].steps) == depth + 1]
        going = [
            (member, candidates[member]) for member in members if len(candidates[member].steps) > depth + 1
        ]
        try:
            if rows and ended:
                self._finish(ended, rows)
            for group, transformed in self._branches(alike(going, depth), depth, rows):
                self.descend(group, depth + 1, transformed)
        except Declined as reason:
            self.predictions.declined.add(f"{Prefixes.name}: {reason}")

    def _branches(
        self, groups: list[list[int]], depth: int, rows: Rows | None
    ) -> Iterator[tuple[list[int], Rows]]:
        while groups:
            group, began = groups.pop(0), perf_counter()
            candidate = self.tile.candidates[group[0]]
            step, alone = candidate.steps[depth], len(group) == 1
            before = alone or draws(step)
            try:
                # A step may work in place, so all but the last to need these rows get a copy.
                transformed = self._transform(
                    candidate, step, rows.copy() if rows and (groups or not alone) else rows
                )
            except Exception as error:  # refitting shows it to the user
                self.predictions.declined.add(f"{Prefixes.name}: {step.kind.__name__} raised {error!r}")
                continue
            if not alone and draws(step) != before:
                groups.insert(0, group[1:])
                group = group[:1]
            self.predictions.seconds[np.array(group)[:, None], self.fold.splits, 0] += (
                perf_counter() - began
            ) / len(group)
            yield group, transformed

    def _transform(self, candidate: Candidate, step: Step, rows: Rows | None) -> Rows:
        data, fold = self.tile.data_for(candidate), self.fold
        if rows is None:
            if texts.countable(step, self.tile) and (counted := texts.vectorise(step, self.tile.data, fold)):
                return Rows(*counted)
            rows = Rows(take(data.X, fold.train), take(data.X, fold.rows))
        return rows.through(step, take(data.y, fold.train))

    def _finish(self, members: list[int], rows: Rows) -> None:
        """Solve for the last steps, as bare models on one split of the transformed rows."""
        X, order = rows.stacked(), np.concatenate([self.fold.train, self.fold.rows])
        train, scored = np.split(np.arange(len(order)), [len(self.fold.train)])
        plan = Plan((Listed(((train, scored),)),), len(order))
        by_target: dict[int, list[int]] = {}
        for member in members:
            by_target.setdefault(id(self.tile.candidates[member].shuffle), []).append(member)
        for group in by_target.values():
            candidates = [self.tile.candidates[member] for member in group]
            data = self.tile.data_for(candidates[0]).take_roles(order, X)
            self._keep(
                group, solve(Request(data, _last_steps(candidates), plan, self.tile.outputs), self.rest)
            )

    def _keep(self, group: list[int], solved: Predictions) -> None:
        for output, values in solved.values.items():
            for position in np.flatnonzero(solved.succeeded).tolist():
                self.predictions.write(output, group[position], self.fold.at, values[position])
        for split in self.fold.splits[:, None]:
            self.predictions.absorb(Tile(np.array(group), split), solved)


def _last_steps(candidates: list[Candidate]) -> tuple[Candidate, ...]:
    steps = [candidate.steps[-1] for candidate in candidates]
    bare = {id(step.template): Candidate(step.template) for step in steps}
    return tuple(bare[id(step.template)].vary(step.changes) for step in steps)


def _require_plain(pipeline: Pipeline) -> None:
    whole = Step("", pipeline)
    require_known(whole, KNOWN)
    if whole.params["verbose"] is not False or whole.params["transform_input"] is not None:
        raise Declined("the pipeline sets verbose or transform_input")


def _pairwise(step: Step) -> bool:
    model = step.build() if step.changes else step.template
    return hasattr(model, "__sklearn_tags__") and bool(get_tags(model).input_tags.pairwise)
