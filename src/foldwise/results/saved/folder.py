"""The folder of a saved result or comparison."""

import re
from contextlib import ExitStack
from dataclasses import astuple
from os import PathLike
from pathlib import Path
from typing import Any

from xxhash import xxh3_128_hexdigest

from foldwise.errors import InputError
from foldwise.results.comparison import Comparison
from foldwise.results.result import Result
from foldwise.results.saved.packing import TABLES, pack, unpack
from foldwise.results.saved.tables import from_parquet, to_parquet
from foldwise.results.saved.values import decode, encode
from foldwise.stats import Difference
from foldwise.store.files import Damaged, read_json, staged, write_json
from foldwise.store.runs import RESULT
from foldwise.text import quote

FORMAT = 1
_TABLE = re.compile(rf"({'|'.join(TABLES)})-\d+\.parquet")


class Incomplete(InputError):
    """A saved result lacks one of its files."""


def save(shown: Result | Comparison, path: str | PathLike[str]) -> Path:
    """An earlier result in the folder is replaced, and no other file is touched."""
    folder = Path(path).expanduser()
    try:
        earlier = _earlier(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name in earlier - write(shown, folder):
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise InputError(
            f"Cannot save to the folder {quote(folder)}: {cause}. Choose another path."
        ) from error
    return folder


def write(shown: Result | Comparison, folder: Path) -> set[str]:
    """Gives the tables' names. No file takes its place until all are written."""
    results = shown.results if isinstance(shown, Comparison) else {shown.name: shown}
    models, files = [], {}
    with ExitStack() as stack:
        manifest = stack.enter_context(staged(folder / RESULT))
        for number, (label, result) in enumerate(results.items(), 1):
            packed, tables = pack(result)
            models.append({"label": label, **packed})
            for table, columns in tables.items():
                name, content = f"{table}-{number}.parquet", to_parquet(columns)
                stack.enter_context(staged(folder / name)).write_bytes(content)
                files[name] = xxh3_128_hexdigest(content)
        fields = {"format": FORMAT, "comparison": _comparison(shown), "models": tuple(models), "files": files}
        write_json(manifest, encode(fields))
    return set(files)


def read(folder: Path) -> Result | Comparison:
    fields = decode(read_json(folder / RESULT, FORMAT))
    results = {
        packed["label"]: unpack(packed, {t: _table(folder / f"{t}-{number}.parquet", fields) for t in TABLES})
        for number, packed in enumerate(fields["models"], 1)
    }
    if (comparison := fields["comparison"]) is None:
        return next(iter(results.values()))
    differences = {(a, b): Difference(*numbers) for a, b, *numbers in comparison["differences"]}
    return Comparison(results, comparison["metric"], differences)


def _comparison(shown: Result | Comparison) -> dict[str, Any] | None:
    if not isinstance(shown, Comparison):
        return None
    differences = tuple((*pair, *astuple(each)) for pair, each in shown.differences.items())
    return {"metric": shown.metric, "differences": differences}


def _table(path: Path, fields: dict[str, Any]) -> dict[str, Any]:
    if not path.is_file():
        raise Incomplete(f"The saved result lacks {quote(path)}. Copy its whole folder.")
    content = path.read_bytes()
    if xxh3_128_hexdigest(content) != fields["files"][path.name]:
        raise Damaged(path)
    return from_parquet(content)


def _earlier(folder: Path) -> set[str]:
    """The tables of a result that was saved here before. Other files by our names are not ours to replace."""
    names = {path.name for path in folder.glob("*") if _TABLE.fullmatch(path.name) or path.name == RESULT}
    try:
        ours = {RESULT, *read_json(folder / RESULT, FORMAT)["files"]}
    except (Damaged, FileNotFoundError, KeyError):
        ours = set()
    if foreign := sorted(names - ours):
        raise InputError(
            f"Saving would overwrite {quote(folder / foreign[0])}, which is no part of a sound saved result. "
            "Choose another folder, or remove the file."
        )
    return names - {RESULT}
