"""One fold's way down the tree of the candidates' steps, from the raw rows to predictions."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from time import perf_counter
from typing import Any

import numpy as np

from foldwise.candidate import Candidate, Step
from foldwise.data import take
from foldwise.plan import Listed, Plan
from foldwise.predictions import Predictions, Tile
from foldwise.request import Fold, Request
from foldwise.shortcuts.base import Shortcut
from foldwise.shortcuts.calls import calls
from foldwise.shortcuts.prefixes import texts
from foldwise.shortcuts.prefixes.rows import Rows
from foldwise.shortcuts.prefixes.sharing import alike, draws
from foldwise.shortcuts.refit import Refit
from foldwise.shortcuts.serve import solve


@dataclass(frozen=True)
class Walk:
    tile: Request
    fold: Fold
    rest: Sequence[Shortcut]  # for the last steps
    predictions: Predictions

    def descend(self, members: list[int], depth: int = 0, rows: Rows | None = None) -> None:
        """Serve candidates that agree on their first `depth` steps, which have turned out `rows`."""
        going = [member for member in members if len(self.tile.candidates[member].steps) > depth + 1]
        if rows and (ended := sorted(set(members).difference(going))):
            self._finish(ended, rows)
        for group, transformed in self._branches(alike(self.tile, going, depth), depth, rows):
            self.descend(group, depth + 1, transformed)

    def _branches(
        self, groups: list[list[int]], depth: int, rows: Rows | None
    ) -> Iterator[tuple[list[int], Rows]]:
        while groups:
            group, began = groups.pop(0), perf_counter()
            candidate = self.tile.candidates[group[0]]
            step, alone = candidate.steps[depth], len(group) == 1
            before = None if alone else draws(step)
            # A step may work in place, so it gets a copy while another may yet need these rows.
            given = deepcopy(rows) if groups or before is not None else rows
            try:
                transformed = self._transform(candidate, step, given)
            except Exception as error:  # refitting shows it to the user
                self.predictions.declined.add(f"prefixes: {step.kind.__name__} raised {error!r:.200}")
                continue
            if before is not None and draws(step) != before:
                group, groups = group[:1], [group[1:], *groups]
            share = (perf_counter() - began) / len(group)
            self.predictions.seconds[np.array(group)[:, None], self.fold.splits, 0] += share
            yield group, transformed

    def _transform(self, candidate: Candidate, step: Step, rows: Rows | None) -> Rows:
        data, fold = self.tile.data, self.fold
        if rows is None:
            scored = [fold.rows[call] for call in calls(self.tile, fold)]
            if texts.countable(step, self.tile) and (
                counted := texts.vectorise(step, data, fold.train, scored)
            ):
                return counted
            rows = Rows(take(data.X, fold.train), tuple(take(data.X, each) for each in scored))
        return rows.through(step, self.tile.data_for(candidate), fold.train)

    def _finish(self, members: list[int], rows: Rows) -> None:
        """Solve for the last steps, as bare models on one split of the transformed rows."""
        X = rows.stacked() if self.rest else None
        order = np.concatenate([self.fold.train, self.fold.rows])
        shortcuts = (*(() if X is None else self.rest), _RefitOn(rows))
        train, scored = np.split(np.arange(len(order)), [len(self.fold.train)])
        plan = Plan((Listed(((train, scored),)),), len(order))
        by_target: dict[int, list[int]] = {}
        for member in members:
            by_target.setdefault(id(self.tile.candidates[member].shuffle), []).append(member)
        for group in by_target.values():
            candidates = [self.tile.candidates[member] for member in group]
            data = self.tile.data_for(candidates[0]).take_roles(order, X)
            self._keep(
                group, solve(Request(data, last_steps(candidates), plan, self.tile.outputs), shortcuts)
            )
        self.predictions.notes.update(rows.notes)

    def _keep(self, group: list[int], solved: Predictions) -> None:
        if len(self.fold.splits) > 1:
            # Refitting finds out which of the splits a failure belongs to.
            solved = replace(solved, answered=solved.succeeded, failures={})
        for output, values in solved.values.items():
            for position in np.flatnonzero(solved.succeeded).tolist():
                self.predictions.write(output, group[position], self.fold.at, values[position])
        for split in self.fold.splits[:, None]:
            self.predictions.absorb(Tile(np.array(group), split), solved)


@dataclass(frozen=True)
class _RefitOn(Refit):
    """Stacking may change the rows' order in memory, or their sparse format, and so how a real fit rounds."""

    rows: Rows

    def calls(self, tile: Request, fold: Fold) -> list[slice]:
        return [slice(*bounds) for bounds in pairwise(accumulate(self.rows.sizes[1:], initial=0))]

    def predict(self, state: Any, tile: Request) -> Predictions:
        return super().predict(state, replace(tile, data=replace(tile.data, X=self.rows)))


def last_steps(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    steps = [candidate.steps[-1] for candidate in candidates]
    bare = {id(step.template): Candidate(step.template) for step in steps}
    return tuple(bare[id(step.template)].vary(step.changes) for step in steps)
