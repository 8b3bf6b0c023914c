"""Telling the user's own modules from installed libraries, which are known by their versions."""

import sys
import sysconfig
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

CORE_LIBRARIES = "foldwise", "sklearn", "numpy", "scipy", "pandas"  # whose versions bear on every run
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


def is_own_file(module: str, file: str | None) -> bool:
    """For a module that was run from its path, whose name may also be a library's."""
    return file is not None and module.partition(".")[0] != "foldwise" and not _installed(file)


@cache
def release(library: str) -> tuple[str, ...]:
    """A library's version and, where it was installed from a folder or a repository, its files' digests."""
    if library in sys.stdlib_module_names:
        return ()
    from importlib import metadata

    # The one in memory is what runs: the one on disk may be newer, or a placeholder's, as "sklearn" is.
    running = getattr(sys.modules.get(library), "__dict__", {}).get("__version__")
    versions = {str(running)} if running else set()
    with suppress(metadata.PackageNotFoundError):
        versions.add(metadata.version(library))
    versions = versions or set(map(metadata.version, metadata.packages_distributions().get(library, ())))
    files = (
        record for record in _direct_installs() if f"\n{library}/" in record or f"\n{library}." in record
    )
    return *sorted(versions), *sorted(files)


@cache
def _direct_installs() -> list[str]:
    """The list of files of each. Its name need not be that of the package which it holds."""
    from importlib import metadata

    direct = (each for each in metadata.distributions() if each.read_text("direct_url.json"))
    return ["\n" + (each.read_text("RECORD") or "") for each in direct]


@cache
def _installed(place: str) -> bool:
    path = Path(place)
    return (
        place in ("built-in", "frozen")
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(_STANDARD)
    )
