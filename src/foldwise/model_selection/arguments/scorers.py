"""A `scoring` argument as named scorers, and calling them as scikit-learn does."""

import re
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache
from numbers import Number
from typing import Any

from sklearn.metrics import check_scoring, get_scorer, make_scorer

from foldwise.model_selection.arguments.handover import require

SOLE = "score"  # the name of a scorer that has no other
_PLAIN = type(make_scorer(len))


@dataclass(frozen=True, eq=False)
class Scorers:
    asked: Mapping[str, Any]  # as the user gave each: a name, a callable, or None for the model's `score`
    each: Mapping[str, Any]
    several: bool  # given as a collection, even of one

    @classmethod
    def of(cls, estimator: Any, scoring: Any) -> "Scorers":
        several = isinstance(scoring, list | tuple | dict)
        asked = scoring if several else {SOLE: scoring}
        require(asked and all(isinstance(name, str) for name in asked) and len(set(asked)) == len(asked))
        asked = asked if isinstance(asked, dict) else {name: name for name in asked}
        require(all(one is None or isinstance(one, str) or callable(one) for one in asked.values()))
        return cls(asked, {name: _scorer(estimator, one) for name, one in asked.items()}, several)


@cache
def named_scorer(name: str) -> Any:
    """Shared between calls, since `get_scorer` makes a deep copy each time. Not to be changed."""
    return get_scorer(name)


def _scorer(estimator: Any, asked: Any) -> Any:
    return copy(named_scorer(asked)) if isinstance(asked, str) else check_scoring(estimator, asked)


def is_plain(scorer: Any) -> bool:
    """Whether it came from `make_scorer`, and so needs nothing of a model but its predictions."""
    return type(scorer) is _PLAIN


def methods_of(scorer: Any) -> list[Any]:
    """The model's methods that a scorer would call, by choice. Only its printed form tells."""
    try:
        printed = re.search(r"response_method=('\w+'|[(\[][\w', ]+)", repr(scorer))
    except AttributeError:  # its function has no name
        return []
    return re.findall(r"\w+", printed[1]) if printed else []


def attempt(scorer: Any, arguments: tuple[Any, ...], params: Mapping[str, Any], error_score: Any) -> Any:
    try:
        return scorer(*arguments, **params)
    except Exception:
        if error_score == "raise":
            raise
        return failed(traceback.format_exc(), error_score)


def number(score: Any, scorer: Any) -> Any:
    with suppress(AttributeError, ValueError):
        score = score.item()
    if not isinstance(score, Number):
        raise ValueError(
            f"scoring must return a number, got {score} ({type(score)}) instead. (scorer={scorer})"
        )
    return score


def failed(trace: str, error_score: Any) -> Any:
    warnings.warn(
        "Scoring failed. The score on this train-test partition for these parameters will be set to "
        f"{error_score}. Details: \n{trace}",
        stacklevel=2,
    )
    return error_score
