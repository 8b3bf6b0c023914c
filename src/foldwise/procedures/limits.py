"""Refusing work that cannot fit, from counts alone, before any plan or array of that size is built."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from foldwise.errors import InputError
from foldwise.procedures.entry import Entry
from foldwise.request import Request
from foldwise.shortcuts import SHORTCUTS, Refit, claims
from foldwise.splits.own import DEFAULT_FOLDS
from foldwise.text import counted

MOST_FITS = 200_000_000  # with a shortcut
MOST_REFITS = 10_000_000  # without
MOST_NESTED = 1_000_000_000  # outer splits x rows, as each outer split labels every row for its inner folds

_MODEST = 2**28  # bytes that any machine has
_A_FIT = 64  # bytes: its flags, its times and its tally
_A_REFIT = 1024  # and, as a job of its own, its place in the queue
_AN_ENTRY = 48  # bytes for each predicted row besides its outputs: its position, and what scoring holds
_LIMIT_FILES = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def require_room(entry: Entry) -> None:
    """For cross-validation, nested where the entry is tuned."""
    plan = entry.plan
    require_nestable(entry)
    _require_few(entry, _fits(entry, len(plan)), "Use fewer folds, repeats or candidates.")
    predicted = _predicted(entry.request())
    what = f"The predictions for {counted(int(plan.validation_sizes.sum()), 'validated row')}"
    _require_memory(predicted, what, "Use fewer repeats, cv=fw.holdout(), or a sample of the rows.")


def require_room_for_learning(entry: Entry, shares: Sequence[float]) -> None:
    """A learning curve lists the rows of each training set."""
    plan = entry.plan.first_repeat()
    splits, remedy = len(plan) * len(shares), "Use fewer folds for it, such as cv=5, or fewer sizes."
    listed = 8 * int(plan.train_sizes.sum()) * (2 + sum(shares))
    if len(plan) * plan.rows > MOST_NESTED:
        raise InputError(
            f"A learning curve over {len(plan):,} folds of {plan.rows:,} rows would list {_size(listed)} of "
            f"training rows, and the limit is {MOST_NESTED:,} for folds x rows. {remedy}"
        )
    _require_memory(listed, f"The {splits:,} training sets of this learning curve", remedy)
    require_nestable(entry, splits)
    _require_few(entry, _fits(entry, splits), remedy)


def require_room_for_values(entry: Entry) -> None:
    _require_few(entry, len(entry.candidates) * len(entry.plan), "Use fewer values, folds or repeats.")


def require_room_for_shuffles(entry: Entry, count: int) -> None:
    splits = len(entry.plan.rounds[0])
    require_nestable(entry, splits)
    _require_few(entry, (count + 1) * _fits(entry, splits), "Use fewer permutations, folds or candidates.")


def memory() -> int:
    """The machine's, or its container's."""
    import psutil

    sizes = [int(psutil.virtual_memory().total)]
    for name in _LIMIT_FILES:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(name).read_text()))
    return min(sizes)


def _fits(entry: Entry, splits: int) -> int:
    return splits * (1 + DEFAULT_FOLDS * len(entry.candidates)) if entry.tuned else splits


def _predicted(request: Request) -> int:
    """Bytes."""
    truth = request.data.truth
    assert truth is not None
    each = truth.values[:1].size
    width = each + (len(request.outputs) - 1) * (each if truth.classes is None else len(truth.classes))
    return int(request.scored_sizes.sum()) * (_AN_ENTRY + 8 * width)


def require_nestable(entry: Entry, splits: int | None = None) -> None:
    splits, rows = splits or len(entry.plan), entry.plan.rows
    if entry.tuned and splits * rows > MOST_NESTED:
        raise InputError(
            f"Tuning inside each of {splits:,} splits of {rows:,} rows takes about {_fits(entry, splits):,} "
            f"fits and {_size(splits * rows)} for the inner folds alone, and the limit is {MOST_NESTED:,} "
            "for splits x rows. Use fewer folds, such as cv=5, or a model that is not tuned."
        )


def _require_few(entry: Entry, fits: int, remedy: str) -> None:
    if fits * _A_REFIT <= _MODEST:
        return
    refitted = _refitted(entry)
    most, how = (MOST_REFITS, " where no shortcut applies") if refitted else (MOST_FITS, "")
    if fits > most:
        raise InputError(f"This takes about {fits:,} fits, and the limit is {most:,}{how}. {remedy}")
    _require_memory(fits * (_A_REFIT if refitted else _A_FIT), f"The records of about {fits:,} fits", remedy)


def _refitted(entry: Entry) -> bool:
    """Whether most candidates have no shortcut."""
    request = entry.request()
    taken = claims(request, request.whole, SHORTCUTS, set())
    plain = sum(len(claim.tile.candidates) for claim in taken if isinstance(claim.shortcut, Refit))
    return 2 * plain > len(request.candidates)


def _require_memory(needed: float, what: str, remedy: str) -> None:
    if needed > _MODEST and needed > (have := memory()):
        raise InputError(f"{what} need about {_size(needed)}, and this machine has {_size(have)}. {remedy}")


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB"
