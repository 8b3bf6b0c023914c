"""Dealing single rows into folds. Counting alone gives the best balance here, so nothing is searched."""

from math import isqrt

import numpy as np
from numpy.random import Generator

from foldwise.data import Array
from foldwise.plan.rounds import label_type


def in_runs(count: int, k: int) -> Array:
    """Fold i is rows i·n//k up to (i + 1)·n//k."""
    return np.repeat(np.arange(k, dtype=label_type(k)), np.diff(np.arange(k + 1) * count // k))


def by_class(order: Array | None, sizes: Array, k: int, rng: Generator | None) -> Array:
    """Folds that differ by one row at most, in each class and in all. `order` lists the rows by class."""
    folds = np.arange(k, dtype=label_type(k))
    loads, hands = np.zeros(k), []
    for size in sizes[sizes > 0].tolist():
        # What does not divide evenly goes to the folds that are smallest so far.
        extra = np.argsort(loads if rng is None else loads + rng.random(k), kind="stable")[: size % k]
        loads[extra] += 1
        quotas = np.bincount(extra, minlength=k) + size // k
        hands.append(np.repeat(folds, quotas) if rng is None else _shuffled(folds, quotas, rng))
    return hands[0] if order is None else _unsorted(np.concatenate(hands), order)


def in_turns(order: Array, k: int, rng: Generator | None) -> Array:
    """Each k neighbours in `order` go to k different folds."""
    turns = np.tile(np.arange(k, dtype=label_type(k)), (-(-len(order) // k), 1))
    if rng is not None:
        # Drawing from a stock of shuffled turns is far cheaper than shuffling each.
        stock = rng.permuted(turns[:1024], axis=1)
        turns = stock if len(stock) == len(turns) else stock.take(rng.integers(1024, size=len(turns)), axis=0)
    return _unsorted(turns.ravel()[: len(order)], order)


def class_order(classes: Array, count: int) -> Array:
    # NumPy sorts small integers by radix.
    return np.argsort(classes.astype(label_type(count)), kind="stable")


def rank_order(values: Array, rng: Generator | None) -> Array:
    """The rows from the smallest value to the largest, with ties in a scattered order.

    Each row's number rides in the last bits of its value. That makes a plain sort do, which is several
    times faster than argsort, and leaves no tie for different processors to break differently.
    """
    span = 1 << len(values).bit_length()
    stride = 1 if rng is None else int(span * rng.uniform(0.2, 0.8)) | 1
    sample = np.sort(values[:: len(values) // 64 + 1])
    keys: Array = np.subtract(values, sample[len(sample) // 2], dtype=np.float64).view(np.int64)
    tags = np.arange(len(values), dtype=np.int64)
    tags *= stride
    tags &= span - 1
    keys &= -span
    keys |= tags
    keys.sort()
    negative = keys[: keys.searchsorted(0)]
    negative[:] = negative[::-1]  # as integers, negative floats sort backwards
    keys *= pow(stride, -1, span)
    keys &= span - 1
    return keys


def _shuffled(folds: Array, quotas: Array, rng: Generator) -> Array:
    """Each fold as often as its quota says, with every order equally likely."""
    size, k = int(quotas.sum()), len(folds)
    # Independent draws are several times faster than a shuffle, and miss the quotas only by a little.
    # So draw all but a few random places, six standard deviations' worth, and make up the quotas in those.
    spare = 6 * isqrt(size * k)
    if 0 < 10 * spare < size:
        hand = rng.integers(k, size=size, dtype=folds.dtype)
        places = rng.choice(size, spare, replace=False)
        owed = quotas - np.bincount(hand, minlength=k) + np.bincount(hand[places], minlength=k)
        if owed.min() >= 0:
            hand[places] = np.repeat(folds, owed)
            return hand
    hand = np.repeat(folds, quotas)
    rng.shuffle(hand)
    return hand


def _unsorted(hands: Array, order: Array) -> Array:
    labels = np.empty_like(hands)
    labels[order] = hands
    return labels
