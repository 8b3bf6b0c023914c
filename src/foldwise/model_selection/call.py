"""The arguments that all eight share, read once."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from joblib import effective_n_jobs
from sklearn import model_selection
from sklearn.base import is_classifier
from sklearn.utils import indexable

from foldwise import threads
from foldwise.engine import Engine
from foldwise.engine.backend import backend_chosen, run_in_joblib
from foldwise.model_selection.handover import Unserved, require, require_servable
from foldwise.model_selection.routing import Routed, route, routing_enabled
from foldwise.model_selection.scorers import Scorers
from foldwise.model_selection.splitters import honour_groups, make_plan
from foldwise.plan import Plan

# Taken now, since a program may go on to put our functions in their place.
_THEIRS = dict(vars(model_selection))


@dataclass(frozen=True, eq=False)
class Call:
    given: Mapping[str, Any]
    estimator: Any
    X: Any
    y: Any
    splitter: Any
    scorers: Scorers
    routed: Routed
    engine: Engine
    error_score: Any
    verbose: int

    @classmethod
    def read(cls, given: Mapping[str, Any], *, chatty: bool = True) -> "Call":
        """Raises `Unserved` for arguments at fault. Where `chatty`, joblib is told of `verbose` too."""
        estimator, groups, verbose = given["estimator"], given["groups"], given["verbose"]
        try:
            require_servable(given)
            require(groups is None or not routing_enabled())
            X, y = indexable(given["X"], given["y"])
            splitter = model_selection.check_cv(folds(given), y, classifier=is_classifier(estimator))
            scorers = Scorers.of(estimator, given["scoring"]) if "scoring" in given else Scorers({}, {}, True)
            routed = route(estimator, splitter, scorers, given["params"] or {}, groups)
            engine = _engine(given["n_jobs"], given.get("pre_dispatch", "2*n_jobs"), verbose * chatty)
        except (ValueError, TypeError, AttributeError) as error:
            raise Unserved from error
        error_score = given.get("error_score", "raise")
        return cls(given, estimator, X, y, splitter, scorers, routed, engine, error_score, verbose)

    def plan(self, y: Any = None) -> Plan:
        return make_plan(self.splitter, self.X, self.y if y is None else y, self.routed.split)

    def one_number(self) -> "Call":
        """The same call, where a scorer may not return a dictionary."""
        return replace(self, scorers=replace(self.scorers, several=True))


def enter(name: str, serve: Callable[[Call], Any], arguments: Mapping[str, Any]) -> Any:
    """Answer a call to the function of this name, or have scikit-learn's answer it."""
    given = {**arguments, "cv": replayable(arguments["cv"])}
    with suppress(Unserved):
        return serve(Call.read(given))
    return _THEIRS[name](**{**given, "cv": folds(given)})


def replayable(cv: Any) -> Any:
    return list(cv) if isinstance(cv, Iterator) and not hasattr(cv, "split") else cv


def folds(given: Mapping[str, Any]) -> Any:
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
