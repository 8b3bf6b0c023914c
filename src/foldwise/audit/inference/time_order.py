"""`time`: a date, or the parts of one, along which the target moves."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.inference import series
from foldwise.audit.suspect import Suspect
from foldwise.audit.table import names, statistics
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups, Timeline
from foldwise.data.columns import filled
from foldwise.data.spans import DAY
from foldwise.data.time import read_time
from foldwise.errors import InputError

_MOST_TIMELINES = 4
_PACKED = 19_000_101, 21_000_000


def time_columns(view: TableView) -> list[int]:
    """The columns that hold dates, parts of dates, or moments as numbers."""
    named = [at for at, name in enumerate(view.names) if view.named and names.tells_time(name)]
    parts = [at for at in named if names.date_part(view.names[at]) and view.whole[at]]
    numbers = [at for at in named if view.kinds[at] == "number" and view.levels[at] and _runs_on(view, at)]
    return sorted({*np.flatnonzero(view.kinds == "date").tolist(), *parts, *numbers, *_packed(view)})


def _packed(view: TableView) -> list[int]:
    """The columns whose every number spells a day, as 20240131 does. They need no name."""
    columns = np.flatnonzero(np.fmax.reduce(view.values[:20]) >= _PACKED[0])
    values = view.values[:, columns]
    month, day = values // 100 % 100, values % 100
    spelt = (values >= _PACKED[0]) & (values <= _PACKED[1]) & (month >= 1) & (month <= 12) & (day >= 1)
    dated = ((spelt & (day <= 31)) | np.isnan(values)).all(axis=0) & view.whole[columns]
    # Serial numbers that stay within one month are no sign of a calendar.
    return [at for at in columns[dated].tolist() if view.levels[at] > 31]


def find(view: TableView, rows: Array, columns: list[int], entity: Groups | None) -> list[Suspect]:
    """The strongest sign of an order in time, and any sign that the rows of a day share a shock."""
    found: list[Suspect] = []
    if view.truth is None or view.data.declared_time:
        return found
    for parts in list(_timelines(view, columns))[:_MOST_TIMELINES]:
        with suppress(InputError):  # they are no dates after all, or can be read in two ways
            found += _measure(view, rows, parts, entity)
        if any(each.grade == "strong" for each in found):
            return [each for each in found if each.grade == "strong"]
    found.sort(key=lambda each: each.grade != "weak")
    return list({each.code: each for each in reversed(found)}.values())


def _timelines(view: TableView, columns: list[int]) -> Iterator[list[int]]:
    columns = [at for at in columns if view.known[at] >= thresholds.DATED * len(view.sample)]
    dates = sorted(
        (at for at in columns if view.kinds[at] == "date"), key=lambda at: not _is_sorted(view, at)
    )
    events: dict[frozenset[str], dict[str | None, int]] = {}
    for at in (at for at in columns if at not in dates):
        events.setdefault(names.event(view.names[at]), {}).setdefault(names.date_part(view.names[at]), at)
    hours = [parts["hour"] for parts in events.values() if "hour" in parts]
    for at in dates:
        yield from ([at], [at, hours[0]]) if hours else ([at],)
    for parts in sorted(events.values(), key=len, reverse=True):
        yield from _calendars(view, parts)
    for at in columns:
        if view.kinds[at] == "number" and not _is_year(view, at) and _runs_on(view, at):
            yield [at]


def _calendars(view: TableView, parts: dict[str | None, int]) -> Iterator[list[int]]:
    """Without a year, months may be seasons, unless the table is stored in their order."""
    ways = ("year month day", "year month", "year week", "year quarter", "year day", "month day", "year")
    way = next((each for each in map(str.split, ways) if parts.keys() >= set(each)), None)
    if way and ("year" in way or _is_sorted(view, parts["month"], restarts=0)):
        yield (calendar := [parts[each] for each in way])
        if "day" in way and "hour" in parts:
            yield [*calendar, parts["hour"]]


def _is_year(view: TableView, at: int) -> bool:
    return names.date_part(view.names[at]) == "year"


def _is_sorted(view: TableView, at: int, restarts: float = 0.25) -> bool:
    """Whether the table is stored in this order: as a whole or, for whole steps, entity by entity."""
    steps = np.diff(view.numbers(view.rows[:2_000], [at])[:, 0])
    allowed = restarts * np.count_nonzero(steps) if view.whole[at] else 0
    return bool(min((steps > 0).sum(), (steps < 0).sum()) <= allowed)


def _runs_on(view: TableView, at: int) -> bool:
    """Whether numbers are moments, and neither a duration nor a cycle such as the hour of the day."""
    low, high = np.nanmin(view.values[:, at]), np.nanmax(view.values[:, at])
    stamps = [(190_001, 210_000), _PACKED, (3e8, 4e9), (3e11, 4e12)]
    if any(first <= low and high <= last for first, last in stamps):
        return True
    cycle = {"quarter": 4, "month": 12, "week": 53, "day": 31, "hour": 24, "weekday": 7}.get(
        names.date_part(view.names[at]) or "", 0
    )
    filled = view.whole[at] and at in view.row_ids
    return bool(high > cycle and (filled or _is_sorted(view, at)))


def _measure(view: TableView, rows: Array, parts: list[int], entity: Groups | None) -> Iterator[Suspect]:
    time, dated = _read(view, parts)
    rows = rows[dated[rows]]
    if len(rows) < thresholds.FEWEST_ROWS:
        return
    ticks, target, called = time.ticks[rows], view.target(rows), view.show(parts)
    if entity and np.bincount(codes := entity.codes[rows])[codes].mean() >= 3:  # or its visits pass for time
        sizes = np.bincount(codes)[codes]
        target = target - np.column_stack([np.bincount(codes, each)[codes] / sizes for each in target.T])
    means = series.moment_means(ticks, target)
    correlation = series.autocorrelation(means)
    z = correlation * means.shape[1] ** 0.5
    fix = view.argument("time", parts)
    how = f"use {fix}" if dated.all() else f"fill in its missing values and use {fix}"
    born = any(names.tells_birth(view.names[at]) for at in parts)
    suspect = Suspect(
        "time",
        view.labels(parts),
        "faint" if born else "weak",
        f"The rows have an order in time in {called}: with its trend taken out, the target at one time "
        f"has a correlation of {correlation:.2f} with the next.",
        f"If the model is to predict later rows, {how}.",
        fix,
        by_target=True,
        time=time,
        honest="walking forward",
        rows=None if dated.all() else rows,
    )
    # A year by itself, in no order, is as often that in which a house was built.
    obeyable = dated.all() and not born and (not _is_year(view, parts[-1]) or _is_sorted(view, parts[0]))
    if correlation >= thresholds.AUTOCORRELATION and z >= thresholds.Z and obeyable:
        yield replace(suspect, grade="strong", confirmation=f"To declare it, {how}.")
    elif correlation >= thresholds.SOME_AUTOCORRELATION and z >= thresholds.SOME_Z:
        yield suspect
    elif not born and (drift := series.drift(ticks, target, means)) >= thresholds.EFFECT / 2:
        evidence = f"The target drifts along {called}, which accounts for {drift:.0%} of its variance."
        yield replace(suspect, evidence=evidence, grade="weak" if drift >= thresholds.EFFECT else "faint")
    elif z >= thresholds.FAINT_Z:
        yield replace(suspect, grade="faint")
    if view.thorough and not born and z < thresholds.Z:
        yield from _shocks(view, rows, parts, time, target)


def _read(view: TableView, parts: list[int]) -> tuple[Timeline, Array]:
    """The moments, and which rows have one. The others borrow one."""
    columns = [view.column(at) for at in parts]
    dated = np.logical_and.reduce([each.notna().to_numpy() for each in columns])
    if not dated.all():
        columns = [filled(each, ~dated) for each in columns]
    dated[view.data.unlabelled] = True
    return replace(read_time(columns), names=view.labels(parts), inferred=True), dated


def _shocks(
    view: TableView, rows: Array, parts: list[int], time: Timeline, target: Array
) -> Iterator[Suspect]:
    """Days that have nothing to do with each other are groups."""
    codes = pd.factorize(time.ticks // (DAY // time.tick) if time.tick else time.ticks, sort=True)[0]
    own = codes[rows]
    effect = statistics.effect(own, target)
    if (
        codes.max() < thresholds.MANY_LEVELS
        or effect - statistics.effect_along(own, target) < thresholds.EFFECT
    ):
        return
    exact = len(parts) == 1 and codes.max() + 1 == len(pd.unique(time.ticks))
    fix = view.argument("group" if exact else "time", parts)
    unit = "day" if time.dated else "time"
    yield Suspect(
        "group",
        view.labels(parts),
        "faint",
        f"Rows of the same {unit} in {view.show(parts)} share {effect:.0%} of the target's variance.",
        f"If new rows will come from a new {unit}, use {fix}.",
        fix,
        by_target=True,
        group=Groups(codes, inferred=True, called=unit),
        honest=f"by {unit}",
    )
