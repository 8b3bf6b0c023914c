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
from pathlib import Path
from threading import Lock
from typing import Any, Self

import cloudpickle
import sklearn
from joblib.externals.loky.backend import resource_tracker

from foldwise.request import Request
from foldwise.store.fingerprint import Fingerprints
from foldwise.store.libraries import is_own

_SHARED_FROM = 2**16  # bytes; smaller arrays travel inside the pickle
_PREFIX = "foldwise-parcel-"
_ABANDONED = 86_400  # seconds without use


class Stale(Exception):
    """A worker has imported other code than its parent runs."""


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
        code = _code(request) if _edited() else None
        content = cloudpickle.dumps((request, self.config, self.filters, code), 5, in_band)
        _sweep()
        folder = tempfile.mkdtemp(prefix=_PREFIX)
        resource_tracker.register(folder, "folder")  # which removes it if this process is killed
        try:
            Path(folder, "request").write_bytes(content)
            for number, buffer in enumerate(large):
                Path(folder, f"{number:09}.array").write_bytes(buffer.raw())
        except BaseException:
            _discard(folder)
            raise
        return folder


@lru_cache(maxsize=1)
def unpack(folder: str) -> tuple[Request, dict[str, Any], list[Any]]:
    buffers = []
    for path in sorted(Path(folder).glob("*.array")):
        with path.open("rb") as file:
            buffers.append(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    request, config, filters, code = pickle.loads(Path(folder, "request").read_bytes(), buffers=buffers)
    if code is not None and code != _code(request):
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


def _code(request: Request) -> bytes:
    try:
        return Fingerprints().of([(each.model, each.params) for each in request.candidates])
    except Exception:
        return b""


def _edited() -> bool:
    """Whether a module of the user's has changed since this process began. A worker imports by name, so it
    may then hold an older version than this process, or a newer one.
    """
    began, files = _own_files(len(sys.modules))
    return any(os.path.exists(file) and os.path.getmtime(file) > began for file in files)


@lru_cache(maxsize=1)
def _own_files(modules_loaded: int) -> tuple[float, list[str]]:
    import psutil

    by_value = {"__main__", "__mp_main__", *cloudpickle.list_registry_pickle_by_value()}
    modules = {name: m for name, m in sys.modules.copy().items() if name not in by_value}
    own = {top for top in {name.partition(".")[0] for name in modules} if top in modules and is_own(top)}
    files = (
        getattr(m, "__dict__", {}).get("__file__") for n, m in modules.items() if n.partition(".")[0] in own
    )
    # The start is rounded down by up to a second, in which a script may have written its modules.
    return psutil.Process().create_time() + 1, list(filter(None, files))
