"""One thread budget across folds, BLAS, OpenMP and the models' own `n_jobs`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

from joblib.externals.loky import cpu_count
from threadpoolctl import ThreadpoolController

_granted: ContextVar[int | None] = ContextVar("granted threads", default=None)


@cache
def cores() -> int:
    return int(cpu_count())


def granted() -> int | None:
    """The threads that the work in hand may use; None where libraries keep their own defaults."""
    return _granted.get()


@contextmanager
def grant(threads: int | None) -> Iterator[None]:
    """Set the budget of the calling thread. OpenMP's limit is per thread too, so it follows."""
    token = _granted.set(threads)
    try:
        with limit("openmp", threads):
            yield
    finally:
        _granted.reset(token)


@contextmanager
def limit(api: str, threads: int | None) -> Iterator[None]:
    """Cap the "blas" or "openmp" libraries. A cap on BLAS holds for the process, or in MKL for the thread.

    A library within the cap is left alone: its count may be another thread's cap, and is not one to put back.
    """
    with ExitStack() as caps:
        for pool in () if threads is None else _pools(api, len(sys.modules)):
            if pool.lib_controllers[0].num_threads > threads:
                caps.enter_context(pool.limit(limits=threads))
        yield


@lru_cache(maxsize=2)
def _pools(api: str, modules_loaded: int) -> list[Any]:
    """Finding the libraries takes milliseconds, so look again only after an import."""
    found = ThreadpoolController().select(user_api=api)
    return [found.select(filepath=each.filepath) for each in found.lib_controllers]
