"""The estimators inside a model, read from attributes: `get_params` costs more than a small fit may."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

_GRIDS = ("param_grid", "param_distributions")
_PLAIN = frozenset({str, int, float, bool, type(None)})
_LONG = 1000


def is_a(part: Any, *names: str) -> bool:
    """`isinstance` by the name of a class, which spares importing its library."""
    return not _lineage(part.__class__).isdisjoint(names)


def is_frozen(part: Any) -> bool:
    """Clones share a frozen estimator with the user, so nothing in it may be touched."""
    return is_a(part, "FrozenEstimator")


def is_search(part: Any) -> bool:
    return is_a(part, "BaseSearchCV")


def children(part: Any, *, grids: bool = False, fitted: bool = False) -> list[Any]:
    """The estimators that a part was given; also those in a search's `grids`, or that it has `fitted`."""
    found: list[Any] = []
    if not is_frozen(part):
        for name, value in getattr(part, "__dict__", {}).items():
            if type(value) in _PLAIN or (name in _GRIDS and not grids):
                continue
            if fitted or "_" not in (name[0], name[-1]):
                _collect(value, found)
    return found


def walk(model: Any, *, fitted: bool = False) -> Iterator[Any]:
    """A model and every estimator that fitting it may fit, or has `fitted`."""
    met, queue = {id(model)}, [model]
    for part in queue:
        if not is_frozen(part):
            yield part
        for child in children(part, grids=True, fitted=fitted):
            if id(child) not in met:
                met.add(id(child))
                queue.append(child)


def scorings(model: Any) -> Iterator[Any]:
    """The `scoring` that each part of a model chooses by."""
    for part in walk(model):
        scoring = getattr(part, "scoring", None)
        yield scoring.get(getattr(part, "refit", None)) if isinstance(scoring, dict) else scoring


def predicts(part: Any) -> bool:
    """Whether a part is a model, rather than preprocessing. Some show `predict` only once fitted."""
    return predicts(part.steps[-1][1]) if is_a(part, "Pipeline") else hasattr(type(part), "predict")


def name_of(part: Any) -> str:
    return type(part).__name__


def _collect(value: Any, found: list[Any]) -> None:
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        # A vocabulary is not worth reading through.
        if len(items) < _LONG or type(next(iter(items))) not in _PLAIN:
            for item in items:
                if type(item) not in _PLAIN:
                    _collect(item, found)
    elif _is_model(value.__class__):
        found.append(value)


@lru_cache(maxsize=1024)
def _is_model(kind: type) -> bool:
    # What calibration keeps of each fold is no estimator, but holds one.
    return (hasattr(kind, "fit") and hasattr(kind, "get_params")) or hasattr(kind, "predict_proba")


@lru_cache(maxsize=1024)
def _lineage(kind: type) -> frozenset[str]:
    return frozenset(base.__name__ for base in kind.__mro__)
