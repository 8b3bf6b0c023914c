"""Reading a fold file, as foldwise wrote it or as R or a spreadsheet saved it again."""

import io
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.data import Array, count_rows
from foldwise.data.columns import column_names
from foldwise.errors import InputError
from foldwise.plan.ids import USE_ITS_TABLE, find_rows
from foldwise.plan.plan import KINDS, Plan, shape
from foldwise.plan.rounds import Blocks, Partition, Round, label_type
from foldwise.plan.save import OWN_COLUMN, SETS, SIDES, VERSION
from foldwise.plan.stamps import changed, name_digest, read_stamps, stamps
from foldwise.text import counted, listed, plain, quote

_HEADER = re.compile(r"(?im)^(?=.*\bfingerprint\b).*?\bset\b[\"' ]*([,;\t|])")
_AGAIN = "Make it again with plan.save or foldwise split."


def load_plan(path: str | PathLike[str], table: Any) -> Plan:
    """The plan in the positions of `table`, which must be the table that the file was made for."""
    try:
        lines = _lines(Path(path))
        fingerprint = _file_value(lines, "fingerprint")
        lines = _in_table_order(_in_saved_order(lines, fingerprint), fingerprint, table)
        sets = _codes(lines["set"], SETS)
        rounds = tuple(_rounds(lines))
        groups = _groups(lines["row_group"]) if "row_group" in lines else None
        kind, *traits = _file_value(lines, "kind").split()
    except InputError as error:
        raise InputError(f"Cannot use the fold file {quote(path)}. {error}") from None
    return Plan(
        rounds,
        len(lines),
        kind if kind in KINDS else "custom",
        stratified="stratified" in traits,
        test_rows=np.flatnonzero(sets == 1),
        gap_rows=np.flatnonzero(sets == 2),
        description=f"{shape(list(map(len, rounds)))} from {quote(Path(path).name)}",
        groups=groups,
    )


def _lines(path: Path) -> pd.DataFrame:
    """The file's cells as text, indexed by line number, once its version is known to be ours."""
    import chardet

    try:
        content = path.expanduser().read_bytes()
    except (OSError, ValueError, RuntimeError) as error:  # the last two for what can be no path
        reason = getattr(error, "strerror", "There is no such file")
        raise InputError(f"{reason}. Give cv as a number, a splitter, or the path of a fold file.") from None
    text = content.decode(chardet.detect(content)["encoding"] or "utf-8", "replace")
    text = io.StringIO(text, newline=None).read().removeprefix("\ufeff")
    if (header := _HEADER.search(text)) is None:
        raise InputError(
            'It has no header with "set" and "fingerprint". Make one with plan.save or foldwise split; '
            "for fold numbers of your own, use scikit-learn's PredefinedSplit."
        )
    body = io.StringIO(text[header.start() :])
    try:
        cells = pd.read_csv(
            body,
            sep=header[1],
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            index_col=False,
        )
    except ValueError as error:
        raise InputError(f"It is damaged: {plain(str(error).strip())}. {_AGAIN}") from None
    cells.columns = [
        name.lower() if OWN_COLUMN.fullmatch(name) else name for name in cells.columns.str.strip()
    ]
    cells = cells.fillna("").apply(lambda each: each.str.strip())
    cells.index += text.count("\n", 0, header.start()) + 2
    if (found := _file_value(cells, "format")) != f"foldwise {VERSION}":
        remedy = "Upgrade foldwise." if re.fullmatch(r"foldwise \d+", found) else _AGAIN
        raise InputError(
            f'Its format is {quote(found)}, and this version reads "foldwise {VERSION}". {remedy}'
        )
    if "row" not in cells:
        raise InputError(f'It has no column "row". {_AGAIN}')
    # Empty lines, a repeated header and a note below the table have no set or no row.
    return cells[~(cells["set"].isin(["", "set"]) | (cells["row"] == ""))]


def _file_value(lines: pd.DataFrame, name: str) -> str:
    """A value that holds for the whole file. It stands on row 0's line, wherever a sort has put that."""
    filled = [] if name not in lines else lines[name][~lines[name].isin(["", "NA", name])]
    if not len(filled):
        raise InputError(f"It has no {quote(name)}, which stands on the line of row 0. {_AGAIN}")
    return " ".join(pd.Series(filled).iloc[0].lower().split())


def _in_saved_order(lines: pd.DataFrame, fingerprint: str) -> pd.DataFrame:
    rows, total = _numbers(lines["row"]), re.search(r"rows=(\d+)", fingerprint)
    if total is None:
        raise InputError(f"Its fingerprint is damaged. {_AGAIN}")
    if len(rows) != int(total[1]) or (np.sort(rows) != np.arange(len(rows))).any():
        raise InputError(
            f"It should have one line for each of {counted(int(total[1]), 'row')}, and has "
            f"{counted(len(rows), 'line')} with {len(np.unique(rows)):,} different row numbers. {_AGAIN}"
        )
    return lines.iloc[np.argsort(rows)]


def _in_table_order(lines: pd.DataFrame, fingerprint: str, table: Any) -> pd.DataFrame:
    order = None
    if key := re.search(r"id=(\w+)", fingerprint):
        order = find_rows(_id_column(lines, key[1]), table, _id_name(table, key[1]))
    elif len(lines) != count_rows(table):
        raise InputError(
            f"It was made for a table of {counted(len(lines), 'row')}, and this one has "
            f"{count_rows(table):,}. {USE_ITS_TABLE}"
        )
    if (differing := changed(read_stamps(fingerprint), stamps(table, order))) is not None:
        fault = (
            f"the values differ in {listed(map(quote, differing), most=3)}"
            if differing
            else "no column is the same"
        )
        hint = "" if key else " A file that is keyed by an id column follows rows into another order."
        raise InputError(f"It was made for another table: {fault}. {USE_ITS_TABLE}{hint}")
    return lines if order is None else lines.iloc[np.argsort(order)]


def _id_name(table: Any, digest: str) -> Any:
    for name in column_names(table):
        if name_digest(name) == digest:
            return name
    raise InputError(f"It is keyed by an id column, its first, which this table lacks. {USE_ITS_TABLE}")


def _id_column(lines: pd.DataFrame, digest: str) -> pd.Series:
    """Found by its name or, since R rewrites names, by its place before "row"."""
    foreign = [name for name in lines if not OWN_COLUMN.fullmatch(name)]
    before = [name for name in lines.columns[: lines.columns.get_loc("row")] if name in foreign]
    if not (names := [name for name in foreign if name_digest(name) == digest] or before):
        raise InputError(f"Its id column is gone. {_AGAIN}")
    return lines[names[-1]]


def _rounds(lines: pd.DataFrame) -> Iterator[Round]:
    repeats: dict[int, dict[int, pd.Series]] = {}
    for name in lines:
        if (match := OWN_COLUMN.fullmatch(name)) and match[1]:
            repeats.setdefault(int(match[1]), {})[int(match[2] or -1)] = lines[name]
    if not repeats:
        raise InputError(f'It has no column of folds, such as "repeat_0". {_AGAIN}')
    for repeat, columns in sorted(repeats.items()):
        folds: Round
        if -1 in columns:
            found, labels = np.unique(np.append(_numbers(columns[-1]), -1), return_inverse=True)
            folds = Partition((labels[:-1] - 1).astype(label_type(len(found) - 1)), len(found) - 1)
        else:
            sides = (_codes(cells, SIDES) for _, cells in sorted(columns.items()))
            folds = Blocks.of(((each == 1, each == 2) for each in sides), len(lines))
        if not (len(folds) and folds.train_sizes().all() and folds.validation_sizes().all()):
            raise InputError(
                f"A fold of repeat {repeat} has no training rows or no validation rows. {_AGAIN}"
            )
        yield folds


def _groups(cells: pd.Series) -> Array:
    numbers = _numbers(cells)
    _refuse(cells[numbers < 0], "a whole number from 0")
    return np.unique(numbers, return_inverse=True)[1]


def _codes(cells: pd.Series, words: list[str]) -> Array:
    codes: Array = pd.Index(words).get_indexer(cells.replace("NA", "").str.lower())
    _refuse(cells[codes < 0], listed((quote(word) if word else "nothing" for word in words[::-1]), last="or"))
    return codes


def _numbers(cells: pd.Series) -> Array:
    """Whole numbers from 0, and -1 for an empty cell. R writes 100000 as 1e+05."""
    empty = cells.isin(["", "NA"])
    numbers = pd.to_numeric(cells.mask(empty, "0"), errors="coerce").to_numpy(float, na_value=np.nan)
    _refuse(
        cells[~((numbers >= 0) & (numbers < 2**53) & (numbers == np.rint(numbers)))], "a whole number from 0"
    )
    return np.where(empty, -1, numbers).astype(np.intp)


def _refuse(strays: pd.Series, wanted: str) -> None:
    if len(strays):
        raise InputError(
            f"Line {strays.index[0]} has {quote(strays.iloc[0])} under {quote(strays.name)}. "
            f"Write {wanted} there."
        )
