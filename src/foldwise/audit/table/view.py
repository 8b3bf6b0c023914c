"""Any kind of table as columns of numbers, read a sample at a time."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import isqrt
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.audit.table import names, numeric
from foldwise.data import Array, Data, take
from foldwise.data.columns import column, column_names
from foldwise.data.dates import is_date
from foldwise.data.positions import other_rows
from foldwise.text import listed, plain, quote

_SAMPLE, _TEXTS = 2_000, 50
_FEW = 8  # columns of a frame, which are quicker to read one by one
_CLASSES = 8  # the commonest, which stand for a target


class TableView:
    """The columns of a study but its target, and the `rows` that a check may read.

    Columns go by position: first the `width` features, then those that were dropped, then a pandas index.
    With `blind`, the view has no target.
    """

    def __init__(self, data: Data, hidden: Array, *, blind: bool = False, thorough: bool = False) -> None:
        self.data, self.truth = data, None if blind else data.truth
        self.thorough = thorough  # faint signs are wanted too, since a model will try them
        self.rows = other_rows(len(data), hidden, data.unlabelled)
        own = column_names(data.X)
        self.named, self.sparse = bool(own), sparse.issparse(data.X)
        self._array = None if own else numeric.as_array(data.X)
        self.width = len(own) if self._array is None else self._array.shape[1]
        taken = {*map(str, own), *(data.truth.names if data.truth else ())}
        dropped = [name for name in column_names(data.table) if str(name) not in taken] if own else []
        self.names: list[Any] = [*(own or range(self.width)), *dropped]
        self.stored = len(self.names)
        levels = [level for level in numeric.index_levels(data.X) if str(level.name) not in taken]
        self._columns = dict(enumerate(levels, self.stored))
        self._texts: dict[int, list[str]] = {}
        self.names += [level.name for level in levels]

    def rng(self) -> np.random.Generator:
        """The same draws whatever the study's seed, so that the seed does not change what is inferred."""
        return np.random.default_rng(0)

    def draw(self, size: int, rows: Array | None = None) -> Array:
        rows = self.rows if rows is None else rows
        return rows if len(rows) <= size else rows[np.sort(self.rng().choice(len(rows), size, replace=False))]

    def column(self, at: int) -> pd.Series:
        if at not in self._columns:
            if self._array is not None:
                self._columns[at] = pd.Series(self._array[:, at], copy=False)
            else:
                source = self.data.X if at < self.width else self.data.table
                self._columns[at] = column(source, self.names[at], "audit")
        return self._columns[at]

    def numbers(self, rows: Array, columns: Sequence[int] | Array) -> Array:
        """Floats that are equal where the cells are, and NaN where those are missing or infinite."""
        columns = np.asarray(columns, np.intp)
        return self._all[np.ix_(rows, columns)] if len(self.data) <= _SAMPLE else self._read(rows, columns)

    @cached_property
    def _all(self) -> Array:
        """A small table is read once, since each read of a frame has a cost of its own."""
        return self._read(np.arange(len(self.data)), np.arange(len(self.names)))

    def _read(self, rows: Array, columns: Array) -> Array:
        plain = self._numeric[columns] if self._array is not None or len(columns) > _FEW else columns < 0
        if plain.all() and len(columns):
            values = self._block(rows, columns)
        else:
            values = np.empty((len(rows), len(columns)), order="F")
            if plain.any():
                values[:, plain] = self._block(rows, columns[plain])
            for to in np.flatnonzero(~plain):
                values[:, to] = numeric.numbers(self.column(columns[to]), rows)
        return values if np.isfinite(values).all() else np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def _numeric(self) -> Array:
        """The features that are stored as numbers, and so can be read many at a time."""
        if self._array is not None:
            return np.full(self.width, self._array.dtype.kind in "biuf")
        if isinstance(X := self.data.X, pd.DataFrame):
            plain = [dtype.kind in "biuf" for dtype in X.dtypes]
        else:
            plain = [dtype.is_float() or dtype.is_integer() for dtype in nw.from_native(X).schema.dtypes()]
        return np.array(plain + [False] * (len(self.names) - self.width))

    def _block(self, rows: Array, columns: Array) -> Array:
        if self._array is not None:
            most = len(columns) > self.width / 2
            block = take(self._array, rows).take(columns, 1) if most else self._array[np.ix_(rows, columns)]
        elif isinstance(X := self.data.X, pd.DataFrame):
            # Taking columns first would copy them whole.
            block = X.take(rows).iloc[:, columns].to_numpy(float, na_value=np.nan)
        else:
            block = nw.from_native(X, eager_only=True)[:, columns.tolist()][rows].to_numpy()
        return np.asarray(block, float)

    @cached_property
    def sample(self) -> Array:
        """Enough rows to hold a few pairs, even of a column whose values only come in pairs."""
        return self.draw(max(_SAMPLE, 5 * isqrt(len(self.rows))))

    @cached_property
    def values(self) -> Array:
        """Every column's numbers in the sample."""
        values = self.numbers(self.sample, range(len(self.names)))
        for at in np.flatnonzero(np.abs(np.fmax.reduce(values[:20])) > 2**53).tolist():
            if self.column(at).dtype.kind in "iu":  # as floats, long ids that differ would be equal
                ids = self.column(at).take(self.sample)
                values[:, at] = (ids - ids.min()).to_numpy(float, na_value=np.nan)
        return values

    @cached_property
    def known(self) -> Array:
        """How many values each column has in the sample."""
        return np.asarray(len(self.sample) - np.isnan(self.values).sum(axis=0))

    @cached_property
    def levels(self) -> Array:
        """How many different values each column has in the sample."""
        ordered = np.array(self.values.T, order="C")
        ordered.sort()
        return np.asarray((ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + (self.known > 0))

    @cached_property
    def whole(self) -> Array:
        """Which columns hold whole numbers, or text."""
        whole: Any = ~(self.values[:20] % 1 > 0).any(axis=0)
        whole[whole] = ~(self.values[:, whole] > np.floor(self.values[:, whole])).any(axis=0)
        return np.asarray(whole)

    @cached_property
    def kinds(self) -> Array:
        """Whether each column is a "number", a "date" or "text"."""
        return np.array(
            ["number" if plain else self._kind(at) for at, plain in enumerate(self._numeric)], str
        )

    @cached_property
    def row_ids(self) -> list[int]:
        """The columns that only tell rows apart: counters, and codes that hardly repeat."""
        distinct = self.whole & (self.levels >= 0.9 * self.known) & (self.known >= len(self.sample) / 2)
        return [at for at in np.flatnonzero(distinct).tolist() if self._is_row_id(at)]

    @cached_property
    def varying(self) -> Array:
        """The features that vary and are no row ids, the most varied first."""
        varies = self.levels + (self.known < len(self.sample)) > 1
        varies[self.row_ids] = False
        columns = np.flatnonzero(varies[: self.width])
        return columns[np.argsort(-self.levels[columns], kind="stable")]

    def is_serial(self, at: int) -> bool:
        """Whether a column is surely an identifier. Other row ids may be quantities that never repeat."""
        if at not in self.row_ids:
            return False
        named = self.kinds[at] == "text" or names.marks_identifier(self.names[at])
        return named or self._span(at) < 1.1 * len(self.data)

    def texts(self, at: int) -> list[str]:
        """Some of a column's cells, from all over the sample."""
        if at not in self._texts:
            some = self.column(at).array.take(self.draw(_TEXTS, self.sample))
            self._texts[at] = [str(cell).strip() for cell in some[~pd.isna(some)].tolist()]
        return self._texts[at]

    def target(self, rows: Array) -> Array:
        """The target as columns of numbers: marks for classes, and values with their extremes drawn in."""
        assert self.truth is not None
        values = self.truth.values[rows]
        if self.truth.task == "classification":
            common = np.argsort(-np.bincount(values), kind="stable")[:_CLASSES]
            return np.asarray(values[:, None] == common[: 1 if len(common) == 2 else None], float)
        values = values.reshape(len(rows), -1)[:, :_CLASSES].astype(float)
        ordered = np.sort(values[:: 1 + len(rows) // _SAMPLE], axis=0)
        low, high = ordered[len(ordered) // 100], ordered[-1 - len(ordered) // 100]
        values = np.where(low < high, values.clip(low, high), values)
        return np.asarray(values / np.maximum(np.abs(values).max(axis=0), np.finfo(float).tiny))

    def labels(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple("index" if self.names[at] is None else str(self.names[at]) for at in columns)

    def show(self, columns: Sequence[int]) -> str:
        if self.named:
            return listed(map(quote, self.labels(columns)))
        return f"{'column' if len(columns) == 1 else 'columns'} {listed(columns)}"

    def argument(self, role: str, columns: Sequence[int]) -> str:
        """'group="customer"', 'drop=["a", "b"]', or the values themselves where they have no name."""
        given = [self.reference(at) for at in columns]
        return f"{role}={given[0]}" if len(given) == 1 else f"{role}=[{', '.join(given)}]"

    def reference(self, at: int) -> str:
        name = self.names[at]
        spelt = quote(name) if isinstance(name, str) else plain(name)
        if at >= self.stored:
            return "table.index" if name is None else f"table.index.get_level_values({spelt})"
        return spelt if self.named else f"X[:, {at}]"

    def _kind(self, at: int) -> str:
        dtype = self.column(at).dtype
        if dtype.kind in "biufcm":
            return "number"
        if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
            return "date"
        if dtype == np.dtype(object) and numeric.are_boxed_numbers(self.column(at).take(self.sample)):
            return "number"
        texts = self.texts(at)
        some = texts[:: 1 + len(texts) // 6]
        return "date" if sum(map(is_date, some)) > len(some) / 2 else "text"

    def _is_row_id(self, at: int) -> bool:
        if self.kinds[at] != "number":
            return bool(self.kinds[at] == "text" and not any(" " in cell for cell in self.texts(at)))
        return self._span(at) < 4 * len(self.data) or names.marks_identifier(self.names[at])

    def _span(self, at: int) -> float:
        return float(np.nanmax(self.values[:, at]) - np.nanmin(self.values[:, at]))
