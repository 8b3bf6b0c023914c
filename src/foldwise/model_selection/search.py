"""`GridSearchCV` and `RandomizedSearchCV`: scikit-learn's classes, with our `fit`."""

from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from time import perf_counter
from typing import Any, Self

from sklearn import model_selection as theirs
from sklearn.model_selection import GridSearchCV as TheirGrid
from sklearn.model_selection import RandomizedSearchCV as TheirRandomized

from foldwise.candidate import Candidate
from foldwise.fitting import fit_as_given
from foldwise.model_selection.arguments.call import Call, grouped_cv, replayable
from foldwise.model_selection.arguments.handover import Unserved, require
from foldwise.model_selection.arguments.routing import routing_enabled, weigh_scorers
from foldwise.model_selection.arguments.scorers import SOLE
from foldwise.model_selection.cv_results import cv_results
from foldwise.model_selection.scoring.evaluation import Evaluation


class GridSearchCV(TheirGrid):  # type: ignore[misc]
    """Try every combination of parameters. See `sklearn.model_selection.GridSearchCV`."""

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Score each candidate on each split and, with `refit`, fit the best on all rows."""
        _fit(self, TheirGrid, X, y, params)
        return self


class RandomizedSearchCV(TheirRandomized):  # type: ignore[misc]
    """Try random draws of parameters. See `sklearn.model_selection.RandomizedSearchCV`."""

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Score each candidate on each split and, with `refit`, fit the best on all rows."""
        _fit(self, TheirRandomized, X, y, params)
        return self


OURS = (GridSearchCV, RandomizedSearchCV)
SEARCHES = (*OURS, TheirGrid, TheirRandomized)


def search_arguments(search: Any, X: Any, y: Any, params: dict[str, Any]) -> dict[str, Any]:
    """A search and the arguments of its `fit`, as those of one call."""
    params = dict(params)
    groups = None if routing_enabled() else params.pop("groups", None)
    fitting = {"search": search, "X": X, "y": y, "groups": groups, "params": params}
    return {**vars(search), "cv": replayable(search.cv), **fitting}


def read_search(given: dict[str, Any]) -> Call:
    call = Call.read(given, joblib_reports=False)
    require(not call.scorers.several or _can_refit(given["refit"], call.scorers.each))
    return replace(call, routed=weigh_scorers(given["search"], call.scorers, call.routed))


def settings_of(search: Any) -> list[dict[str, Any]]:
    if isinstance(search, TheirGrid):
        return list(theirs.ParameterGrid(search.param_grid))
    draws = theirs.ParameterSampler(
        search.param_distributions, search.n_iter, random_state=search.random_state
    )
    return list(draws)


def _fit(search: Any, base: type[Any], X: Any, y: Any, params: dict[str, Any]) -> None:
    given = search_arguments(search, X, y, params)
    with suppress(Unserved):
        require(not _changes_the_procedure(type(search), base))
        _serve(search, read_search(given))
        return
    cv, search.cv = search.cv, grouped_cv(given)
    try:
        base.fit(search, X, y, **params)
    finally:
        search.cv = cv


def _changes_the_procedure(kind: type, base: type) -> bool:
    """Whether a subclass overrides one of the inner methods that only scikit-learn's `fit` calls."""
    added = (each for each in kind.__mro__ if each not in base.__mro__ and each not in SEARCHES)
    inner = (
        name for each in added for name in vars(each) if name.startswith("_") and not name.endswith("__")
    )
    return any(callable(getattr(base, name, None)) for name in inner)


def _serve(search: Any, call: Call) -> None:
    search.n_splits_ = call.splitter.get_n_splits(call.X, call.y, **call.routed.split)
    settings, plan = settings_of(search), call.plan()
    if len(plan) != search.n_splits_:
        raise ValueError(
            "cv.split and cv.get_n_splits return inconsistent results. "
            f"Expected {search.n_splits_} splits, got {len(plan)}"
        )
    if call.verbose:
        fits = len(plan) * len(settings)
        print(f"Fitting {len(plan)} folds for each of {len(settings)} candidates, totalling {fits} fits")
    model = Candidate(call.estimator)
    candidates = [model.vary(setting) for setting in settings]
    table = Evaluation(call, candidates, plan, search.return_train_score, numbered=True).run()
    table.report_failures()
    scores = table.scores()
    results = cv_results(settings, table.seconds, scores)
    search.multimetric_ = table.several
    if table.several and not _can_refit(search.refit, scores):
        raise ValueError(
            "For multi-metric scoring, the parameter refit must be set to a scorer key or a callable to "
            "refit an estimator with the best parameter setting on the whole data and make the best_* "
            "attributes available for that metric. If this is not needed, refit should be set to False "
            f"explicitly. {search.refit!r} was passed."
        )
    if search.refit or not table.several:
        _choose(search, results)
    if search.refit:
        _refit(search, call, candidates[search.best_index_].build())
    search.scorer_ = dict(call.scorers.each) if call.scorers.several else call.scorers.each[SOLE]
    search.cv_results_ = results


def _can_refit(refit: Any, metrics: Any) -> bool:
    return refit is False or callable(refit) or (isinstance(refit, str) and refit in metrics)


def best_index(refit: Any, results: dict[str, Any], several: bool) -> Any:
    if not callable(refit):
        return results[f"rank_test_{refit if several else SOLE}"].argmin()
    best = refit(results)
    if not isinstance(best, Integral):
        raise TypeError("best_index_ returned is not an integer")
    if best not in range(len(results["params"])):
        raise IndexError("best_index_ index out of range")
    return best


def _choose(search: Any, results: dict[str, Any]) -> None:
    best = search.best_index_ = best_index(search.refit, results, search.multimetric_)
    if not callable(search.refit):
        search.best_score_ = results[f"mean_test_{search.refit if search.multimetric_ else SOLE}"][best]
    search.best_params_ = results["params"][best]


def _refit(search: Any, call: Call, model: Any) -> None:
    search.best_estimator_, began = model, perf_counter()
    fit_as_given(model, call.X, call.y, call.routed.fit)
    search.refit_time_ = perf_counter() - began
    if hasattr(model, "feature_names_in_"):
        search.feature_names_in_ = model.feature_names_in_
