"""What each of foldwise's own splitters makes of the rows, and how that is put in words."""

from dataclasses import replace

from numpy.random import Generator

from foldwise.data.spans import Span, read_span
from foldwise.errors import InputError
from foldwise.plan import Blocks, Plan, Round
from foldwise.plan.plan import shape
from foldwise.splits import folds, time
from foldwise.splits.draw import draw, shares_held, too_large
from foldwise.splits.rows import Rows
from foldwise.splits.splitters import (
    Splitter,
    holdout,
    kfold,
    leave_one_out,
    purged,
    read_share,
    spatial,
    walk_forward,
)
from foldwise.text import counted

DEFAULT_FOLDS = 5
_SMALL_TABLE = 2_000  # rows, under which k-fold repeats
_MOST_REPEATS = 10_000
_MOST_LABELS = 10**10  # a byte each


def own_plan(rows: Rows, splitter: Splitter | int | None, rng: Generator) -> Plan:
    """The plan of these rows alone, before any buffer."""
    _check_repeats(getattr(splitter, "repeats", None) or 1, rows.count)
    match splitter:
        case None:
            k, notes = affordable(rows, DEFAULT_FOLDS)
            return _noted(own_plan(rows, k, rng), notes)
        case kfold() if rows.time:
            note = "The folds walk forward, once, since k-fold would train on the future."
            return _noted(own_plan(rows, splitter.k, rng), [note])
        case kfold():
            return _kfold(rows, splitter, rng)
        case holdout():
            return _holdout(rows, splitter, rng)
        case leave_one_out():
            return _leave_one_out(rows)
        case walk_forward():
            return _walk_forward(rows, splitter, rng)
        case purged():
            return _purged(rows, splitter, rng)
        case spatial():
            return _spatial(rows, splitter, rng)
    return own_plan(rows, walk_forward(splitter) if rows.time else kfold(splitter), rng)  # type: ignore[arg-type]


def affordable(rows: Rows, k: int) -> tuple[int, list[str]]:
    """At most k folds: fewer where the rows demand it, with the reason."""
    if rows.time is None:
        return folds.affordable(rows, k)
    moments = time.Moments.of(rows)
    if not 1 <= (most := len(moments) - moments.first) < k:
        return k, []
    return most, [f"Made {counted(most, 'fold')} instead of {k}: there are only {moments}."]


def _check_repeats(repeats: int, rows: int) -> None:
    if repeats > (most := min(_MOST_REPEATS, _MOST_LABELS // rows)):
        raise InputError(
            f"Cannot make {repeats:,} repeats of {counted(rows, 'row')}: the limit is {most:,}. "
            "Use fewer; past 10 or so they barely move the score."
        )


def _joined(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)


def question(rows: Rows, kind: str = "") -> str:
    """What the score will say how well the model does on."""
    if kind == "purged":
        return (
            f"scores {f'a new {rows.group.noun} in ' if rows.group else ''}another period, earlier or later"
        )
    if rows.group is None:
        return "scores later rows" if rows.time else "scores new rows"
    return f"scores a new {rows.group.noun}{', later' if rows.time else ''}"


def _plan(rows: Rows, rounds: list[Round], kind: str, *words: object, stratified: bool = False) -> Plan:
    return Plan(
        tuple(rounds), rows.count, kind, stratified, description=f"{_joined(*words)}: {question(rows, kind)}"
    )


def _noted(plan: Plan, notes: list[str]) -> Plan:
    return replace(plan, notes=(*notes, *plan.notes)) if notes else plan


def _kfold(rows: Rows, splitter: kfold, rng: Generator) -> Plan:
    k = int(splitter.k)
    rows = rows if splitter.stratify else replace(rows, truth=None)
    varies = splitter.shuffle and k < rows.unit_count
    repeats = splitter.repeats or (3 if varies and rows.count < _SMALL_TABLE else 1)
    rounds: list[Round] = [*folds.partitions(rows, k, repeats, rng if splitter.shuffle else None)]
    words = (
        shape([k] * repeats),
        rows.stratified and "stratified",
        not splitter.shuffle and "not shuffled",
        rows.group and f"each {rows.group.noun} in one fold",
    )
    return _noted(
        _plan(rows, rounds, "kfold", *words, stratified=rows.stratified), folds.scarce_classes(rows, k)
    )


def _holdout(rows: Rows, splitter: holdout, rng: Generator) -> Plan:
    share = read_share(splitter.share, "The holdout share")
    # The latest rows are the same each time.
    repeats = 1 if rows.time and not rows.group else splitter.repeats
    rounds: list[Round] = [Blocks.of([draw(rows, share, rng)], rows.count) for _ in range(repeats)]
    stratified = rows.stratified and not (rows.time or rows.group or rows.multilabel)
    words = (
        f"{'the latest ' if rows.time and not rows.group else ''}{share * 100:g}% held out"
        + shape([1] * repeats).removeprefix("1 fold"),
        stratified and "stratified",
        rows.group and f"each {rows.group.noun} on one side",
        _horizon(rows),
    )
    train, held = next(iter(rounds[0]))
    notes = too_large(rows, held, "a holdout")
    if rows.group and rows.time:
        shares = shares_held(len(train), len(held), rows.count)
        notes.append(f"The holdout is the latest rows of some groups: {shares}.")
    if repeats < splitter.repeats:
        notes.append(f"Made 1 repeat instead of {splitter.repeats}: the latest rows are the same each time.")
    return _noted(_plan(rows, rounds, "holdout", *words, stratified=stratified), notes)


def _leave_one_out(rows: Rows) -> Plan:
    if rows.time:
        raise InputError(
            f"Leave-one-out would train on the future of the times{rows.time.source}. "
            "Use cv=fw.walk_forward(), or do not declare the time."
        )
    words = f"leave one {rows.group.noun if rows.group else 'row'} out", shape([rows.unit_count])
    return _plan(rows, [folds.one_by_one(rows)], "leave_one_out", *words)


def _walk_forward(rows: Rows, splitter: walk_forward, rng: Generator) -> Plan:
    moments = _moments(rows, "walk_forward")
    window, period = _span(moments, splitter.window, "window"), _span(moments, splitter.period, "period")
    words = (
        shape([splitter.k]) + (f" of {period}" if period else ""),
        f"walking forward{moments.time.source}",
        window and f"window {window}",
        _horizon(rows),
    )
    return _plan(
        rows, [time.walk(rows, moments, int(splitter.k), rng, window, period)], "walk_forward", *words
    )


def _purged(rows: Rows, splitter: purged, rng: Generator) -> Plan:
    moments = _moments(rows, "purged")
    embargo = _span(moments, splitter.embargo, "embargo")
    words = (
        shape([splitter.k]),
        f"purged blocks of time{moments.time.source}",
        _horizon(rows),
        embargo and f"embargo {embargo}",
    )
    return _plan(rows, [time.purge(rows, moments, int(splitter.k), rng, embargo)], "purged", *words)


def _spatial(rows: Rows, splitter: spatial, rng: Generator) -> Plan:
    plan = own_plan(rows, splitter.k, rng)
    words = _joined(f"blocks of side {splitter.size:g}", splitter.buffer and f"buffer {splitter.buffer:g}")
    how, _, asked = plan.description.rpartition(": ")
    return replace(plan, kind=plan.kind if rows.time else "spatial", description=f"{how}, {words}: {asked}")


def _moments(rows: Rows, name: str) -> time.Moments:
    if rows.time is None:
        raise InputError(
            f"fw.{name} needs the rows' order in time, and none is declared. "
            "Name the column with time=, or pass time=numpy.arange(len(table)) if the rows are in order."
        )
    return time.Moments.of(rows)


def _span(moments: time.Moments, value: object, role: str) -> Span | None:
    span = read_span(value, role)
    return span and moments.time.measure(span, role)


def _horizon(rows: Rows) -> str | None:
    return f"horizon {rows.time.horizon}" if rows.time and rows.time.horizon else None
