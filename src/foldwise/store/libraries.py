"""Telling the user's own modules from installed libraries, which are known by their versions."""

import sys
import sysconfig
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_STANDARD = Path(sysconfig.get_path("stdlib"))


def is_own(module: str) -> bool:
    """Whether the module of this name may change with no change of version. Nothing is imported."""
    top = module.partition(".")[0]
    if top in ("foldwise", "builtins"):
        return False
    if top == "__main__":
        return True
    if (loaded := sys.modules.get(top)) is not None:
        members = getattr(loaded, "__dict__", {})  # a lazy module would answer `getattr` with an import
        spec, place = members.get("__spec__"), members.get("__file__")
    else:
        spec, place = find_spec(top) if top else None, None
    if spec is not None:
        place = spec.origin or next(iter(spec.submodule_search_locations or ()), None)
    return place is None or not _installed(place)


@cache
def release(library: str) -> tuple[str | None, ...]:
    """A library's version and, where it was installed from a folder or a repository, its files' digests."""
    if library in sys.stdlib_module_names:
        return ()
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        found = metadata.distribution(library)
        return found.version, found.read_text("direct_url.json") and found.read_text("RECORD")
    if version := getattr(sys.modules.get(library), "__version__", None):
        return (str(version),)
    return tuple(map(metadata.version, metadata.packages_distributions().get(library, ())))


@cache
def _installed(place: str) -> bool:
    path = Path(place)
    return (
        place in ("built-in", "frozen")
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(_STANDARD)
    )
