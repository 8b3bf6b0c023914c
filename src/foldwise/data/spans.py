"""Lengths of time as users write them: a horizon, a window, an embargo or a period."""

import re
from dataclasses import dataclass
from datetime import timedelta
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from foldwise.errors import InputError
from foldwise.text import quote

DAY = 86_400 * 10**9  # in nanoseconds
# Each unit's spellings, and its length in months or in nanoseconds.
_MONTHS = {"year": ("y yr", 12), "quarter": ("q", 3), "month": ("mo mon", 1)}
_FIXED = {
    "week": ("w wk", 7 * DAY),
    "day": ("d", DAY),
    "hour": ("h hr", 3_600 * 10**9),
    "minute": ("min", 60 * 10**9),
    "second": ("s sec", 10**9),
    "millisecond": ("ms", 10**6),
    "microsecond": ("us", 10**3),
    "nanosecond": ("ns", 1),
}
_UNITS = {word: unit for unit, (short, _) in (_MONTHS | _FIXED).items() for word in [unit, *short.split()]}
_PART = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]*)\s*"


@dataclass(frozen=True)
class Span:
    """So many of a unit, or a bare number in the time column's own unit."""

    count: float
    unit: str | None = None

    @property
    def months(self) -> int:
        return round(self.count * _MONTHS[self.unit][1]) if self.unit in _MONTHS else 0

    @property
    def nanoseconds(self) -> int:
        return round(self.count * _FIXED[self.unit][1]) if self.unit in _FIXED else 0

    def __str__(self) -> str:
        unit = "" if self.unit is None else f" {self.unit}{'' if self.count == 1 else 's'}"
        return f"{self.count:,.15g}{unit}"


def read_span(value: Any, role: str) -> Span | None:
    """A number, a timedelta, or text such as "7d", "1h30min" or "3". None and zero are no span."""
    if value is None or isinstance(value, Span):
        return value
    span = _parse(value)
    if span is None or not isfinite(span.count) or span.count < 0:
        raise InputError(
            f"{role} is {quote(value)}, which is no length of time. "
            'Give a number of 0 or more, with a unit for dates: "30min", "12h", "7d", "2w", "1mo" or "1y".'
        )
    if span.unit in _MONTHS and span.months != span.count * _MONTHS[span.unit][1]:
        raise InputError(f"{role} is {quote(value)}, which is not a whole number of months. Give it in days.")
    return span if span.count else None


def _parse(value: Any) -> Span | None:
    if isinstance(value, np.timedelta64):
        return _parse(str(value))
    if isinstance(value, timedelta):
        return _elapsed(value // timedelta(microseconds=1) * 1000 + getattr(value, "nanoseconds", 0))
    if isinstance(value, Real):
        return None if isinstance(value, bool) else Span(float(value))
    if offset := getattr(value, "kwds", None):  # pandas' DateOffset
        return _parse(" ".join(f"{count * value.n} {unit}" for unit, count in offset.items()))
    value = getattr(value, "freqstr", value)  # pandas' Day and Hour
    # To pandas "MS" is a month, so it must not pass for milliseconds.
    text = value.lower() if isinstance(value, str) and "MS" not in value else ""
    if re.sub(_PART, "", text) or not (words := re.findall(_PART, text)):
        return None
    if len(words) == 1 and not words[0][1]:
        return Span(float(words[0][0]))
    parts = [
        Span(float(count), _UNITS.get(word) or _UNITS.get(word.removesuffix("s"))) for count, word in words
    ]
    if len(parts) == 1:
        return parts[0] if parts[0].unit else None
    return _elapsed(sum(part.nanoseconds for part in parts)) if all(p.unit in _FIXED for p in parts) else None


def _elapsed(nanoseconds: int) -> Span:
    unit = next(unit for unit, (_, size) in _FIXED.items() if unit != "week" and nanoseconds % size == 0)
    return Span(nanoseconds // _FIXED[unit][1], unit)
