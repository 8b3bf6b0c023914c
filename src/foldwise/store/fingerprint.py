"""A digest of any value by its content, equal in every process.

A pickle would not do: it holds code by name only, and its bytes follow the order of sets.
"""

import copyreg
import pickle
import threading
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cached_property
from types import (
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np
from scipy import sparse
from xxhash import xxh3_128

from foldwise.candidate import library
from foldwise.store import code
from foldwise.store.libraries import is_own

_ATOMS = {type(None), bool, int, float, complex, type(...), type(NotImplemented)}
_STATELESS = type(threading.Lock()), type(threading.RLock()), MemberDescriptorType, GetSetDescriptorType
_CODE = FunctionType | type | ModuleType
_CHUNK = 2**22  # bytes of an array to copy at once


class Fingerprints:
    """Each function, class and module is read once, so what its fits leave in a global changes no key."""

    def __init__(self) -> None:
        self.known: dict[int, tuple[Any, bytes]] = {}

    def of(self, value: Any) -> bytes:
        """Raises whatever stops the value from being read."""
        return _Walk(self).digest(value)

    def once(self, value: Any) -> bytes:
        if id(value) not in self.known:
            self.known[id(value)] = value, _Walk(None).digest(value)
        return self.known[id(value)][1]


class _Walk:
    def __init__(self, shared: Fingerprints | None, visited: dict[int, Any] | None = None) -> None:
        self.shared, self.hash = shared, xxh3_128()
        self.visited = visited or {}  # each value's turn, and the value, so that its id stays its own

    def digest(self, value: Any) -> bytes:
        self.add(value)
        return self.hash.digest()

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind in _ATOMS:
            self.put("atom", repr(value).encode())
        elif kind is str:
            self.put("text", value.encode(errors="surrogatepass"))
        elif kind in (bytes, bytearray):
            self.put("bytes", value)
        elif kind is tuple:
            self.sequence(value)
        elif self.shared and isinstance(value, _CODE):
            self.put("code", self.shared.once(value))
        elif id(value) in self.visited:
            self.put("again", b"%d" % self.visited[id(value)][0])
        else:
            self.visited[id(value)] = len(self.visited), value
            self.compound(value)

    def put(self, label: str, content: Any = b"") -> None:
        self.hash.update(f"{label} {len(content)}:".encode())
        self.hash.update(content)

    def compound(self, value: Any) -> None:
        kind = type(value)
        self.put(kind.__name__)
        if kind is list:
            self.sequence(value)
        elif kind in (set, frozenset):
            self.sequence(sorted(_Walk(self.shared, dict(self.visited)).digest(each) for each in value))
        elif kind in (np.ndarray, np.memmap):
            self.array(value)
        else:
            self.add(_content(value))

    def sequence(self, values: Any) -> None:
        self.put(f"{len(values)} items")
        if len(values) > 100 and set(map(type, values)) <= _ATOMS | {str}:
            for start in range(0, len(values), 2**12):
                self.put("atoms", repr(list(values[start : start + 2**12])).encode())
        else:
            for value in values:
                self.add(value)

    def array(self, values: Any) -> None:
        self.add((str(values.dtype), values.shape))
        if values.dtype.names:  # the gaps between the fields hold rubbish
            self.sequence([values[name] for name in values.dtype.names])
        elif values.dtype.hasobject:
            self.sequence(values.ravel().tolist())
        else:
            by_column = values.flags.f_contiguous and not values.flags.c_contiguous
            rows = np.atleast_1d(values.T if by_column else values)
            self.put("columns" if by_column else "rows")
            step = max(1, _CHUNK // max(1, rows[:1].nbytes))
            for start in range(0, len(rows), step):
                self.hash.update(np.ascontiguousarray(rows[start : start + step]).ravel().view(np.uint8).data)


def _content(value: Any) -> Any:
    """Simpler values that say all that this one does."""
    match value:
        case FunctionType():
            return code.of_function(value)
        case CodeType():
            return code.of_code(value)
        case type():
            return code.of_class(value)
        case ModuleType():
            return code.of_module(value)
        case MethodType():
            return value.__func__, value.__self__
        case staticmethod() | classmethod():
            return value.__func__
        case property():
            return value.fget, value.fset
        case cached_property():
            return value.func
    if type(value) in (dict, MappingProxyType):
        return tuple(value), tuple(value.values())
    if isinstance(value, _STATELESS):
        return None
    if library(value) == "foldwise" and is_dataclass(value):
        return tuple(getattr(value, field.name) for field in fields(value))
    if library(value) == "pydantic" and hasattr(value, "cls_ref"):  # a decorator, with its class's address
        return value.func, value.info
    return _table(value) or _reduced(value)


def _table(value: Any) -> Any:
    """For containers whose inner layout, or what they have cached, can differ for equal content."""
    if sparse.issparse(value):
        rows = value.tocsr()
        return rows.shape, rows.data, rows.indices, rows.indptr
    source, kind = library(value), type(value).__name__
    if source == "pandas" and kind == "DataFrame":
        return value.columns, value.index, value.attrs, [column.array for _, column in value.items()]
    if source == "pandas" and kind == "Series":
        return value.name, value.index, value.array
    if source == "polars" and kind in ("DataFrame", "Series"):
        return str(value.schema if kind == "DataFrame" else (value.name, value.dtype)), value.to_arrow()
    if source == "pyarrow" and kind.endswith("Array"):
        return _arrow(value.combine_chunks() if kind == "ChunkedArray" else value)
    return None


def _arrow(values: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_dictionary(values.type):
        return str(values.type), values.indices, values.dictionary
    if not pa.types.is_primitive(values.type):
        return str(values.type), values.to_pylist()
    return str(values.type), *(
        a.to_numpy(zero_copy_only=False) for a in (values.is_null(), values.drop_null())
    )


def _reduced(value: Any) -> Any:
    reduce = copyreg.dispatch_table.get(type(value))
    recipe = reduce(value) if reduce else value.__reduce_ex__(4)
    if not isinstance(recipe, str):
        # The user's own `__getstate__` may leave out what matters to a fit.
        members = getattr(value, "__dict__", None) if is_own(type(value).__module__) else None
        parts = (list(part) if isinstance(part, Iterator) else part for part in recipe)
        return type(value), members, *parts
    if hasattr(value, "__wrapped__"):  # such as a function behind `functools.cache`
        return type(value), value.__wrapped__
    pickle.dumps(value)  # fails unless the name leads back to the value, as with `np.frompyfunc` it does not
    return code.of_name(getattr(value, "__module__", None) or type(value).__module__, recipe)
