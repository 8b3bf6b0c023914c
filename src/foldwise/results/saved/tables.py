"""Arrays as the columns of a Parquet file. One of rows x columns is a column of lists."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from foldwise.data import Array
from foldwise.plan import Segments

# A sequence of arrays is a column of lists that differ in length.
Columns: TypeAlias = Mapping[str, Array | Sequence[Array] | None]


def to_parquet(columns: Columns) -> Any:
    table = pa.table({name: _column(values) for name, values in columns.items() if values is not None})
    sink = pa.BufferOutputStream()
    parquet.write_table(table, sink, use_dictionary=False, write_statistics=False)
    return sink.getvalue()


def from_parquet(content: bytes) -> dict[str, Any]:
    table = parquet.ParquetFile(pa.BufferReader(content)).read()
    return {name: _values(table[name].combine_chunks()) for name in table.column_names}


def _column(values: Array | Sequence[Array]) -> Any:
    if not isinstance(values, np.ndarray):
        lists = Segments.of(values)
        return pa.LargeListArray.from_arrays(lists.bounds, lists.rows)
    return values if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])


def _values(column: Any) -> Array | list[Array]:
    if pa.types.is_large_list(column.type):
        rows = np.array(column.flatten())
        return [rows[start:stop] for start, stop in pairwise(column.offsets.to_pylist())]
    if pa.types.is_fixed_size_list(column.type):
        return np.array(column.flatten()).reshape(len(column), -1)
    return np.array(column)
