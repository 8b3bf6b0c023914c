"""The shortcut for tables with more rows than columns."""

import warnings
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from foldwise.candidate import Candidate
from foldwise.data import Array, take
from foldwise.predictions import Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts.base import TILE_BYTES, Declined, Shortcut, tiles_by_bytes
from foldwise.shortcuts.moments.answers import Answers
from foldwise.shortcuts.moments.bayes import Bayes
from foldwise.shortcuts.moments.columns import require_table
from foldwise.shortcuts.moments.discriminant import Discriminant
from foldwise.shortcuts.moments.fits import Fitter, room
from foldwise.shortcuts.moments.lasso import LassoModel
from foldwise.shortcuts.moments.least_squares import LeastSquares
from foldwise.shortcuts.moments.measure import Gauge
from foldwise.shortcuts.moments.model import Fitted, Model
from foldwise.shortcuts.moments.pieces import runs
from foldwise.shortcuts.moments.pls import PartialLeastSquares
from foldwise.shortcuts.moments.recipe import Recipe, read_recipe
from foldwise.shortcuts.moments.ridge import RidgeModel
from foldwise.shortcuts.moments.rules import require
from foldwise.shortcuts.moments.table import Table

MODELS: dict[type, type[Model]] = {
    kind: model
    for model in (RidgeModel, LeastSquares, LassoModel, PartialLeastSquares, Discriminant, Bayes)
    for kind in model.kinds
}
_SHUFFLES = 64  # in one tile, where they are so many more columns
_MANY_SPLITS = 1024  # from here on, tiles fit their own splits, side by side


@dataclass(frozen=True, eq=False)
class _State:
    """The table, and the family's fits where they are worth keeping for its tiles."""

    table: Table
    family: Request | None = None
    fits: tuple[tuple[Array, Fitted], ...] = ()

    def of(self, tile: Request) -> Iterator[tuple[Array, Fitted]]:
        assert self.family is not None
        positions = {id(candidate): at for at, candidate in enumerate(self.family.candidates)}
        candidates = [positions[id(candidate)] for candidate in tile.candidates]
        in_tile = np.full(len(tile.plan), -1)
        in_tile[tile.splits] = tile.whole.splits
        for splits, fitted in self.fits:
            places = in_tile[self.family.splits[splits]]
            if (ours := places >= 0).any():
                chosen = (each[ours] for each in fitted)
                yield places[ours], tuple(a[:, candidates] if a.shape[1] > 1 else a for a in chosen)


class FromMoments(Shortcut):
    name = "moments"

    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        if not candidate.steps or (model := MODELS.get(candidate.steps[-1].kind)) is None:
            return None
        *before, last = candidate.steps
        require(last, model.kinds[last.kind])
        # A family varies either the parameters or the shuffle, so that no fit is made in vain.
        varied = model.varied if candidate.shuffle is None else ()
        return *(step.key() for step in before), last.key(*varied), candidate.shuffle is None

    def check(self, request: Request) -> None:
        recipe = self.recipe(request)
        _require_tall(request, sum(len(branch.columns) for branch in recipe.branches))

    def recipe(self, request: Request) -> Recipe:
        data, steps = request.data, request.candidates[0].steps
        model = MODELS[steps[-1].kind]
        assert data.truth is not None
        if data.truth.task != ("classification" if model.classifies else "regression"):
            raise Declined(f"the task is {data.truth.task}")
        if not set(request.outputs) <= set(model.outputs):
            raise Declined("the model lacks an output that is asked for")
        if data.weight is not None and not model.weighs:
            raise Declined("the model takes no weights")
        require_table(data.X)
        return read_recipe(steps[:-1], data.X)

    def table(self, request: Request) -> Table:
        weight = request.data.weight
        if weight is not None and not weight.min() >= 0:
            raise Declined("some weights are negative")
        table = Table(self.recipe(request), request.data.X)
        if table.encoded or table.recipe.sparse_below <= 1:
            _try_steps(request)
        return table

    def prepare(self, request: Request) -> _State:
        table = self.table(request)
        _require_tall(request, table.width)
        if _fitted_in_tiles(request):
            return _State(table)
        return _State(table, request, tuple(_fits(request, table)))

    def tiles(self, request: Request) -> list[Tile]:
        candidates, splits = request.whole
        if not _fitted_in_tiles(request):
            return tiles_by_bytes(request)
        most = len(candidates)
        if request.candidates[0].shuffle:
            classifies = MODELS[request.candidates[0].steps[-1].kind].classifies
            most = (
                1 if classifies else min(_SHUFFLES, TILE_BYTES // (8 * _outputs(request) * len(request.data)))
            )
        parts = [
            Tile(candidates[some], splits[run])
            for some in runs(len(candidates), most)
            for run in runs(len(splits), max(8 * _MANY_SPLITS, len(splits) // 16))
        ]
        return [tile.within(part) for part in parts for tile in tiles_by_bytes(request.slice(part))]

    def predict(self, state: _State, tile: Request) -> Predictions:
        answers = Answers(tile, state.table, _model(tile))
        for splits, fitted in state.of(tile) if state.family else _fits(tile, state.table):
            answers.add(splits, fitted)
        return answers.finish()

    def threadsafe(self, request: Request) -> bool:
        return True


def _model(request: Request) -> Model:
    candidates = request.candidates
    model = MODELS[candidates[0].steps[-1].kind]
    if candidates[0].shuffle:
        return model([candidates[0].steps[-1].params], len(candidates))
    return model([candidate.steps[-1].params for candidate in candidates], 1)


def _fits(request: Request, table: Table) -> Iterator[tuple[Array, Fitted]]:
    model, weights, targets = _model(request), request.data.weight, read_targets(request)
    if model.classifies:
        gauge = Gauge(table, model.diagonal, weights, labels=targets[:, 0], classes=_outputs(request))
    else:
        gauge = Gauge(table, model.diagonal, weights, targets)
    return Fitter(request, table).fits(model, gauge)


def read_targets(request: Request) -> Array:
    """Rows x columns: the target, or each candidate's shuffle of it."""
    assert request.data.truth is not None
    values = request.data.truth.values
    values = values.reshape(len(values), -1)
    shuffles = [values.take(each.shuffle(), axis=0) for each in request.candidates if each.shuffle]
    return np.hstack(shuffles) if shuffles else values


def _outputs(request: Request) -> int:
    truth = request.data.truth
    assert truth is not None
    return truth.values[:1].size if truth.classes is None else len(truth.classes)


def _fitted_in_tiles(request: Request) -> bool:
    fits = len(request.candidates) * len(request.splits) * _outputs(request) * request.data.X.shape[1]
    shuffled = request.candidates[0].shuffle is not None
    return shuffled or len(request.splits) > _MANY_SPLITS or 16 * fits > TILE_BYTES


def _require_tall(request: Request, width: int) -> None:
    model, outputs = MODELS[request.candidates[0].steps[-1].kind], _outputs(request)
    if model.classifies:
        size = outputs * width * (2 if model.diagonal else width + 1)
    else:
        joint = width + outputs * (
            min(len(request.candidates), _SHUFFLES) if request.candidates[0].shuffle else 1
        )
        size = joint * (joint + 1)
    most = max(request.plan.train_sizes[request.splits].max(), 64)
    if model.cheap:
        most = min(most, 200 * len(request.candidates) * len(request.splits))
    if not room(request, size) or (width > most and not model.diagonal):
        raise Declined(f"{width:,} columns are too many for their cross-products to pay")


def _try_steps(request: Request) -> None:
    """Steps that pick and encode columns can be wrong in many ways, which a run on one row brings out."""
    row = request.plan.train(request.splits[0])[:1]
    with warnings.catch_warnings(action="ignore"):
        request.candidates[0].build()[:-1].fit_transform(take(request.data.X, row))
