"""Drawing one share of the rows: a test set, a holdout, or the rows that stop a fit early."""

import numpy as np
from numpy.random import Generator

from foldwise.data import Array
from foldwise.data.positions import other_rows
from foldwise.errors import InputError
from foldwise.splits.balance import deal
from foldwise.splits.rows import Census, Rows
from foldwise.splits.time import latest_in_proportion
from foldwise.text import listed

_TOLERANCE = 1.1  # the factor by which whole groups may miss the wanted size
_MOST_DRAWS = 200
_MOST_WORK = 2_000_000  # units over all draws


def draw(rows: Rows, share: float, rng: Generator) -> tuple[Array, Array]:
    """The rows to train on and the rows held out. Under time, some rows may be in neither."""
    if rows.time is not None:
        return latest_in_proportion(rows, share, rng)
    if rows.unit_count < 2:
        raise InputError(
            f"Cannot hold out {share * 100:g}% of {rows.counted(rows.unit_count)}: nothing would be left "
            f"to train on. {'Use smaller groups.' if rows.group else 'Cross-validation needs more rows.'}"
        )
    size = min(max(round(share * rows.count), 1), rows.count - 1)
    if rows.group or rows.multilabel:
        held = np.flatnonzero(_units(rows.census, size, rng)[rows.units])
    elif rows.classes is not None:
        held = np.sort(_by_class(rows.classes, rows.class_sizes, size, rng))
    elif (values := rows.ranked) is not None:
        edges = np.arange(size + 1) * rows.count // size
        held = np.sort(deal.rank_order(values, rng)[rng.integers(edges[:-1], edges[1:])])
    else:
        held = np.sort(rng.choice(rows.count, size, replace=False, shuffle=False))
    return other_rows(rows.count, held), held


def too_large(rows: Rows, held: Array, name: str, ignored: Array | None = None) -> list[str]:
    """A note on the groups that a draw of this size can never hold."""
    if rows.group is None or rows.time is not None or not len(held):
        return []
    sizes = np.bincount(np.delete(rows.group.codes, [] if ignored is None else ignored))
    large = np.flatnonzero(sizes > _TOLERANCE * len(held)).tolist()
    names = listed(f"{rows.group.show(code)} ({sizes[code]:,} rows)" for code in large)
    note = f"Too large to be drawn for {name} of {len(held):,} rows: {rows.group.noun} {names}."
    return [note] if large else []


def shares_held(trained: int, held: int, total: int) -> str:
    """With groups and time together many rows are on neither side, so a share has two readings."""
    return f"{held / (trained + held):.0%} of the rows that are used, and {held / total:.0%} of all"


def _by_class(classes: Array, sizes: Array, size: int, rng: Generator) -> Array:
    """Each class in proportion, and on both sides where it has two rows and the size allows."""
    most = np.maximum(sizes - 1, 0) if np.maximum(sizes - 1, 0).sum() >= size else sizes
    least = sizes > 1 if np.count_nonzero(sizes > 1) <= size else 0
    fair = sizes * size / len(classes)
    quotas = np.clip(np.floor(fair), least, most).astype(np.intp)
    while short := size - int(quotas.sum()):
        step = 1 if short > 0 else -1
        able = rng.permutation(np.flatnonzero(quotas < most if short > 0 else quotas > least))
        quotas[able[np.argsort(step * (quotas - fair)[able], kind="stable")[: abs(short)]]] += step
    members = np.split(deal.class_order(classes, len(sizes)), np.cumsum(sizes)[:-1])
    drawn = (
        rng.choice(each, quota, replace=False) for each, quota in zip(members, quotas, strict=True) if quota
    )
    return np.concatenate(list(drawn))


def _units(census: Census, size: int, rng: Generator) -> Array:
    """Which units are drawn: the first random draw of about the right size with every class on both sides.

    Nothing else is balanced: a test set that is picked to resemble the training rows flatters the model.
    """
    count, best = len(census.sizes), None
    draws = int(np.clip(_MOST_WORK // (count + len(census.units)), 8, _MOST_DRAWS))
    for attempt in range(draws):
        keys = rng.random(count)
        if attempt % 4 < 3:  # every fourth draw admits the oversized, in case nothing else will do
            keys += census.sizes > _TOLERANCE * size
        if attempt >= draws // 4 and attempt % 2:
            _steer(keys, census, rng)
        order = np.argsort(keys)
        ends = np.cumsum(census.sizes[order])[:-1]
        misses = np.maximum(ends / size, size / ends)
        last = int(misses.argmin())
        drawn = np.zeros(count, bool)
        drawn[order[: last + 1]] = True
        kept, held = census.summed(drawn.astype(np.intp), 2)[:, :-1] > 0
        # From the worst fault down: an untrained class, a size off by half, an untested class, a wrong size.
        grade = (
            int(np.sum(held & ~kept)),
            max(misses[last], 2),
            int(np.sum(~held & (census.holders > 1))),
            max(misses[last], _TOLERANCE),
        )
        if best is None or grade < best[0]:
            best = grade, drawn
        if grade == (0, 2, 0, _TOLERANCE):
            break
    assert best is not None
    return best[1]


def _steer(keys: Array, census: Census, rng: Generator) -> None:
    """Send one random holder of each class to the end of the draw, and another to its front."""
    entries = np.lexsort((rng.random(len(census.units)), census.classes))
    firsts = np.cumsum(census.holders) - census.holders
    keys[census.units[entries[firsts[census.holders > 1] + 1]]] -= 2
    keys[census.units[entries[firsts[census.holders > 0]]]] += 4
