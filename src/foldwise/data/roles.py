"""What is true of the rows besides their values: which belong together, and their order in time."""

from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

import numpy as np

from foldwise.data.positions import grid_cells
from foldwise.data.rows import Array
from foldwise.data.spans import DAY, Span
from foldwise.errors import InputError
from foldwise.text import counted, listed, plain, quote

COPIES = "distinct row"  # what a group of equal rows is called
_MOST_TICKS = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows with equal `codes` are never on both sides of a split."""

    codes: Array  # integers from 0, with gaps after `take`
    names: tuple[str, ...] = ()  # the columns that they came from
    inferred: bool = False
    labels: Array | None = None  # the user's own value for each code
    called: str | None = None  # what one group is, where no column's name says it
    spatial: bool = False  # blocks of space

    def take(self, rows: Array) -> "Groups":
        return replace(self, codes=self.codes[rows])

    def shared(self, rows: Array, others: Array) -> Array:
        """Whether each of `rows` has its group among the `others`."""
        seen = np.zeros(self.codes.max() + 1, bool)
        seen[self.codes[others]] = True
        return np.asarray(seen[self.codes[rows]])

    @property
    def noun(self) -> str:
        """One group in a sentence: 'each customer in one fold'."""
        return self.called or (plain(self.names[0]) if len(self.names) == 1 else "group")

    @property
    def source(self) -> str:
        """' in "patient"', or nothing for an array."""
        return _source(self.names)

    def show(self, code: int) -> str:
        return quote(code if self.labels is None else self.labels[code])


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row's moment, as a number that sorts in time order."""

    ticks: Array  # for dates, counted from 1970 in UTC
    names: tuple[str, ...] = ()
    horizon: Span | None = None
    inferred: bool = False
    dated: bool = False
    tick: int | None = None  # in nanoseconds, for dates and durations
    zone: tzinfo | None = None
    unit: str | None = None  # of a bare number, where the columns have one: "month" for a year and a month
    labels: Array | None = None  # the user's own values for each tick, where ticks are only ranks

    def take(self, rows: Array) -> "Timeline":
        return replace(self, ticks=self.ticks[rows])

    @property
    def source(self) -> str:
        return _source(self.names)

    def show(self, tick: Any) -> str:
        """A tick as the user would write it."""
        if self.labels is not None:
            return "/".join(map(plain, self.labels[tick]))
        if self.dated:
            return str(self._clock(np.array([tick]))[0]).removesuffix(" 00:00:00")
        return f"{tick:.15g}" if self.tick is None else f"{tick * self.tick / 1e9:.15g} s"

    def measure(self, span: Span, role: str) -> Span:
        """The span in a unit that suits these times."""
        if span.unit is None and self.tick is not None:
            if self.unit is None or span.count % 1:
                raise InputError(
                    f"{role} is {span}, with no unit, and the times{self.source} are not plain numbers. "
                    f'Add the unit, as in "{span.count:g}d" or "{span.count:g}h".'
                )
            return Span(span.count, self.unit)
        if span.unit is not None and (self.tick is None or (span.months and not self.dated)):
            raise InputError(
                f"{role} is {span}, but the times{self.source} are not dates. "
                "Give a plain number in their own unit, or pass dates as the time."
            )
        return span

    def shift(self, ticks: Array, span: Span, sign: int = 1) -> Array:
        """These moments, later or earlier by a span. Days and months follow the local clock."""
        if self.tick is None:
            whole = span.count % 1 == 0 and ticks.dtype.kind == "i"
            return self._elapse(ticks, sign * int(span.count)) if whole else ticks + sign * span.count
        if not span.months and (self.zone is None or span.nanoseconds % DAY):
            return self._elapse(ticks, sign * span.nanoseconds)
        import pandas as pd

        months, days = sign * span.months, sign * span.nanoseconds // DAY
        try:
            clock = self._clock(ticks) + pd.DateOffset(months=months, days=days)
        except (OverflowError, ValueError):  # past the last date that pandas holds
            return self._elapse(ticks, (31 * months + days) * DAY)
        moved = clock.tz_localize(
            self.zone, ambiguous=np.zeros(len(ticks), bool), nonexistent="shift_forward"
        )
        return np.asarray(moved.as_unit(self._resolution).asi8)

    def known(self, ticks: Array) -> Array:
        """When the labels of these moments are known. A clock change never shortens the wait."""
        if self.horizon is None:
            return ticks
        later = self.shift(ticks, self.horizon)
        return (
            later if self.zone is None else np.maximum(later, self._elapse(ticks, self.horizon.nanoseconds))
        )

    def periods(self, ticks: Array, span: Span) -> Array:
        """The number of each moment's calendar period. Weeks start on Monday."""
        if self.tick is None:
            return grid_cells(ticks, span.count)
        if span.months:
            clock = self._clock(ticks)
            return np.asarray((clock.year * 12 + clock.month - 1) // span.months)
        local = self._clock(ticks).asi8 + 3 * DAY // self.tick if self.dated else ticks
        return np.asarray(local // max(1, min(_MOST_TICKS, span.nanoseconds // self.tick)))

    @property
    def _resolution(self) -> str:
        return "ns" if self.tick == 1 else "us"

    def _clock(self, ticks: Array) -> Any:
        import pandas as pd

        moments = pd.DatetimeIndex(ticks.astype(f"datetime64[{self._resolution}]"))
        return (
            moments
            if self.zone is None
            else moments.tz_localize("UTC").tz_convert(self.zone).tz_localize(None)
        )

    def _elapse(self, ticks: Array, nanoseconds: int) -> Array:
        # Stopping at the ends of int64 keeps a huge span from wrapping around.
        most = _MOST_TICKS
        step = max(-most, min(most, nanoseconds // (self.tick or 1)))
        return (np.minimum(ticks, most - step) if step > 0 else np.maximum(ticks, -most - step)) + step


def refuse_missing(missing: Array, name: Any, role: str) -> None:
    """A row with no group or no time could only be placed by a guess."""
    if missing.any():
        rows = np.flatnonzero(missing)
        raise InputError(
            f"{role_source(name, role)} has no value in {counted(len(rows), 'row')}: "
            f"{listed(rows.tolist())} (counted from 0). Fill in the values, or remove those rows."
        )


def role_source(name: Any, role: str) -> str:
    return f"The {role} array" if name is None else f"The {role} column {quote(name)}"


def _source(names: tuple[str, ...]) -> str:
    return f" in {listed(map(quote, names))}" if names else ""
