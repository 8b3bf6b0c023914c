"""Writing a plan as a fold file. docs/fold-files.md gives the format."""

import io
import re
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from foldwise.data import count_rows
from foldwise.data.columns import find_column
from foldwise.errors import InputError
from foldwise.plan.ids import guarded, table_ids
from foldwise.plan.plan import Plan
from foldwise.plan.rounds import Partition, Round
from foldwise.plan.stamps import name_digest, stamps
from foldwise.text import counted, plain, quote

VERSION = 1
OWN_COLUMN = re.compile(
    r"row|set|row_group|format|kind|fingerprint|repeat_(\d+)(?:_fold_(\d+))?", re.IGNORECASE
)
SETS = ["cv", "test", "gap"]
SIDES = ["", "train", "validation"]
_MOST_COLUMNS = 10_000  # a spreadsheet has 16,384


def save_plan(plan: Plan, path: str | PathLike[str] | IO[Any], table: Any, id: Any = None) -> None:
    """Write a line for each of the table's rows, keyed by its position or by the column `id`."""
    if not isinstance(path, str | PathLike) and not hasattr(path, "write"):
        raise InputError(f"Cannot save a plan to {quote(path)}. Give a path, or an open file.")
    if table is None:
        raise InputError(
            "This copy of the plan has no table to fingerprint. Pass it: plan.save(path, table=...)."
        )
    plan.require_size(table)
    width = sum(1 if isinstance(folds, Partition) else len(folds) for folds in plan.rounds)
    if width > _MOST_COLUMNS:
        raise InputError(
            f"This plan needs {counted(width, 'column')}, and a fold file holds {_MOST_COLUMNS:,}. "
            "Use fewer folds."
        )
    columns: dict[str, Any] = {}
    fingerprint = [f"rows={count_rows(table)}", *map("".join, stamps(table).values())]
    if id is not None:
        id = find_column(table, id, "id")
        header = f"id_{id}" if OWN_COLUMN.fullmatch(str(id).strip()) else str(id)
        columns[guarded(pd.Series([header], dtype=object))[0]] = guarded(table_ids(table, id))
        fingerprint.insert(1, f"id={name_digest(id)}")
    columns |= {"row": np.arange(plan.rows), "set": _words(SETS, plan.rows, plan.test_rows, plan.gap_rows)}
    if plan.groups is not None:
        columns["row_group"] = plan.groups
    for repeat, folds in enumerate(plan.rounds):
        columns |= _round_columns(f"repeat_{repeat}", folds, plan.rows)
    about = {
        "format": f"foldwise {VERSION}",
        "kind": plan.kind + (" stratified" if plan.stratified else ""),
        "fingerprint": " ".join(fingerprint),
    }
    columns |= {name: _words(["", text], plan.rows, [0]) for name, text in about.items()}
    # Arrow quotes all text or none, and only ids can need it.
    _write(pd.DataFrame(columns), path, "none" if id is None else "needed")


def _write(lines: pd.DataFrame, path: str | PathLike[str] | IO[Any], quoting: str) -> None:
    import pyarrow as pa
    from pyarrow import csv

    content, options = io.BytesIO(), csv.WriteOptions(quoting_style=quoting, quoting_header=quoting)
    try:
        csv.write_csv(pa.Table.from_pandas(lines, preserve_index=False), content, options)
        if isinstance(path, str | PathLike):
            Path(path).expanduser().write_bytes(content.getbuffer())
        else:
            path.write(content.getvalue().decode() if hasattr(path, "encoding") else content.getvalue())
    except (OSError, ValueError, RuntimeError) as error:
        reason = plain(getattr(error, "strerror", None) or error).rstrip(".")
        raise InputError(f"Cannot write {quote(path)}: {reason}. Choose another path.") from error


def _round_columns(name: str, folds: Round, rows: int) -> dict[str, Any]:
    if isinstance(folds, Partition):
        return {name: pd.arrays.IntegerArray(folds.labels, folds.labels < 0)}
    columns = {}
    for fold, pair in enumerate(folds):
        if any(np.bincount(side).max() > 1 for side in pair):
            raise InputError(
                "A split of this plan holds a row more than once, which a fold file cannot say. "
                "Share the splitter and its seed instead."
            )
        columns[f"{name}_fold_{fold}"] = _words(SIDES, rows, *pair)
    return columns


def _words(words: list[str], count: int, *rows: Any) -> pd.Categorical:
    """The first word everywhere, but for each later word in its own rows."""
    codes = np.zeros(count, np.int8)
    for code, chosen in enumerate(rows, 1):
        codes[chosen] = code
    return pd.Categorical.from_codes(codes, words)
