"""The files that commands write."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from foldwise.errors import InputError
from foldwise.text import quote


def require_writable(outputs: Iterable[Path | None], inputs: Iterable[str | None]) -> None:
    """Before any work, so that a mistyped path costs neither the run nor the file that it reads."""
    taken = [Path(name).resolve() for name in inputs if name]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(
                f"Writing {quote(path)} would overwrite a file of this command. Choose another name."
            )
        if path.is_dir() or not path.parent.is_dir():
            fact = "it is a folder" if path.is_dir() else f"there is no folder {quote(path.parent)}"
            raise InputError(f"Cannot write {quote(path)}: {fact}. Choose another path.")
        taken.append(path.resolve())


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Labels that a spreadsheet would run as formulas get a leading apostrophe."""
    texts = {name: column.map(as_cell) for name, column in table.items() if column.dtype.kind not in "biuf"}
    table.assign(**texts).to_csv(path, index=False)


def as_cell(value: object) -> object:
    return (
        f"'{value}"
        if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        else value
    )
