"""The estimators inside a model, read from attributes: `get_params` costs more than a small fit may."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

GRIDS = ("param_grid", "param_distributions")
_PLAIN = frozenset({str, int, float, bool, type(None)})


def is_a(part: Any, *names: str) -> bool:
    """`isinstance` by the name of a class, which spares importing its library."""
    return not _lineage(type(part)).isdisjoint(names)


def is_estimator(value: Any) -> bool:
    return hasattr(value, "fit") and hasattr(value, "get_params") and not isinstance(value, type)


def is_frozen(part: Any) -> bool:
    """Clones share a frozen estimator with the user, so nothing in it may be touched."""
    return is_a(part, "FrozenEstimator")


def is_search(part: Any) -> bool:
    return any(name in getattr(part, "__dict__", ()) for name in GRIDS)


def children(part: Any, *, grids: bool = False) -> list[Any]:
    """The estimators that a part was given, and with `grids` those that a search will put in."""
    found: list[Any] = []
    if not is_frozen(part):
        for name, value in getattr(part, "__dict__", {}).items():
            if type(value) not in _PLAIN and "_" not in (name[0], name[-1]) and (grids or name not in GRIDS):
                _collect(value, found)
    return found


def walk(model: Any) -> Iterator[Any]:
    """A model and every estimator that fitting it may fit."""
    parts = {id(model): model}
    for part in (queue := [model]):
        if not is_frozen(part):
            yield part
        for child in children(part, grids=True):
            if id(child) not in parts:
                parts[id(child)] = child
                queue.append(child)


def last_step(part: Any) -> Any:
    """The end of a pipeline, or of a pipeline at the end of that; any other part itself."""
    return last_step(part.steps[-1][1]) if is_a(part, "Pipeline") else part


def name_of(part: Any) -> str:
    return type(part).__name__


def _collect(value: Any, found: list[Any]) -> None:
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            if type(item) not in _PLAIN:
                _collect(item, found)
    elif is_estimator(value):
        found.append(value)


@lru_cache(maxsize=1024)
def _lineage(kind: type) -> frozenset[str]:
    return frozenset(base.__name__ for base in kind.__mro__)
