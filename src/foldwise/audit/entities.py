"""`group`: a column, or the prefix of a code, whose rows are the same customer, patient or machine."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise.audit import measures, names, thresholds
from foldwise.audit.sheet import Sheet, codes_of
from foldwise.audit.suspect import Suspect
from foldwise.data import Array, Groups

_SCREENED, _WEIGHED = 60, 4  # the most columns that get a glance, and a full look
_PAIRS, _NEIGHBOURS, _TARGETS = 150, 1_000, 50_000  # the rows that each statistic reads
# What is cut from the end of a code to leave its prefix: "P12_3", "P12_left_3.png", "P12v3".
_ENDINGS = (r"[-_./:#][^-_./:#]*$", r"([-_./:#][^-_./:#]*){2}$", r"[-_./:#].*$", r"[A-Za-z]+\d+$")
_CODE = re.compile(r"[A-Za-z]{0,8}[-_]?\d{3,}|[A-Za-z]+0\d+|(?=.*\d)[-0-9A-Fa-f]{8,}|\S+@\S+")


@dataclass(frozen=True, eq=False)
class _Candidate:
    at: int
    ending: str | None = None  # what is cut from each value
    smooth: bool = False  # rows with the next value are as alike as those with the same


def find(sheet: Sheet, rows: Array, clocks: list[int]) -> list[Suspect]:
    """The likeliest first. `rows` holds no copies, since they imitate entities."""
    found = (_weigh(sheet, each, rows, clocks) for each in _candidates(sheet, rows, clocks))
    ranked = sorted(filter(None, found), key=lambda pair: pair[0], reverse=True)
    kept: list[Suspect] = []
    for _, suspect in ranked:
        # A patient's age, or one of the patient's visits, is nothing new.
        if not any(suspect.lies_within(each, rows) or each.lies_within(suspect, rows) for each in kept):
            kept.append(suspect)
    return kept


def _candidates(sheet: Sheet, rows: Array, clocks: list[int]) -> list[_Candidate]:
    if sheet.sparse:
        return []
    repeating = (sheet.levels >= thresholds.SOME_LEVELS) & (sheet.levels < sheet.known)
    repeating[clocks] = False
    columns = np.flatnonzero(repeating & (sheet.known >= len(sheet.sample) / 2)).tolist()
    marked = [_Candidate(at) for at in columns if _looks_like_identifier(sheet, at)]
    others = sorted(set(columns) - {each.at for each in marked}, key=lambda at: (not sheet.whole[at], at))
    glanced = _glance(sheet, rows, others[:_SCREENED]) if others else []
    return [*marked[: 2 * _WEIGHED], *_prefixes(sheet), *glanced[:_WEIGHED]]


def _prefixes(sheet: Sheet) -> Iterator[_Candidate]:
    for at in np.flatnonzero((sheet.kinds == "text") & (sheet.levels > sheet.known / 2)).tolist():
        if any(" " in cell.strip() for cell in sheet.texts(at)):
            continue
        cells, seen = sheet.column(at).take(sheet.sample), {int(sheet.levels[at])}
        for ending in _ENDINGS:
            count = _cut(cells, ending).nunique()
            if count >= thresholds.SOME_LEVELS and count not in seen:
                seen.add(count)
                yield _Candidate(at, ending)


def _cut(cells: pd.Series, ending: str) -> pd.Series:
    return cells.astype("string[pyarrow]").str.replace(ending, "", regex=True)


def _glance(sheet: Sheet, rows: Array, columns: list[int]) -> list[_Candidate]:
    """The columns whose rows are more alike within a level than between one level and the next.

    That sets an entity apart from a quantity such as age, at a small part of the cost of a full look.
    """
    inside = np.isin(sheet.sample, rows) if len(rows) < len(sheet.rows) else slice(None)
    order = sheet.rng().permutation(len(sheet.sample[inside]))
    sample, values = sheet.sample[inside][order], sheet.values[inside][order]
    others = sheet.content[sheet.kinds[sheet.content] != "date"][:_SCREENED]
    points = measures.standardised(values[:, others]).clip(-4, 4)
    target = sheet.target(sample) if sheet.truth else np.zeros((len(sample), 1))
    ratios = {}
    for at in columns:
        first, same, following = _pairs(values[:, at])
        if len(first) < 4:
            continue
        some = slice(None, None, 1 + len(first) // _PAIRS)
        within, between = (
            ((points[first[some]] - points[each[some]]) ** 2).sum(axis=0)[others != at].sum()
            for each in (same, following)
        )
        near, far = (((target[first] - target[each]) ** 2).sum() for each in (same, following))
        closer = within < thresholds.CLOSER * between and between > 0.2 * len(first[some]) * len(others)
        if closer or near < far * (1 - max(0.05, 2 / len(first) ** 0.5)):
            ratios[_Candidate(at, smooth=not closer)] = min(
                within / between if between else 1, near / far if far else 1
            )
    return sorted(ratios, key=ratios.__getitem__)


def _pairs(values: Array) -> tuple[Array, Array, Array]:
    """Rows, another row with the same value for each, and a row with the next value."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ordered = values[order]
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
    sizes = np.diff(starts)
    if not len(order) or _effective(sizes) < thresholds.SOME_LEVELS - 1:
        return order[:0], order[:0], order[:0]
    # A scale's two ends gather all that lies beyond them, and no large level should outvote the others.
    level = np.arange(len(sizes)).repeat(sizes)
    inner = (0 < level) & (level < len(sizes) - 1)
    place = np.arange(len(order)) - starts[level]
    tied = np.flatnonzero(inner & (place < np.minimum(sizes - 1, 2 * np.median(sizes))[level]))
    return order[tied], order[tied + 1], order[starts[level[tied] + 1] + place[tied] % sizes[level[tied] + 1]]


def _effective(sizes: Array) -> float:
    """How many levels of equal size would put two rows together as often."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def _weigh(
    sheet: Sheet, candidate: _Candidate, rows: Array, clocks: list[int]
) -> tuple[tuple[float, ...], Suspect] | None:
    at, ending = candidate.at, candidate.ending
    cells = _cut(sheet.column(at), ending) if ending else sheet.column(at)
    codes = _codes(cells)
    sizes = np.bincount(codes[rows])
    repeated = rows[sizes[codes[rows]] > 1]
    levels, share = int((sizes > 1).sum()), len(repeated) / len(rows)
    if levels < thresholds.SOME_LEVELS or share < thresholds.SOME_REPEAT or sizes.max() > len(rows) / 2:
        return None
    match = _match(sheet, at, codes, repeated)
    some = measures.by_level(codes, repeated, _TARGETS, 1_000, sheet.rng())
    effect = measures.effect(codes[some], sheet.target(some)) if sheet.truth else 0
    alike, shared = match >= thresholds.MATCH, effect >= thresholds.EFFECT
    if not alike and not shared:
        return None
    if ending:
        marked = bool(cells.take(sheet.sample).str.contains(r"\d").mean() > 0.5)
    else:
        marked = _looks_like_identifier(sheet, at) or (alike and _is_numbered(sheet, at, codes))
    quantity = sheet.kinds[at] == "number" and candidate.smooth
    strong = marked and levels >= thresholds.MANY_LEVELS and share > thresholds.MOST_REPEAT
    called = f"the prefix of {sheet.show([at])}" if ending else sheet.show([at])
    signs = [
        f"a row's nearest neighbour has the same one {match:.0%} of the time beyond chance" * alike,
        f"they account for {effect:.0%} of the target's variance" * shared,
    ]
    fix = None if ending else sheet.argument("group", [at])
    how = f"use {fix}" if fix else "put it in a column of its own and name that with group="
    suspect = Suspect(
        "group",
        sheet.labels([at]),
        "strong" if strong else "weak" if marked or (alike and not quantity) else "hunch",
        f"Rows belong together by {called}: {levels:,} values repeat, and {', and '.join(filter(None, signs))}."
        + _panel(sheet, codes, clocks),
        f"To declare it, {how}." if strong else f"If new rows will bring new values, {how}.",
        fix,
        by_target=not alike,
        group=Groups(codes, sheet.labels([at]), True, called=_noun(sheet, candidate)),
        honest=f"by {called}",
        # A category's own effect is no leak. What counts is whether the other columns give its level away.
        unseen=(at,) if not marked and _is_label(sheet, at) else (),
    )
    rank = ["hunch", "weak", "strong"].index(suspect.grade)
    # Of two identifiers that are both obeyable, the coarser keeps the other whole if it holds it.
    return (rank, marked, -levels if strong and alike else -np.inf, match + effect), suspect


def _codes(cells: pd.Series) -> Array:
    """A row with no value is an entity of its own."""
    codes = codes_of(cells)
    missing = codes < 0
    codes[missing] = codes.max() + 1 + np.arange(missing.sum())
    return codes


def _noun(sheet: Sheet, candidate: _Candidate) -> str | None:
    name = sheet.show([candidate.at]).strip('"')
    return f"prefix of {name}" if candidate.ending else None if sheet.named else f"value of {name}"


def _match(sheet: Sheet, at: int, codes: Array, rows: Array) -> float:
    """How often a row's nearest neighbour in the other columns shares its level, corrected for chance."""
    rows = sheet.rng().permutation(measures.by_level(codes, rows, _NEIGHBOURS, 40, sheet.rng()))
    points = measures.points(sheet, rows, sheet.content[sheet.content != at])
    if not _looks_like_identifier(sheet, at):  # rows that are equal by chance are each other's neighbours
        first = measures.distinct(np.column_stack([points, codes[rows]]))
        rows, points = rows[first], points[first]
    own = codes[rows]
    chance = 1 / _effective(np.unique(own, return_counts=True)[1])
    if not points.shape[1] or chance > 0.5:
        return 0
    hits = (own[measures.distances(points).argmin(axis=1)] == own).mean()
    beyond_luck = hits - chance > 4 * np.sqrt(2 * chance / len(rows))
    return float((hits - chance) / (1 - chance)) if beyond_luck else 0


def _looks_like_identifier(sheet: Sheet, at: int) -> bool:
    if not sheet.whole[at] or sheet.kinds[at] == "date" or names.is_a_kind(sheet.names[at]):
        return False
    if names.marks_identifier(sheet.names[at]):
        return True
    cells = sheet.texts(at, 20) if sheet.kinds[at] == "text" else []
    coded = (bool(_CODE.fullmatch(cell)) or names.marks_identifier(cell) for cell in cells)
    return sum(coded) > 0.8 * len(cells) and not any(map(names.is_a_kind, cells))


def _is_numbered(sheet: Sheet, at: int, codes: Array) -> bool:
    """Whether the values count from 0 or 1 down the table, each in one run of rows."""
    if sheet.kinds[at] != "number" or not sheet.whole[at] or names.is_a_kind(sheet.names[at]):
        return False
    counted = np.nanmin(sheet.values[:, at]) in (0, 1) and np.nanmax(sheet.values[:, at]) <= codes.max() + 1
    return bool(counted and (np.diff(codes) >= 0).all())


def _is_label(sheet: Sheet, at: int) -> bool:
    values = sheet.values[:, at]
    dense = np.nanmax(values) - np.nanmin(values) < 2 * sheet.levels[at]
    return bool(sheet.kinds[at] == "text" or (sheet.whole[at] and dense) or names.is_a_kind(sheet.names[at]))


def _panel(sheet: Sheet, codes: Array, clocks: list[int]) -> str:
    rows = measures.by_level(codes, sheet.rows, _TARGETS, 1, sheet.rng()) if clocks else sheet.rows
    for at in clocks:
        times = _codes(sheet.column(at).take(rows))
        count, cells = times.max() + 1, len(pd.unique(codes[rows] * (times.max() + 1) + times))
        if count > 2 and cells == len(rows) >= count * len(pd.unique(codes[rows])) / 2:
            return f" The table is a panel: each is followed through {count:,} times in {sheet.show([at])}."
    return ""
