"""A request written once to a private folder, from which workers map its arrays copy-on-write."""

import mmap
import os
import pickle
import shutil
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from importlib.machinery import NamespaceLoader, SourceFileLoader
from io import BytesIO
from pathlib import Path
from threading import Lock
from types import FunctionType, ModuleType
from typing import Any, Self

import cloudpickle
import sklearn
from joblib.externals.loky.backend import resource_tracker

from foldwise.request import Request
from foldwise.store.code import imports
from foldwise.store.fingerprint import Fingerprints
from foldwise.store.libraries import is_own

_SHARED_FROM = 2**16  # bytes; smaller arrays travel inside the pickle
_PREFIX = "foldwise-parcel-"
_ABANDONED = 86_400  # seconds without use


class Stale(Exception):
    """A worker has imported other code, or other values in it, than its parent runs."""


class Parcel:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.filters = list(warnings.filters)
        self.config = sklearn.get_config()
        self.folder: str | None = None
        self.lock, self.closed = Lock(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.closed = True
            if self.folder:
                _discard(self.folder)

    def pack(self) -> str:
        with self.lock:
            if self.closed:
                raise FileNotFoundError("the run is over")
            if self.folder is None:
                self.folder = self._written()
            os.utime(self.folder)
            return self.folder

    def _written(self) -> str:
        large: list[pickle.PickleBuffer] = []

        def in_band(buffer: pickle.PickleBuffer) -> bool:
            small = buffer.raw().nbytes < _SHARED_FROM
            large.extend([] if small else [buffer])
            return small

        request = replace(self.request, data=replace(self.request.data, table=None))
        packer = _Packer(content := BytesIO(), 5, in_band)
        packer.dump((request, self.config, self.filters))
        checked = (
            [(each.model, each.params) for each in request.candidates] if _edited() else packer.imported()
        )
        packer.dump((checked, _code(checked)))
        _sweep()
        folder = tempfile.mkdtemp(prefix=_PREFIX)
        resource_tracker.register(folder, "folder")  # which removes it if this process is killed
        try:
            Path(folder, "request").write_bytes(content.getbuffer())
            for number, buffer in enumerate(large):
                Path(folder, f"{number:09}.array").write_bytes(buffer.raw())
        except BaseException:
            _discard(folder)
            raise
        return folder


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the user's code that goes by name. A worker's import lacks what was set in it since."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.named: list[tuple[str, Any]] = []  # each with its module

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.named.append((value.__name__, value))
        elif isinstance(value, FunctionType | type) and "<" not in value.__qualname__:
            self.named.append((value.__module__, value))
        if isinstance(value, FunctionType) and is_own(value.__module__ or ""):  # which may import as it runs
            self.named += [(name, sys.modules[name]) for name in imports(value) if name in sys.modules]
        return super().reducer_override(value)

    def imported(self) -> list[Any]:
        by_value = _by_value()
        return [
            v for name, v in self.named if name not in by_value and _plainly_loaded(name) and is_own(name)
        ]


def unpack(folder: str) -> tuple[Request, dict[str, Any], list[Any]]:
    buffers = []
    for path in sorted(Path(folder).glob("*.array")):
        with path.open("rb") as file:
            buffers.append(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    opener = pickle.Unpickler(BytesIO(Path(folder, "request").read_bytes()), buffers=buffers)
    (request, config, filters), (checked, code) = opener.load(), opener.load()
    if code != _code(checked):
        raise Stale
    return request, config, filters


def _discard(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    resource_tracker.unregister(folder, "folder")


@cache
def _sweep() -> None:
    """Remove the parcels of runs that were killed along with their tracker."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED:
                shutil.rmtree(folder)


def _code(values: list[Any]) -> bytes:
    try:
        return Fingerprints().of(values)
    except Exception:
        return b""


def _plainly_loaded(module: str) -> bool:
    """A hook such as pytest's rewrites the code, which then never equals a worker's."""
    loader = getattr(sys.modules.get(module), "__loader__", None)
    return isinstance(loader, SourceFileLoader | NamespaceLoader)


def _by_value() -> set[str]:
    return {"__main__", "__mp_main__", *cloudpickle.list_registry_pickle_by_value()}


def _edited() -> bool:
    """Whether a module of the user's has changed since this process began. A worker imports by name, so it
    may then hold an older version than this process, or a newer one.
    """
    began, files = _own_files(len(sys.modules))
    return any(os.path.exists(file) and os.path.getmtime(file) > began for file in files)


@lru_cache(maxsize=1)
def _own_files(modules_loaded: int) -> tuple[float, list[str]]:
    import psutil

    by_value = _by_value()
    modules = {name: m for name, m in sys.modules.copy().items() if name not in by_value}
    own = {top for top in {name.partition(".")[0] for name in modules} if top in modules and is_own(top)}
    files = (
        getattr(m, "__dict__", {}).get("__file__") for n, m in modules.items() if n.partition(".")[0] in own
    )
    # The start is rounded down by up to a second, in which a script may have written its modules.
    return psutil.Process().create_time() + 1, list(filter(None, files))
