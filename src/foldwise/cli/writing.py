"""The files that commands write."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from pandas.api.types import infer_dtype

from foldwise.errors import InputError
from foldwise.plan.ids import guarded
from foldwise.text import quote

_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".feather", ".json", ".html", ".tsv")


def require_writable(outputs: Iterable[Path | None], inputs: Iterable[str | None]) -> None:
    """Before any work, so that a mistyped path costs neither the run nor the file that it reads."""
    taken = [Path(name).resolve() for name in inputs if name]
    for path in filter(None, outputs):
        if str(path) == "-":
            raise InputError('Cannot write to "-": standard output is for the results. Name a file.')
        if path.resolve() in taken:
            raise InputError(
                f"Writing {quote(path)} would overwrite a file of this command. Choose another name."
            )
        if path.is_dir() or not path.parent.is_dir():
            fact = "it is a folder" if path.is_dir() else f"there is no folder {quote(path.parent)}"
            raise InputError(f"Cannot write {quote(path)}: {fact}. Choose another path.")
        taken.append(path.resolve())


def require_csv(path: Path | None) -> None:
    """Under another format's name, the file would not open."""
    if path and path.suffix.casefold() in _NOT_CSV:
        raise InputError(f"{quote(path)} would be written as CSV. End the name in .csv.")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Labels that a spreadsheet would run or rewrite get a leading apostrophe."""
    texts = {name: _as_text(column) for name, column in table.items() if infer_dtype(column) == "string"}
    table.assign(**texts).to_csv(path, index=False)


def _as_text(labels: pd.Series) -> pd.Series:
    bare = pd.Series([label for label in labels.dropna().unique() if not label.startswith("'")], dtype=object)
    return labels.map(dict(zip(bare, guarded(bare), strict=True))).fillna(labels)
