"""Reducing a tile's predictions to scores, within a bounded memory."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil
from typing import TypeAlias

import numpy as np

from foldwise.data import Array
from foldwise.predictions import Predictions
from foldwise.request import Request
from foldwise.shortcuts.base import TILE_BYTES

# Reduces a tile's predictions to an array of candidates x splits x anything.
Scorer: TypeAlias = Callable[[Request, Predictions], Array]

_AT_ONCE = 2 * TILE_BYTES


def scores_of(score: Scorer, tile: Request, part: Predictions) -> Array:
    """A metric needs a few times the memory of what it scores, so a large tile goes in parts."""
    size, count = sum(values.nbytes for values in part.values.values()), len(tile.candidates)
    if size <= _AT_ONCE or part.failures:
        return score(tile, part)
    step = ceil(count / ceil(size / _AT_ONCE))
    return np.concatenate([score(*_some(tile, part, slice(at, at + step))) for at in range(0, count, step)])


def _some(tile: Request, part: Predictions, candidates: slice) -> tuple[Request, Predictions]:
    values = {output: each[candidates] for output, each in part.values.items()}
    return tile.recast(tile.candidates[candidates]), replace(
        part, answered=part.answered[candidates], seconds=part.seconds[candidates], values=values
    )
