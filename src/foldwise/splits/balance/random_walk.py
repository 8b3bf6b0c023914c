"""Every class in every fold, by a random walk that mends one absence at a time, even at the price of another.

It serves tables of any size where no single exchange gets there.
"""

import numpy as np
from numpy.random import Generator

from foldwise.data import Array
from foldwise.plan import Segments
from foldwise.splits.rows import Census

# The limit counts steps and not seconds, so that every machine gives the same folds.
_STEPS_FOR_A_UNIT = 40
_MOST_STEPS = 5_000
_MOST_CHOICES = 16
_NOISE = 0.15  # the share of steps that move any holder, not the least harmful one


def cover_by_walk(census: Census, folds: Array, k: int, rng: Generator) -> Array:
    """`folds` with some units moved, so that fewer classes are absent from a fold where it finds a way."""
    classes_of = Segments.sized(census.classes, np.bincount(census.units, minlength=len(folds)))
    holders_of = Segments.sized(census.units[np.argsort(census.classes, kind="stable")], census.holders)
    held = np.zeros((k, census.width), np.intp)
    np.add.at(held, (folds[census.units], census.classes), 1)
    # In how many more folds each class could be.
    short = np.minimum(census.holders, k) - np.count_nonzero(held, axis=0)
    folds, best, fewest = folds.copy(), folds, short.sum()
    for chances in rng.random((min(_STEPS_FOR_A_UNIT * len(folds), _MOST_STEPS), 4)).tolist():
        if not fewest:
            break
        wanted = _any(short.nonzero()[0], chances[0])
        fold = _any((held[:, wanted] == 0).nonzero()[0], chances[1])
        choices = holders_of[wanted]
        if len(choices) > _MOST_CHOICES:
            choices = rng.choice(choices, _MOST_CHOICES)
        if chances[2] > _NOISE:
            theirs = classes_of.select(choices)
            lost = held[folds[choices].repeat(theirs.sizes), theirs.rows] == 1
            harm = np.add.reduceat(lost.astype(int) - (held[fold, theirs.rows] == 0), theirs.bounds[:-1])
            choices = choices[harm == harm.min()]
        unit = _any(choices, chances[3])
        classes = classes_of[unit]
        held[folds[unit], classes] -= 1
        short[classes] += (held[folds[unit], classes] == 0).astype(int) - (held[fold, classes] == 0)
        held[fold, classes] += 1
        folds[unit] = fold
        if short.sum() < fewest:
            best, fewest = folds.copy(), short.sum()
    return best


def _any(choices: Array, chance: float) -> int:
    return int(choices[int(chance * len(choices))])
