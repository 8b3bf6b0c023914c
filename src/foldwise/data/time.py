"""Reading the rows' order in time, from one column or several."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from foldwise.data.roles import Timeline, refuse_missing, role_source
from foldwise.data.spans import read_span
from foldwise.errors import InputError
from foldwise.text import counted, listed, name_words, quote

# The parts of a date from coarse to fine: the names that they go by, and their values' range.
_PARTS = {
    "year": ("year yr yyyy", 1000, 9999),
    "quarter": ("quarter qtr", 1, 4),
    "month": ("month mnth mon mo", 1, 12),
    "day": ("day dd dom", 1, 31),
    "hour": ("hour hr hh", 0, 24),
    "minute": ("minute min", 0, 59),
    "second": ("second sec", 0, 60),
}
_CLOCK = ["hour", "minute", "second"]
_CALENDARS = [["year", "quarter"], *(["year", "month", "day", *_CLOCK][:count] for count in range(2, 7))]
_TIME_OF_DAY = r"\d\d?(:\d\d(:\d\d(\.\d+)?)?|\.\d\d\.\d\d)"
_PERIODS = {"Y": "year", "Q": "quarter", "M": "month", "W": "week", "D": "day", "h": "hour", "min": "minute"}
_MONTHS = {name.lower(): at % 13 for at, name in enumerate([*calendar.month_name, *calendar.month_abbr])}


def read_time(columns: Sequence[pd.Series], horizon: Any = None) -> Timeline:
    """One moment for each row. Several columns are the parts of one moment, from coarse to fine."""
    values = [_read(column) for column in columns]
    timeline = _one_column(columns[0], values[0]) if len(columns) == 1 else _several_columns(values)
    timeline = replace(timeline, names=tuple(str(each.name) for each in columns if each.name is not None))
    span = read_span(horizon, "horizon")
    return replace(timeline, horizon=span and timeline.measure(span, "horizon"))


def _read(column: pd.Series) -> pd.Series:
    """The column as dates, durations or numbers."""
    refuse_missing(column.isna().to_numpy(), column.name, "time")
    if isinstance(column.dtype, pd.ArrowDtype):
        import pyarrow as pa

        column = pa.array(column).to_pandas(date_as_object=False).rename(column.name)
    if isinstance(column.dtype, pd.CategoricalDtype):
        if column.cat.ordered and types.is_string_dtype(column.cat.categories):
            return _from_text(column.astype(str), otherwise=column.cat.codes.rename(column.name))
        column = column.astype(column.cat.categories.dtype)
    column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.start_time
    if column.dtype.kind in "Mm":
        return column
    if column.dtype.kind in "biuf":
        numbers = column.astype(float if column.dtype.kind == "f" or int(column.max()) >= 2**63 else np.int64)
        refuse_missing(~np.isfinite(numbers.to_numpy()), column.name, "time")
        return numbers
    if types.infer_dtype(column) in ("date", "datetime"):
        return _from_objects(column)
    return _from_text(column.astype(str))


def _from_objects(column: pd.Series) -> pd.Series:
    """Python's own dates and datetimes. Each distinct one is read once."""
    codes, distinct = pd.factorize(column.to_numpy())
    zoned = np.array([getattr(moment, "tzinfo", None) is not None for moment in distinct])[codes]
    if zoned.any() != zoned.all():
        raise InputError(
            f"{role_source(column.name, 'time')} has a time zone in row {zoned.argmax()} and none in row "
            f"{zoned.argmin()}, so their order is unknown. Give every time a zone, or none."
        )
    return pd.Series(pd.to_datetime(distinct, utc=bool(zoned.all()))[codes], name=column.name)


def _from_text(column: pd.Series, otherwise: pd.Series | None = None) -> pd.Series:
    from foldwise.data.dates import parse_dates

    where, text = role_source(column.name, "time"), column.str.strip()
    refuse_missing((text == "").to_numpy(), column.name, "time")
    if re.fullmatch(_TIME_OF_DAY, text.iloc[0]) and text.str.fullmatch(_TIME_OF_DAY).all():
        clock = text.str.replace(r"^(\d+)[:.](\d+)[:.]?", r"\1:\2:0", regex=True)
        return pd.to_timedelta(clock)
    if (dates := parse_dates(text)) is not None:
        if len(strays := np.flatnonzero(dates.isna())):
            raise InputError(
                f"{where} has text that is no date in {counted(len(strays), 'row')}: "
                f"{listed(strays.tolist())} (counted from 0), such as {quote(text.iloc[strays[0]])}. "
                "Correct it, or remove those rows."
            )
        return dates
    if otherwise is not None:
        return otherwise
    for numbers in (text.str.lower().map(_MONTHS), pd.to_numeric(text, errors="coerce")):
        if numbers.notna().all():
            return _read(numbers)
    raise InputError(
        f"{where} is not all dates or all numbers: {listed(map(quote, text.unique()), most=3)}. "
        "Write dates as 2024-01-31, or give numbers that grow with time."
    )


def _one_column(column: pd.Series, values: pd.Series) -> Timeline:
    if isinstance(column.dtype, pd.PeriodDtype):
        unit = _PERIODS.get(column.dt.freq.rule_code.split("-")[0].removesuffix("E"))
        return replace(_timeline(values), unit=unit)
    # As numbers, 20240131 and 20240201 would be 70 days apart, and a horizon would not hold between them.
    for scales in ([10_000, 100, 1], [100, 1]):
        if values.dtype.kind in "if" and 1900 * scales[0] < values.min() <= values.max() < 2100 * scales[0]:
            parts = [values // scales[0], *(values % (100 * scale) // scale for scale in scales[1:])]
            if (values % 1 == 0).all() and (timeline := _calendar([part.rename(None) for part in parts])):
                return timeline
    return _timeline(values)


def _timeline(values: pd.Series) -> Timeline:
    if values.dtype.kind not in "Mm":
        return Timeline(values.to_numpy(float if values.dtype.kind == "f" else np.int64))
    fine = values.dt.unit == "ns"
    ticks = values.dt.as_unit("ns" if fine else "us").array.view("int64")
    dated = values.dtype.kind == "M"
    return Timeline(
        np.array(ticks), dated=dated, tick=1 if fine else 1000, zone=values.dt.tz if dated else None
    )


def _several_columns(columns: list[pd.Series]) -> Timeline:
    # Columns whose kinds or names say what they are may come in any order.
    columns = sorted(columns, key=lambda column: column.dtype.kind != "M")
    if all(map(_named_part, columns)):
        columns.sort(key=lambda column: list(_PARTS).index(_named_part(column) or ""))
    first, *rest = columns
    if timeline := _date_and_clock(first, rest) if first.dtype.kind == "M" else _calendar(columns):
        return timeline
    frame = pd.concat(columns, axis=1, ignore_index=True)
    ranks = frame.groupby(list(frame.columns)).ngroup().to_numpy()
    if ranks.max() + 1 == first.nunique():
        return _timeline(first)
    return Timeline(ranks, labels=frame.iloc[np.unique(ranks, return_index=True)[1]].to_numpy(object))


def _date_and_clock(dates: pd.Series, clock: list[pd.Series]) -> Timeline | None:
    days = dates.dt.tz_localize(None)
    if (days != days.dt.normalize()).any():
        return None
    if len(clock) == 1 and clock[0].dtype.kind == "m":
        moments, unit = days + clock[0], None
    elif _could_be(
        [each if _named_part(each) else each.rename(None) for each in clock], parts := _CLOCK[: len(clock)]
    ):
        moments = sum(
            (pd.to_timedelta(each, unit=part) for each, part in zip(clock, parts, strict=True)), days
        )
        unit = _named_part(clock[-1])
    else:
        return None
    local = moments.dt.tz_localize(
        dates.dt.tz, ambiguous=np.zeros(len(days), bool), nonexistent="shift_forward"
    )
    return replace(_timeline(local), unit=unit)


def _calendar(columns: list[pd.Series]) -> Timeline | None:
    """A year and its finer parts as dates, or None where the columns are no such thing."""
    # Without its name, a column of 1 to 4 could as well be months or weeks.
    fitting = (parts for parts in _CALENDARS if _could_be(columns, parts))
    parts = next((each for each in fitting if "quarter" not in each or _named_part(columns[1])), None)
    if parts is None:
        return None
    fields = {"day": 1, **dict(zip(parts, columns, strict=True))}
    if "quarter" in fields:
        fields["month"] = 3 * fields.pop("quarter") - 2
    moments = pd.to_datetime(pd.DataFrame(fields), errors="coerce")
    return None if moments.isna().any() else replace(_timeline(moments), unit=parts[-1])


def _could_be(columns: list[pd.Series], parts: list[str]) -> bool:
    """Whether the columns can be these parts of a date, by their names and their values."""
    return len(columns) == len(parts) and all(
        column.dtype.kind in "if"
        and (column.name is None or _named_part(column) == part)
        and column.between(*_PARTS[part][1:]).all()
        and (column % 1 == 0).all()
        for column, part in zip(columns, parts, strict=True)
    )


def _named_part(column: pd.Series) -> str | None:
    """The part of a date that a column's name speaks of: "sale_year", "Hr", "hour of day"."""
    spoken = (word.removesuffix("s") for word in name_words(str(column.name)))
    return next((part for word in spoken for part in _PARTS if word in _PARTS[part][0].split()), None)
