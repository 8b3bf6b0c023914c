"""Holding a model's own `n_jobs` to the thread budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from foldwise import threads
from foldwise.fitting.parts import children, is_a, is_frozen, walk
from foldwise.fitting.steering.stopping import is_booster

# These grow the same trees on any number of threads, but then add up their votes in any order.
_FORESTS = ("RandomForestClassifier", "RandomForestRegressor", "ExtraTreesClassifier", "ExtraTreesRegressor")


class _Lent(int):
    """A number of jobs that remembers the user's own, in every clone that a fit makes."""

    own: Any


@contextmanager
def within_budget(model: Any, *, fitting: bool) -> Iterator[None]:
    """Set every `n_jobs` inside the model for a while, and give the user's own values back."""
    budget = threads.granted()
    lent = budget is not None and _lend(model, budget, fitting)
    try:
        yield
    finally:
        for part in walk(model, fitted=True) if lent else ():
            if isinstance(jobs := getattr(part, "n_jobs", None), _Lent):
                _set(part, jobs.own)


def _lend(model: Any, budget: int, fitting: bool) -> bool:
    if fitting:
        return _share(model, budget)
    # Fitted clones have the settings of their templates, which are far fewer to look through.
    if all(_allowed(part, budget, fitting) is None for part in walk(model)):
        return False
    for part in walk(model, fitted=True):
        _limit(part, _allowed(part, budget, fitting))
    return True


def _share(part: Any, budget: int) -> bool:
    """A part that fits its children side by side divides the budget among them."""
    if is_frozen(part):
        return False
    lent = _limit(part, _allowed(part, budget, True))
    jobs = getattr(part, "n_jobs", None)
    each = max(1, budget // jobs) if isinstance(jobs, int) and jobs > 0 else budget
    for child in children(part, grids=True):
        lent |= _share(child, each)
    return lent


def _allowed(part: Any, budget: int, fitting: bool) -> int | None:
    """The jobs that a part is to have in place of its own, or None to leave it."""
    jobs = getattr(part, "n_jobs", "")
    if jobs is None and is_booster(part):
        return budget  # to them, None means every core
    if jobs == 1 or not isinstance(jobs, int | None):
        return None
    if is_a(part, *_FORESTS) and (jobs is None or not fitting):
        allowed = budget if fitting else 1
    else:
        allowed = 1 if jobs is None else min(jobs, budget) if jobs > 0 else budget
    return None if allowed == (jobs or 1) else allowed


def _limit(part: Any, allowed: int | None) -> bool:
    if allowed is not None:
        lent = _Lent(allowed)
        lent.own = getattr(part.n_jobs, "own", part.n_jobs)
        _set(part, lent)
    return allowed is not None


def _set(part: Any, jobs: int | None) -> None:
    if is_a(part, "LGBMModel"):
        part.set_params(n_jobs=jobs)  # it keeps a second copy
        if part.__sklearn_is_fitted__() and "num_threads" in part.booster_.params:
            part.booster_.params["num_threads"] = int(part.booster_.params["num_threads"])
    else:
        part.n_jobs = jobs
    if is_a(part, "XGBModel") and part.__sklearn_is_fitted__():
        part.get_booster().set_param("nthread", int(jobs or 0))
