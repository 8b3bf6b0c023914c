"""Files that are either whole or absent, and that say which version of a format they follow."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

from xxhash import xxh3_128_hexdigest

from foldwise.errors import InputError
from foldwise.text import quote

DRAFT = ".partial"


class Damaged(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{quote(path)} is damaged, or was changed after it was saved. Get a new copy, or save it again."
        )


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block ends well."""
    draft = path.with_name(f".{token_hex(8)}{DRAFT}")
    try:
        yield draft
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_json(path: Path, fields: Mapping[str, Any]) -> None:
    with staged(path) as draft:
        draft.write_text(_sealed(fields), "utf-8")


def read_json(path: Path, newest: int) -> dict[str, Any]:
    """Raises `Damaged`, or an `InputError` for a format past the `newest` that is known."""
    try:
        fields = dict(json.loads(path.read_bytes()))
        found = int(fields["format"])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise Damaged(path) from error
    if found > newest:
        raise InputError(
            f"{quote(path.parent)} has format {found}, and this version of foldwise reads up to format "
            f"{newest}. Upgrade foldwise."
        )
    if fields.pop("checksum", None) != _checksum(fields):
        raise Damaged(path)
    return fields


def append_line(path: Path, fields: Mapping[str, Any]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(f"{_sealed(fields)}\n")


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """Those that are whole and unchanged."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        for line in file:
            with suppress(ValueError, TypeError):
                fields = dict(json.loads(line))
                if fields.pop("checksum", None) == _checksum(fields):
                    yield fields


def _sealed(fields: Mapping[str, Any]) -> str:
    return json.dumps({**fields, "checksum": _checksum(fields)})


def _checksum(fields: Mapping[str, Any]) -> str:
    return xxh3_128_hexdigest(json.dumps(fields).encode())
