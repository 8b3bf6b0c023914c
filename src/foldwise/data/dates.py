"""Dates in the spellings that people use. The order of day and month is proved or given, never guessed."""

import re
from contextlib import suppress
from datetime import date
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.data.rows import Array
from foldwise.errors import InputError
from foldwise.text import quote

DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]

ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_LEAST_SHARE = 0.8  # of the filled cells, for a column to be dates
_PROBE = 50

# English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more name a month.
_MONTHS = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
_MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_EITHER_WAY = re.compile(r"(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4}|\d\d)")
_VERSION = re.compile(r"(\d\.\d+|\d+\.\d)\.\d\d")
_YEAR, _SHORT_YEAR, _NAME = r"(?P<y>[12]\d{3})", r"(?P<y>\d{4}|\d\d)", r"(?P<name>[^\W\d]{3,})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?"
_ONE_WAY = [
    re.compile(spelling)
    for spelling in (
        r"(?P<y>\d{4})[-/.年년] ?(?P<m>\d\d?)[-/.月월] ?(?P<d>\d\d?)[日일.]?",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
        rf"{_DAY}[-/ ]?(?:de |of )?{_NAME},?[-/ ]?(?:de )?{_SHORT_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_SHORT_YEAR}",
        rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_NAME},?[-/ ]{_YEAR}",
        rf"{_NAME}-(?P<y>\d\d)",
        rf"{_YEAR}[-/m年](?P<m>\d\d?)月?",
        rf"(?P<m>\d\d?)[-/]{_YEAR}",
        rf"{_YEAR}[-/ ]?q(?P<q>[1-4])",
        rf"q(?P<q>[1-4])[-/ ]?{_YEAR}",
        rf"{_YEAR}-?w(?P<w>\d\d)",
    )
]
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)(?:(?:,? +|[T:])(?P<clock>\d\d?:\d\d.*?)(?P<year> \d{4})?)?$"
_CLOCK = (
    r"(?i)^(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d)(?:[.,](?P<fraction>\d+))?)?"
    r"[\s\pZ]*(?:(?P<half>[ap])\.?m\.?)? *"
    rf"(?P<zone>(?:{'|'.join(_ZONES)})?) *(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
    r"(?: \([^)]*\))?$"
)


class AmbiguousDatesError(InputError):
    """A column holds dates, but their order in time depends on how they are read."""


def parse_dates(series: pd.Series, order: DateOrder | None = None) -> pd.Series | None:
    """Text or date objects as datetimes, or None where the column is not dates.

    A few cells that are not dates become missing. Times with an offset are given in UTC.
    """
    if pd.api.types.is_datetime64_any_dtype(series.dtype):
        return series
    if pd.api.types.is_numeric_dtype(series.dtype) or not _may_be_dates(series):
        return None
    text = pc.utf8_trim_whitespace(pa.chunked_array(series.astype("string[pyarrow]")))
    moments = _iso(text)
    if moments is None:
        moments = _spelt(text.combine_chunks(), order, series.name)
    return None if moments is None else moments.set_axis(series.index).rename(series.name)


def is_date(text: str) -> bool:
    """Whether one cell is a date, in any order of day and month."""
    parts = re.match(_DAY_AND_CLOCK, text.strip()) if len(text) < 80 else None
    return parts is not None and any(_readings(parts["day"] + (parts["year"] or "")))


def _may_be_dates(series: pd.Series) -> bool:
    """A look at a few cells, which spares most columns of text a full pass."""
    spread = range(0, len(series), max(1, len(series) // _PROBE))
    probe = pd.Series([series.iat[at] for at in spread], dtype=object).dropna()  # a slice would copy the text
    if len(probe) < _PROBE // 5:
        probe = series.dropna().iloc[:_PROBE]
    cells = [cell for cell in map(str, probe) if cell.strip()]
    return sum(map(is_date, cells)) > len(cells) / 2


def _iso(text: Any) -> pd.Series | None:
    """Arrow reads a column that is all ISO 8601 at the speed of a copy."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            text.slice(0, _PROBE).cast(pa.timestamp("us", zone))  # a cast that fails is slow
            return text.cast(pa.timestamp("us", zone)).to_pandas()
    return None


def _spelt(text: Any, order: DateOrder | None, name: object) -> pd.Series | None:
    """Each distinct day and each distinct time of day is read once."""
    cells = text.fill_null("").dictionary_encode()
    parts = pc.extract_regex(cells.dictionary, _DAY_AND_CLOCK)
    days = pc.binary_join_element_wise(parts.field("day"), parts.field("year"), pa.scalar("", text.type))
    days, clocks = days.dictionary_encode(), parts.field("clock").dictionary_encode()
    rows = cells.indices.to_numpy()
    day_of_row, spellings = days.indices.to_numpy()[rows], days.dictionary.to_pylist()
    readings = np.array([_readings(day) for day in spellings], "datetime64[D]")
    filled = np.array([bool(day) for day in spellings])[day_of_row].sum()
    if (~np.isnat(readings).all(axis=1))[day_of_row].sum() < _LEAST_SHARE * filled:
        return None
    since_midnight, zoned = _clocks(clocks.dictionary)
    chosen = _settle(spellings, dict(zip(ORDERS, readings.T, strict=True)), order, name)
    moments = pd.Series(chosen[day_of_row] + since_midnight[clocks.indices.to_numpy()[rows]])
    if moments.count() < _LEAST_SHARE * filled:
        return None
    return moments.dt.tz_localize("UTC") if zoned else moments


def _readings(text: str) -> tuple[date | None, ...]:
    """The day that a spelling means in each of the `ORDERS`."""
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    if (match := _EITHER_WAY.fullmatch(text)) and not _VERSION.fullmatch(text):
        first, _, second, last = match.groups()
        year_first = _day(first, second, last) if len(first) == len(last) == 2 else None
        return _day(last, second, first), _day(last, first, second), year_first
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _ONE_WAY)), None)
    return (match and _from_parts(match.groupdict()),) * len(ORDERS)


def _from_parts(parts: dict[str, str]) -> date | None:
    if "w" in parts:
        with suppress(ValueError):
            return date.fromisocalendar(int(parts["y"]), int(parts["w"]), 1)
    month = 3 * int(parts["q"]) - 2 if "q" in parts else _MONTH_NUMBERS.get(parts.get("name", ""), 0)
    return _day(parts["y"], parts.get("m", month), parts.get("d") or 1)


def _day(year: str, month: str | int, day: str | int) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 50 else 1900
    with suppress(ValueError):
        return date(century + int(year), int(month), int(day))
    return None


def _settle(
    days: list[str], readings: dict[DateOrder, Array], order: DateOrder | None, name: object
) -> Array:
    """The days in the one order that reads them all."""
    where = "The dates" if name is None else f"The dates in {quote(name)}"
    dated = ~(np.isnat(readings["dmy"]) & np.isnat(readings["mdy"]) & np.isnat(readings[order or "dmy"]))
    misfits = {way: np.flatnonzero(dated & np.isnat(read)) for way, read in readings.items()}
    if order is not None:
        if len(misfits[order]):
            raise InputError(
                f"{where} are not {ORDERS[order]}: one is {quote(days[misfits[order][0]])}. "
                "Correct it, or leave out --date-order."
            )
        return readings[order]
    ways = [way for way in ORDERS if not len(misfits[way])]
    if not ways:
        raise AmbiguousDatesError(
            f"{where} mix two orders: {quote(days[misfits['mdy'][0]])} is day first and "
            f"{quote(days[misfits['dmy'][0]])} is month first. Write them all one way, such as 2024-01-31."
        )
    first = readings[ways[0]]
    for way in ways[1:]:
        other = readings[way]
        # Year first is rare, so 24/01/31 has that reading only where it draws the days closer together.
        if way == "ymd" and np.ptp(other[dated]) >= np.ptp(first[dated]):
            continue
        for at in np.flatnonzero(dated & (first != other))[:1]:
            one, two = (f"{day.day} {day:%B %Y}" for day in (first[at].item(), other[at].item()))
            raise AmbiguousDatesError(
                f"{where} read two ways: {quote(days[at])} is {one} or {two}. Say which with --date-order "
                f'{ways[0]} or --date-order {way}; in Python, fw.read_table(path, date_order="{ways[0]}").'
            )
    return first


def _clocks(text: Any) -> tuple[Array, bool]:
    """The time from midnight to each clock reading, less its offset, and whether any names a zone."""
    parts = pc.extract_regex(pc.if_else(pc.equal(text, ""), "0:00", text), _CLOCK)

    def part(name: str) -> Any:
        return pc.struct_field(parts, name).fill_null("")

    def number(name: str, prefix: str = "0") -> Any:
        return pc.utf8_replace_slice(part(name), 0, 0, prefix).cast(pa.float64()).to_numpy()

    half, sign, zone = (pc.utf8_lower(part(name)).to_pandas() for name in ("half", "sign", "zone"))
    hours = np.where(half == "", number("hour"), number("hour") % 12 + np.where(half == "p", 12, 0))
    offset = np.where(sign == "-", -1, 1) * (60 * number("hours") + number("minutes"))
    offset += 60 * zone.map(_ZONES).fillna(0).to_numpy(float)
    seconds = 60 * (60 * hours + number("minute") - offset) + number("second") + number("fraction", "0.")
    spans = np.rint(seconds * 1e6).astype(np.int64).astype("timedelta64[us]")
    spans[parts.is_null().to_numpy(zero_copy_only=False)] = np.timedelta64("NaT")
    return spans, bool((zone != "").any() or (sign != "").any())
