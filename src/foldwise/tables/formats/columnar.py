"""Parquet and Feather, whose columns come with their types."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.errors import InputError
from foldwise.tables.formats.source import Content, Format
from foldwise.tables.options import Options
from foldwise.tables.types.columns import typed
from foldwise.tables.types.plain import EXACT
from foldwise.text import quote


def read_columnar(content: Content, kind: Format, options: Options, notes: list[str]) -> pd.DataFrame:
    from pyarrow import feather, parquet

    source = pa.BufferReader(pa.py_buffer(content))
    try:
        table = parquet.ParquetFile(source).read() if kind == "Parquet" else feather.read_table(source)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Its {kind} data is damaged ({error}). Save or copy it again.") from error
    if not table.num_rows:
        raise InputError("It has no rows. Save it again with its data.")
    notes.append(kind)
    # An index that pandas stored is a column like any other if it has a name, and row numbers if not.
    columns = dict(zip(table.column_names, table.columns, strict=True))
    if len(columns) < table.num_columns:
        name = next(name for name in columns if table.column_names.count(name) > 1)
        raise InputError(f"It has two columns named {quote(name)}. Rename one, and save it again.")
    columns = {name: column for name, column in columns.items() if not _is_row_numbers(name, column)}
    texts = {name: _text(column) for name, column in columns.items() if _is_text(column.type)}
    series = typed(texts, ".", options, notes)
    return pd.DataFrame({n: series[n] if n in texts else _series(c) for n, c in columns.items()}, copy=False)


def _is_row_numbers(name: str, column: Any) -> bool:
    return name.startswith("__index_level_") and not pa.types.is_temporal(column.type)


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _text(column: Any) -> Any:
    return column.cast(pa.large_string()).fill_null("")


def _series(column: Any) -> pd.Series:
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.float64())
    if pa.types.is_boolean(column.type) and column.null_count:
        return column.to_pandas().astype("boolean")
    if pa.types.is_integer(column.type) and column.null_count and (pc.max(column).as_py() or 0) > EXACT:
        return column.cast(pa.large_string()).to_pandas()  # codes, which as floats would merge
    return column.to_pandas(date_as_object=False)
