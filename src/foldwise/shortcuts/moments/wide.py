"""Ridge on too many columns to keep their cross-products: one matrix a fold serves every alpha."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from foldwise.candidate import Candidate
from foldwise.data import Array
from foldwise.predictions import Predictions, Tile
from foldwise.request import Request
from foldwise.shortcuts.base import TILE_BYTES, Declined, tiles_by_bytes
from foldwise.shortcuts.moments.answers import Answers
from foldwise.shortcuts.moments.family import Family, FamilyShortcut
from foldwise.shortcuts.moments.fits import Fitter
from foldwise.shortcuts.moments.models.base import Fitted, Model, linear, worst_condition
from foldwise.shortcuts.moments.models.ridge import RidgeModel
from foldwise.shortcuts.moments.models.solvers import solve_shifted
from foldwise.shortcuts.moments.pieces import runs
from foldwise.shortcuts.moments.sums.moments import centre, nonzero
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.spread import spread


class WideRidge(FamilyShortcut):
    name = "wide ridge"

    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        if not candidate.steps or candidate.steps[-1].label not in RidgeModel.kinds:
            return None
        shape: tuple[int, ...] = getattr(request.data.X, "shape", ())
        if len(shape) != 2 or Family(replace(request, candidates=(candidate,))).is_tall(shape[1]):
            return None
        return super().family(candidate, request)

    def check(self, request: Request) -> None:
        if any(branch.encoder for branch in Family(request).recipe().branches):
            raise Declined("some columns are one-hot encoded")

    def prepare(self, request: Request) -> Table:
        return Family(request).table()

    def tiles(self, request: Request) -> list[Tile]:
        candidates, splits = request.whole
        most = TILE_BYTES // (8 * Family(request).outputs * max(request.data.X.shape))
        parts = [Tile(candidates[some], splits) for some in runs(len(candidates), most)]
        return [tile.within(part) for part in parts for tile in tiles_by_bytes(request.slice(part))]

    def predict(self, state: Table, tile: Request) -> Predictions:
        family = Family(tile)
        model, targets, weights = family.model(), family.targets(), family.weights()
        answers, fitter = Answers(tile, state, model), Fitter(tile, state)

        def answer(split: Array) -> None:
            if fitted := _fit(fitter, model, targets, weights, split):
                answers.add(split, fitted)

        spread(answer, list(tile.whole.splits[:, None]), len(tile.splits) * state.rows * state.width)
        return answers.finish()


def _fit(fitter: Fitter, model: Model, targets: Array, weights: Array | None, split: Array) -> Fitted | None:
    request, table, centres = fitter.request, fitter.table, model.params["fit_intercept"]
    train = request.plan.train(request.splits[split[0]])
    plain, values = centre(table.read(train[None]), None, 0)
    features = fitter.features(split, plain)
    if not (features.usable & features.precise(centres)).all() or not np.isfinite(features.variance).all():
        return None
    values = table.fill_in(values, features.filling.fills)[0]
    values *= features.scale * ~features.flat
    # The model sees the values less `shift`. They are the features less their offsets and less `mean`.
    mean, targets = (features.mean * features.scale)[0], targets[train]
    shares = np.ones(len(train)) if weights is None else weights[train]
    level = shares @ targets / shares.sum() * centres
    shift = -mean - features.offset[0]
    if centres:
        shift = 0 * mean if weights is None else shares @ values / shares.sum()
    roots = np.sqrt(shares)[:, None]
    if weights is not None or not centres:
        values -= shift
        values *= roots
    coef = _solve(values, (targets - level) * roots, roots * centres, model.each("alpha"), table)
    shape = 1, len(model.settings) * model.targets, -1
    return linear(features, coef.reshape(*shape, table.width), (level - coef @ (mean + shift)).reshape(shape))


def _solve(values: Array, targets: Array, void: Array, alphas: Array, table: Table) -> Array:
    """Through the products of the rows or of the columns, whichever are fewer.

    Centring has taken the direction `void` out of both values and targets. Filling it up again changes
    no solution, and lets small alphas pass.
    """
    worst = worst_condition(table)
    if len(values) >= table.width:
        return solve_shifted((values.T @ values)[None], (values.T @ targets)[None], alphas, worst)
    size = np.einsum("rc,rc->", values, values)
    faint = alphas < 100 * np.finfo(table.dtype).eps * size  # the real solver may warn of these
    if faint.all():
        raise Declined("alpha is too small for the precision of so many columns")
    kernel = values @ values.T
    kernel += void * void.T * (size / len(kernel) / nonzero(void.T @ void))
    duals = solve_shifted(kernel[None], targets[None], alphas, worst, worst)
    duals[:, faint] = np.nan
    return np.asarray(duals.reshape(-1, len(values)) @ values).reshape(1, len(alphas), -1, table.width)
