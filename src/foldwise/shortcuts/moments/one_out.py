"""Leave-one-out for Ridge and least squares, with one inverse for thousands of rows.

Without a row, the cross-products lose a term of rank one, and a scaler's variances, which weigh the
penalty, shift a little. The first has a closed form, and a few rounds of substitution settle the second.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.preprocessing import StandardScaler

from foldwise.data import Array
from foldwise.plan import Partition, Segments
from foldwise.shortcuts.moments.fits import Fitter, room
from foldwise.shortcuts.moments.models.base import Fitted, Model, Products, Regressor
from foldwise.shortcuts.moments.models.least_squares import LeastSquares
from foldwise.shortcuts.moments.models.ridge import RidgeModel
from foldwise.shortcuts.moments.models.solvers import diagonal
from foldwise.shortcuts.moments.pieces import CACHED, runs
from foldwise.shortcuts.moments.sums.blocks import MOST_BLOCKS, leaving_out
from foldwise.shortcuts.moments.sums.measure import Measurer
from foldwise.shortcuts.moments.sums.moments import Moments, centre, nonzero

_MOST_SWAY = 0.8  # of one row over any direction; a row with more is taken the general way
_MOST_INFLATION = 1e5  # an explicit inverse loses digits sooner than a solver does
_ROUNDS = 30


def one_out_fits(fitter: Fitter, model: Model, measurer: Measurer) -> Iterator[tuple[Array, Fitted]]:
    """Fits for as many of the splits as this way suits, which may be none."""
    request, table = fitter.request, fitter.table
    if not isinstance(model, RidgeModel | LeastSquares) or not _suits(fitter, model, measurer):
        return
    ((each, folds),) = request.plan.by_round(request.splits)
    assert isinstance(each, Partition)
    rows = each.validations(folds).rows
    numbers = table.width * len(model.settings) * measurer.outputs
    parts = runs(len(rows), min(max(CACHED // numbers, 64), (len(rows) + 1) // 2))
    batches = Segments(rows, np.array([0, *(part.stop for part in parts)]))
    for sets in leaving_out(
        np.arange(len(parts)), batches, each, folds, measurer, room(request, measurer.size)
    ):
        for at, batch in enumerate(sets.splits.tolist()):
            splits = np.arange(parts[batch].start, parts[batch].stop)
            with np.errstate(all="ignore"):
                fitted = _fit(fitter, model, measurer, splits, rows[splits], sets.moments(slice(at, at + 1)))
            sound = np.isfinite(fitted[1]).all(axis=(1, 2))
            if sound.any():
                yield splits[sound], tuple(array[sound] for array in fitted)


def _suits(fitter: Fitter, model: Model, measurer: Measurer) -> bool:
    request, table, plan = fitter.request, fitter.table, fitter.request.plan
    scalers = [*table.recipe.scalers, *(step for branch in table.recipe.branches for step in branch.scalers)]
    return bool(
        len(request.splits) > MOST_BLOCKS
        and [type(each) for each in plan.rounds] == [Partition]
        and (plan.validation_sizes[request.splits] == 1).all()
        and measurer.weights is None
        and model.params["fit_intercept"]
        and table.width == len(table.origin)
        and all(step.kind is StandardScaler for step in scalers)
    )


def _fit(
    fitter: Fitter, model: Regressor, measurer: Measurer, splits: Array, rows: Array, rest: Moments
) -> Fitted:
    """`rest` has all other rows. No sum of targets that a fit reads ever holds that of its own row."""
    assert measurer.targets is not None
    width, values = fitter.table.width, fitter.table.read(rows)
    columns = Moments(rest.weight, *(array[..., :width] for array in rest.arrays[1:]))
    whole = columns + centre(values[None, None].copy(), None, width)[0]
    features = fitter.features(splits[:1], whole.overall())
    count, mean, level = whole.weight.item(), whole.mean[0, 0], rest.mean[0, 0, width:]
    # Scaled for one row fewer, the whole set's penalty is the one that each row then lowers.
    scaled = _standardised(fitter)
    scale = (features.scale * ~features.flat)[0] * np.where(scaled, np.sqrt(1 - 1 / count), 1)
    gram = whole.cross[0] * np.outer(scale, scale)
    inverse = model.solve(
        features, Products(whole.weight[0], gram.copy(), np.eye(width)[None], np.ones((1, width)))
    )[0]
    alphas = np.array([params.get("alpha", 0) for params in model.settings], float)
    gaps, targets = (values - mean) * scale, measurer.targets[rows] - level
    others = _others(targets) / (count - 1)
    cross = _others(targets[:, :, None] * gaps[:, None]) + others[:, :, None] * gaps[:, None]
    cross += rest.cross[0, 0, :, width:].T * scale
    lost = gaps * np.sqrt(count / (count - 1))
    coef = _solve(inverse, cross, lost, alphas[:, None, None] * (lost**2 * (scaled / (count - 1))))
    coef[:, :, (lost**2 > _MOST_SWAY * nonzero(diagonal(gram))).any(axis=1)] = np.nan
    coef[(diagonal(inverse) * (diagonal(gram) + alphas[:, None])).sum(axis=1) > _MOST_INFLATION] = np.nan
    # The scaler's rule for constant columns must be far from applying, with any one row or without it.
    faint = (1e-14 * count * (mean + features.origin)) ** 2 > features.variance
    if not (features.usable & features.precise(True)).all() or (faint & ~features.flat).any():
        coef[:] = np.nan
    intercept = np.einsum("atrc,rc->rat", coef, gaps / (count - 1) - mean * scale) + (level + others)[:, None]
    coef = (coef * scale).transpose(2, 0, 1, 3)
    shape = len(rows), len(alphas) * model.targets, -1
    return coef.reshape(*shape, width), intercept.reshape(shape)


def _standardised(fitter: Fitter) -> Array:
    """Whether each column is divided by its spread."""
    table = fitter.table
    scaled = np.zeros(table.width, bool)
    for branch, columns in table.numeric.items():
        scaled[columns] = any(step.params["with_std"] for step in (*branch.scalers, *table.recipe.scalers))
    return scaled


def _solve(inverse: Array, cross: Array, lost: Array, relief: Array) -> Array:
    """Alphas x targets x rows x columns, for matrices that lack `lost` squared and a diagonal of `relief`."""
    image = (lost @ inverse)[:, None]
    free = 1 - np.vecdot(image, lost)
    free[free < 1 - _MOST_SWAY] = np.nan

    def divided(right: Array) -> Array:
        return np.asarray(right @ inverse[:, None] + image * (np.vecdot(right, image) / free)[..., None])

    coef = step = divided(cross.swapaxes(0, 1))
    enough = 1e-24 * np.vecdot(coef, coef)
    moving = np.full(free.shape, relief.any())
    for _ in range(_ROUNDS):
        if not moving.any():
            break
        step = divided(relief[:, None] * step)
        coef += step
        moving = np.vecdot(step, step) > enough
    coef[np.broadcast_to(moving, enough.shape)] = np.nan
    return coef


def _others(terms: Array) -> Array:
    """For each term, the sum of those before it and of those after it."""
    sums = np.zeros_like(terms)
    np.cumsum(terms[:-1], axis=0, out=sums[1:])
    sums[:-1] += np.cumsum(terms[:0:-1], axis=0)[::-1]
    return sums
