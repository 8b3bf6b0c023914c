"""Small values as strict JSON, with their types kept. Any other, say an estimator, becomes its text."""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any

import numpy as np

from foldwise.data import Array


def encode(value: Any) -> Any:
    """A tuple is a JSON array. What JSON lacks is an object with one key, which starts with $."""
    if isinstance(value, np.ndarray):
        items = value.view(np.int64) if value.dtype.kind in "mM" else value
        return {"$array": [value.dtype.str, value.shape, encode(tuple(items.ravel().tolist()))]}
    if isinstance(value, np.bool_ | np.integer | np.floating):
        value = value.item()
    if isinstance(value, float):
        return value if isfinite(value) else {"$float": str(value)}
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, tuple):
        return [encode(each) for each in value]
    if isinstance(value, list):
        return {"$list": encode(tuple(value))}
    if not isinstance(value, Mapping):
        return str(value)
    if all(isinstance(key, str) and not key.startswith("$") for key in value):
        return {key: encode(each) for key, each in value.items()}
    return {"$dict": encode(tuple(value.items()))}


def decode(value: Any) -> Any:
    match value:
        case list():
            return tuple(map(decode, value))
        case {"$float": text}:
            return float(text)
        case {"$list": items}:
            return list(decode(items))
        case {"$dict": pairs}:
            return dict(decode(pairs))
        case {"$array": [kind, shape, items]}:
            return _array(np.dtype(kind), decode(items)).reshape(shape)
        case dict():
            return {key: decode(each) for key, each in value.items()}
    return value


def named(holder: Any, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(holder, name) for name in names}


def _array(kind: np.dtype[Any], items: tuple[Any, ...]) -> Array:
    if kind.kind in "mM":
        return np.array(items, np.int64).view(kind)
    return np.fromiter(items, object) if kind.hasobject else np.array(items, kind)
