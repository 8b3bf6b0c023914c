"""The arguments that all eight share, read once."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from joblib import effective_n_jobs
from sklearn import model_selection
from sklearn.utils import indexable

from foldwise import threads
from foldwise.data import Array, take
from foldwise.engine import Engine
from foldwise.engine.joblib_backend import backend_chosen, run_in_joblib
from foldwise.model_selection.arguments.handover import Unserved, require, require_servable
from foldwise.model_selection.arguments.routing import Routed, route, routing_enabled
from foldwise.model_selection.arguments.scorers import Scorers
from foldwise.model_selection.arguments.splitters import (
    honour_groups,
    read_splitter,
    splitter_plan,
    splitter_target,
)
from foldwise.model_selection.arguments.target import Target
from foldwise.plan import Plan

# Taken now, since a program may go on to put our functions in their place.
_THEIRS = dict(vars(model_selection))


@dataclass(frozen=True, eq=False)
class Call:
    given: Mapping[str, Any]  # by name, as the user passed them
    estimator: Any
    X: Any
    target: Target
    splitter: Any
    scorers: Scorers
    routed: Routed
    engine: Engine
    error_score: Any
    verbose: int

    @classmethod
    def read(cls, given: Mapping[str, Any], *, joblib_reports: bool = True) -> "Call":
        """Raises `Unserved` for arguments at fault. In a search, joblib is not told of `verbose`."""
        estimator, groups, verbose = given["estimator"], given["groups"], given["verbose"]
        try:
            require_servable(given)
            require(groups is None or not routing_enabled())
            X, y = indexable(given["X"], given["y"])
            target = Target(y)
            splitter = read_splitter(grouped_cv(given), estimator, target)
            scorers = Scorers.of(estimator, given["scoring"]) if "scoring" in given else Scorers({}, {}, True)
            routed = route(estimator, splitter, scorers, given["params"] or {}, groups)
            engine = _engine(given["n_jobs"], given.get("pre_dispatch", "2*n_jobs"), verbose * joblib_reports)
        except (ValueError, TypeError, AttributeError) as error:
            raise Unserved from error
        error_score = given.get("error_score", "raise")
        return cls(given, estimator, X, target, splitter, scorers, routed, engine, error_score, verbose)

    @property
    def y(self) -> Any:
        return self.target.y

    def plan(self, order: Array | None = None) -> Plan:
        """The splits, for the target as it is or shuffled into this order."""
        y = splitter_target(self.splitter, self.target)
        return splitter_plan(self.splitter, self.X, y if order is None else take(y, order), self.routed.split)

    def without_dictionary_scores(self) -> "Call":
        """The same call, where a scorer must return a number, as each one of a collection must."""
        return replace(self, scorers=replace(self.scorers, several=True))


def answer(name: str, serve: Callable[[Call], Any], arguments: Mapping[str, Any]) -> Any:
    """Answer a call to the function of this name, or have scikit-learn's answer it."""
    given = {**arguments, "cv": replayable(arguments["cv"])}
    with suppress(Unserved):
        return serve(Call.read(given))
    return _THEIRS[name](**{**given, "cv": grouped_cv(given)})


def replayable(cv: Any) -> Any:
    """A generator of splits as a list, which is still whole if scikit-learn is to answer."""
    return list(cv) if isinstance(cv, Iterator) and not hasattr(cv, "split") else cv


def grouped_cv(given: Mapping[str, Any]) -> Any:
    """The `cv` argument, with groups honoured."""
    params, groups = given["params"], given["groups"]
    if routing_enabled():
        groups = params.get("groups") if isinstance(params, dict) else None
    return honour_groups(given["cv"], given["estimator"], given["X"], given["y"], groups)


def _engine(n_jobs: Any, pre_dispatch: Any, verbose: int) -> Engine:
    if verbose or backend_chosen():
        execute = partial(run_in_joblib, n_jobs=n_jobs, pre_dispatch=pre_dispatch, verbose=verbose)
        return Engine(merge_warnings=False, execute=execute)
    jobs = effective_n_jobs(n_jobs)
    return Engine(None if jobs == 1 else min(jobs, threads.cores()), merge_warnings=False)
