"""Which columns, and which parts of codes, are worth a full look as entities."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.inference import code_parts
from foldwise.audit.table import names, statistics
from foldwise.audit.table.view import TableView
from foldwise.data import Array

_SCREENED, _KEPT = 60, 4  # the most columns that are screened, and that get a full look
_PAIRS = 150
_CODE = re.compile(r"[^\W\d_]{0,8}[-_]?\d{3,}|(?=.*\d)[-0-9A-Fa-f]{8,}")
_NUMBERED = re.compile(r"[^\W\d_]+[-_]?\d[-\w]*")


@dataclass(frozen=True, eq=False)
class Grouping:
    """The rows that share a value in a column, or in a part of its codes."""

    at: int
    marked: bool = False  # it looks like an identifier
    smooth: bool = False  # rows with the next value are as alike as those with the same
    part: code_parts.Part | None = None


def find(view: TableView, rows: Array, taken: list[int]) -> list[Grouping]:
    if view.sparse:
        return []
    free = (view.levels >= thresholds.SOME_LEVELS) & (view.known >= len(view.sample) / 2)
    free[taken] = False
    repeating = np.flatnonzero(free & (view.levels < view.known)).tolist()
    marked = [at for at in repeating if _looks_like_identifier(view, at)]
    others = sorted(set(repeating) - set(marked), key=lambda at: (not view.whole[at], at))
    found = [Grouping(at, marked=True) for at in marked[: 2 * _KEPT]]
    doubtful = {Grouping(at): view.values[:, at] for at in others[:_SCREENED]}
    for each, values in _parts(view, free):
        # A unique code mostly begins with its entity. Other parts are as often counters or labels.
        unique = view.levels[each.at] > view.known[each.at] / 2 and " " not in view.texts(each.at)[0]
        if unique and each.part and each.part.place == "prefix":
            found.append(each)
        else:
            doubtful[each] = values
    passed = _screen(view, rows, doubtful) if doubtful else []
    parts, columns = [each for each in passed if each.part], [each for each in passed if not each.part]
    return [*found, *parts[:_KEPT], *columns[:_KEPT]]


def _looks_like_identifier(view: TableView, at: int) -> bool:
    """By its name, or by values such as "C00412", "S7", "user_7", an address or a UUID."""
    if not view.whole[at] or names.names_category(view.names[at]):
        return False
    if names.marks_identifier(view.names[at]):
        return True
    cells = view.texts(at) if view.kinds[at] == "text" else []
    if not cells or any(map(names.names_category, cells)):
        return False
    coded = len(set(map(len, cells))) == 1 and all(map(_CODE.fullmatch, cells))
    numbered = len({re.sub(r"\d+", "", cell) for cell in cells}) == 1 and _NUMBERED.fullmatch(cells[0])
    if numbered and not names.tells_time(cells[0]) and not names.tells_time(view.names[at]):
        return True
    return coded or all("@" in cell or names.marks_identifier(cell) for cell in cells)


def _parts(view: TableView, free: Array) -> Iterator[tuple[Grouping, Array]]:
    """Each with its ranks in the sample."""
    texts = np.flatnonzero(free & (view.kinds == "text") & (view.levels >= 2 * thresholds.SOME_LEVELS))
    for at in sorted(texts.tolist(), key=lambda at: -view.levels[at])[: 2 * _KEPT]:
        for part, values, ranks in code_parts.find(view, at):
            numbered = sum(any(map(str.isdigit, value)) for value in values[:50]) > len(values[:50]) / 2
            label = part.place != "prefix" and (
                names.names_category(values[0]) or names.tells_time(values[0])
            )
            yield Grouping(at, marked=numbered and not label, part=part), ranks


def _screen(view: TableView, rows: Array, sampled: dict[Grouping, Array]) -> list[Grouping]:
    """Those whose rows are more alike within a level than between one level and the next, the best first.

    That sets an entity apart from a quantity such as age, at a small part of the cost of a full look.
    """
    order = np.flatnonzero(np.isin(view.sample, rows))
    order = order[view.rng().permutation(len(order))]
    others = view.varying[view.kinds[view.varying] != "date"][:_SCREENED]
    points = statistics.standardised(view.values[np.ix_(order, others)]).clip(-4, 4)
    target = view.target(view.sample[order]) if view.truth else None
    ratios = {}
    for candidate, values in sampled.items():
        first, *partners = _pairs(values[order])
        if len(first) < 4:
            continue
        some = slice(None, None, 1 + len(first) // _PAIRS)
        gaps = ((points[first[some]] - points[each[some]])[:, others != candidate.at] for each in partners)
        within, between = ((gap**2).mean() if gap.size else 0 for gap in gaps)
        # Unrelated rows are 2 apart. Columns derived from this one hardly move with its next value.
        if within < thresholds.CLOSER * between and between > 0.2:
            ratios[candidate] = False, within / between
        elif target is not None and (view.thorough or candidate.part):
            near, far = (((target[first] - target[each]) ** 2).sum() for each in partners)
            # A part is often a step that the target follows, so that the next step's target is near too.
            curve = candidate.part and far < len(first) * target.var(axis=0).sum()
            if near < far * (1 - max(0.05, 2 / len(first) ** 0.5)) and not curve:
                ratios[replace(candidate, smooth=not candidate.part)] = True, near / far
    return sorted(ratios, key=ratios.__getitem__)


def _pairs(values: Array) -> tuple[Array, Array, Array]:
    """Rows, another row with the same value for each, and a row with the next value."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ordered = values[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    sizes = np.diff(starts)
    if not len(order) or statistics.effective_levels(sizes) < thresholds.SOME_LEVELS - 1:
        return order[:0], order[:0], order[:0]
    # A scale's two ends gather all that lies beyond them, and no large level should outvote the others.
    level = np.arange(len(sizes)).repeat(sizes)
    inner, place = (level > 0) & (level < len(sizes) - 1), np.arange(len(order)) - starts[level]
    tied = np.flatnonzero(inner & (place < np.minimum(sizes - 1, 2 * len(order) / len(sizes))[level]))
    following = level[tied] + 1
    return order[tied], order[tied + 1], order[starts[following] + place[tied] % sizes[following]]
