"""Sharing NumPy work inside one tile among the granted threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np

from foldwise import threads

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_WORTH_THREADS = 2**19  # numbers to work through before a second thread pays


def spread(function: Callable[[Item], Outcome], items: Sequence[Item], numbers: float) -> list[Outcome]:
    """Map work on so many numbers, in order. NaN marks a cell to refit, so NumPy is not to warn of it."""
    if len(items) <= 1 or numbers < _WORTH_THREADS:
        with np.errstate(all="ignore"):
            return list(map(function, items))
    workers = min(threads.granted() or threads.cores(), len(items))
    waiting, outcomes = enumerate(items), dict[int, Outcome]()

    def work() -> None:
        try:
            with np.errstate(all="ignore"), threads.grant(1):
                for at, item in waiting:
                    outcomes[at] = function(item)
        finally:
            list(waiting)  # after an error or Ctrl-C, this leaves the other threads nothing to start

    with threads.limit("blas", 1):
        helpers = [_pool().submit(work) for _ in range(workers - 1)]
        # The caller works too, so it never waits for a thread that is slow to wake.
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [outcomes[at] for at in range(len(items))]


@cache
def _pool() -> ThreadPoolExecutor:
    """Kept between calls, since starting and joining threads takes as long as a small pass."""
    return ThreadPoolExecutor(threads.cores(), "foldwise")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # threads do not survive a fork
