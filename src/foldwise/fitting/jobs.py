"""Holding a model's own `n_jobs` to the thread budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from foldwise import threads
from foldwise.candidate import library, parts

_ALL_CORES_BY_DEFAULT = {"lightgbm", "xgboost"}
# These grow the same trees on any number of threads, but then add up their votes in any order.
_FORESTS = {"RandomForestClassifier", "RandomForestRegressor", "ExtraTreesClassifier", "ExtraTreesRegressor"}


@contextmanager
def within_budget(model: Any, *, fitting: bool) -> Iterator[None]:
    """Set every `n_jobs` inside the model for a while, and give the user's own values back."""
    budget = threads.granted()
    own = [] if budget is None else [(part, part.n_jobs) for part in parts(model) if hasattr(part, "n_jobs")]
    for part, jobs in own:
        part.n_jobs = _allowed(part, jobs, budget or 1, fitting)
    try:
        yield
    finally:
        for part, jobs in own:
            part.n_jobs = jobs


def _allowed(part: Any, jobs: Any, budget: int, fitting: bool) -> Any:
    if type(part).__name__ in _FORESTS and jobs != 1:
        return budget if fitting else 1
    if jobs is None:
        return budget if library(part) in _ALL_CORES_BY_DEFAULT else None
    if not isinstance(jobs, int):
        return jobs
    return min(jobs, budget) if jobs > 0 else budget
