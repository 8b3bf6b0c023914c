"""What kind of thing each column holds. This lays out a pipeline; all that is fitted is fitted in a fold."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from pandas.api import types

from foldwise.data import Data
from foldwise.data.columns import NUMBER_KINDS
from foldwise.data.dates import ORDERS, AmbiguousDatesError, DateOrder, is_date, parse_dates
from foldwise.errors import InputError
from foldwise.text import name_words

Kind: TypeAlias = Literal["number", "category", "date", "text"]

_SAMPLE = 2000
_FEWEST_ROWS = 10  # in fewer, values are all distinct by chance
_ID_WORDS = {"id", "uid", "uuid", "key", "index", "idx", "row", "rownames", "unnamed", "serial", "nr", "no"}
_QUANTITIES = re.compile(
    r"(year|yr|quarter|month|week|day|date|hour|minute|second|period|epoch|step|t)s?|.*time.*"
    r"|(age|dose|size|length|width|height|depth|weight|distance|speed|temp|temperature|price|score)s?"
)
UNSPACED = (
    "[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]"  # Thai, Japanese and Chinese put no spaces between words
)


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns that a built-in model reads."""

    frame: pd.DataFrame  # all the features as pandas holds them
    used: dict[int, Kind]  # by position

    @classmethod
    def of(cls, data: Data) -> "Columns":
        frame = as_frame(data.X)
        groups, times = (role.names if role else () for role in (data.group, data.time))
        used: dict[int, Kind] = {}
        counters: dict[int, Kind] = {}
        for at, (name, values) in enumerate(frame.items()):
            timed = name in times or str(name) in times
            if name in groups or str(name) in groups or not _is_readable(values):
                continue
            kind = kind_of(values)
            if kind == "number":
                (used if timed or not _is_identifier(values) else counters)[at] = kind
            elif not timed and not _is_identifier(values):
                used[at] = kind
        # Where 0, 1, 2, ... is all that there is, it is the quantity under study.
        return cls(frame, used or counters)

    def holding(self, kind: Kind) -> list[int]:
        return [at for at, held in self.used.items() if held == kind]

    def __getitem__(self, at: int) -> pd.Series:
        return self.frame.iloc[:, at]


def identifiers(frame: Any) -> list[Any]:
    """The names of the columns that only tell rows apart: row counters and unique codes."""
    return [
        name for name, values in as_frame(frame).items() if _is_readable(values) and _is_identifier(values)
    ]


def as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    table = nw.from_native(X, eager_only=True, pass_through=True)
    return pd.DataFrame(X, copy=False) if table is X else table.to_pandas()


def kind_of(values: pd.Series) -> Kind:
    if _is_numeric(values) or values.dtype.kind == "m":
        return "number"
    if values.dtype.kind == "M" or date_order(values):
        return "date"
    return "text" if _is_prose(values) else "category"


def date_order(values: pd.Series) -> DateOrder | None:
    """An order that gives a column's own dates, so that no fold has to settle it from fewer rows."""
    with suppress(AmbiguousDatesError):
        if (dates := parse_dates(values)) is not None:
            for order in ORDERS:
                with suppress(InputError):
                    if dates.equals(parse_dates(values, order)):
                        return order
    return None


def _is_readable(values: pd.Series) -> bool:
    """Whether a column has values, and they are single ones: no lists, records or raw bytes."""
    known = np.flatnonzero(values.notna())
    return bool(len(known)) and not isinstance(values.iat[known[0]], bytes | list | dict | np.ndarray)


def _is_numeric(values: pd.Series) -> bool:
    return types.is_numeric_dtype(values.dtype) or types.infer_dtype(values) in NUMBER_KINDS


def _sample(values: pd.Series) -> pd.Series:
    return values.iloc[:: max(1, len(values) // _SAMPLE)].dropna()


def _is_prose(values: pd.Series) -> bool:
    """Whether the cells are several words each, and too varied to be categories."""
    text = _sample(values).astype("string")
    if text.nunique() < max(_FEWEST_ROWS, len(text) / 4):
        return False
    words = text.str.strip().str.count(r"\s+") + 1 + text.str.count(UNSPACED) / 2
    return bool(words.mean() >= 2.5)


def _is_identifier(values: pd.Series) -> bool:
    if _is_numeric(values):
        return _is_counter(values)
    if values.dtype.kind in "mM" or not _mostly_distinct(_sample(values).astype("string"), 0.9):
        return False
    codes = values.dropna().astype("string")
    return _mostly_distinct(codes, 0.9) and not is_date(codes.iloc[0]) and kind_of(values) == "category"


def _is_counter(values: pd.Series) -> bool:
    """Whole numbers that hardly repeat, and either are named as identifiers or fill their range."""
    first = values.iloc[:_SAMPLE].to_numpy(float, na_value=np.nan)
    if (first > np.floor(first)).any() or not _mostly_distinct(_sample(values), 0.9):
        return False
    words = [word for word in name_words(str(values.name)) if word != "#"] or [""]
    known = values.dropna()
    if words[-1] in _ID_WORDS - {"index"} or words[0] == "id" or words == ["index"]:
        return _mostly_distinct(known, 0.9)
    if any(map(_QUANTITIES.fullmatch, words)) or not known.is_unique:
        return False
    # n measurements in a range of r values are all distinct with a chance of about exp(-n² / 2r).
    rows, span = len(known), float(known.max()) - float(known.min()) + 1
    return rows >= span / 4 and rows**2 / (2 * span) >= 5


def _mostly_distinct(values: pd.Series, share: float) -> bool:
    return len(values) >= _FEWEST_ROWS and bool(values.nunique() >= share * len(values))
