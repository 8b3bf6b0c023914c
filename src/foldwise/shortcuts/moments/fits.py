"""From a request to the fitted models of all its cells."""

from collections.abc import Iterator
from functools import partial
from threading import Lock

import numpy as np

from foldwise.data import Array
from foldwise.request import Request
from foldwise.shortcuts.base import TILE_BYTES
from foldwise.shortcuts.moments.models.base import Fitted, Model
from foldwise.shortcuts.moments.pieces import CACHED, runs
from foldwise.shortcuts.moments.steps.features import Features
from foldwise.shortcuts.moments.steps.filling import Filling
from foldwise.shortcuts.moments.steps.quantiles import training_quantiles
from foldwise.shortcuts.moments.sums.blocks import MOST_BLOCKS, Sets, training_sets
from foldwise.shortcuts.moments.sums.measure import Measurer
from foldwise.shortcuts.moments.sums.moments import Moments
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.spread import spread

_COPIES = 8  # of the blocks' moments, while they are gathered and summed
_FEWEST_BLOCKS = 3


def room(request: Request, size: int) -> int:
    """How many blocks of `size` numbers to hold, within half the data's size. 0 if that is too few."""
    rows, columns = request.data.X.shape
    blocks = max(4 * rows * columns, TILE_BYTES) // (8 * size * _COPIES)
    return int(min(blocks, max(4 * CACHED // size, MOST_BLOCKS))) if blocks >= _FEWEST_BLOCKS else 0


class Fitter:
    """Fits the steps and then the model on each training set. Quantiles are found once for all sets."""

    def __init__(self, request: Request, table: Table) -> None:
        self.request, self.table = request, table
        self.lock = Lock()
        self.ranked: dict[tuple[bytes, tuple[float, ...]], Array] = {}

    def fits(self, model: Model, measurer: Measurer) -> Iterator[tuple[Array, Fitted]]:
        """Positions of splits, with their fits. A split that is left out goes to the real model."""
        blocks = room(self.request, measurer.size)
        unweighted = training_sets(self.request, Measurer(self.table, diagonal=True), blocks)
        for sets in training_sets(self.request, measurer, blocks):
            fit = partial(self._fit, model, sets, None if measurer.weights is None else next(unweighted))
            parts = runs(len(sets.splits), 2 * CACHED // measurer.size)
            yield from filter(None, spread(fit, parts, 8 * len(sets.splits) * measurer.size))

    def features(self, splits: Array, plain: Moments) -> Features:
        """The steps before the model, fitted on training sets with these unweighted moments."""
        quantiles = partial(self._quantiles, splits)
        validated = partial(self.request.plan.validations, self.request.splits[splits])
        return Features(Filling(self.table, plain, quantiles, validated), plain, quantiles)

    def _fit(self, model: Model, sets: Sets, plain: Sets | None, run: slice) -> tuple[Array, Fitted] | None:
        splits, moments = sets.splits[run], sets.moments(run)
        unweighted = (plain.moments(run) if plain else moments).overall()
        features = self.features(splits, unweighted)
        moments = features.transform(moments)
        usable = features.usable & features.precise(model.params.get("fit_intercept", True))
        usable &= np.isfinite(moments.squares + moments.mean).all(axis=(0, 2)) & moments.weight.any(axis=0)
        if not usable.any():
            return None
        if not usable.all():
            splits, moments = splits[usable], moments[:, usable]
            features = self.features(splits, unweighted[usable])
        return splits, model.fit(features, moments)

    def _quantiles(self, splits: Array, numbers: Array, shares: tuple[float, ...]) -> Array:
        def rank(number: int) -> Array:
            return training_quantiles(self.request, self.table.column(number), shares)

        with self.lock:
            if (key := (numbers.tobytes(), shares)) not in self.ranked:
                columns = spread(rank, numbers.tolist(), 8 * self.table.rows * len(numbers))
                self.ranked[key] = np.stack(columns, axis=-1)
        return self.ranked[key][:, splits]
