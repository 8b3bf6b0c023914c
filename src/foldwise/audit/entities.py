"""`group`: a column, or the prefix of a code, whose rows are the same customer, patient or machine."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
import pandas as pd

from foldwise.audit import candidates, measures, names, rules, thresholds
from foldwise.audit.candidates import Candidate
from foldwise.audit.cells import codes_of
from foldwise.audit.sheet import Sheet
from foldwise.audit.suspect import GRADES, Grade, Suspect
from foldwise.data import Array, Groups
from foldwise.text import listed, plain, quote

_NEIGHBOURS, _TARGETS = 1_000, 50_000  # the rows that each statistic reads


@dataclass(frozen=True, eq=False)
class _Entity:
    source: Candidate
    codes: Array
    levels: int  # that repeat
    match: float  # each is 0 where it is too small to count
    effect: float
    grade: Grade
    countless: bool

    @property
    def rank(self) -> tuple[float, ...]:
        """Of two entities that could be obeyed, the coarser may keep the other whole."""
        coarseness = -self.levels if self.grade == "strong" and self.match else -np.inf
        return GRADES.index(self.grade), self.source.marked, coarseness, self.match + self.effect


def find(sheet: Sheet, rows: Array, clocks: list[int]) -> list[Suspect]:
    """The likeliest first. `rows` holds no copies, since they imitate entities."""
    declared = sheet.data.group if sheet.data.group and not sheet.data.group.inferred else None
    taken = [at for at, name in enumerate(sheet.names) if str(name) in declared.names] if declared else []
    weighed = (_weigh(sheet, each, rows) for each in candidates.find(sheet, rows, [*clocks, *taken]))
    known = [declared.codes] if declared else []
    found: list[Suspect] = []
    for entity in sorted(filter(None, weighed), key=lambda each: each.rank, reverse=True):
        if any(each.columns == sheet.labels([entity.source.at]) for each in found):
            continue  # another prefix of the same code
        own = entity.codes[rows] if known else rows
        if any(measures.nested(own, codes[rows]) for codes in known):
            continue  # one of a patient's visits
        if not entity.source.marked and any(measures.nested(codes[rows], own) for codes in known):
            if sheet.kinds[entity.source.at] == "number":
                continue  # a patient's age
            entity = replace(entity, grade="hunch")  # a patient's town
        known.append(entity.codes)
        found.append(_suspect(sheet, entity, clocks))
    return found


def _weigh(sheet: Sheet, source: Candidate, rows: Array) -> _Entity | None:
    codes = _codes(source.cut(sheet.column(source.at)))
    sizes = np.bincount(own := codes[rows])
    repeated = rows[sizes[own] > 1]
    levels, share = int((sizes > 1).sum()), len(repeated) / len(rows)
    if levels < thresholds.SOME_LEVELS or share < thresholds.SOME_REPEAT or sizes.max() > len(rows) / 2:
        return None
    match = 0 if source.smooth else _match(sheet, source, codes, repeated)
    effect, rough = _effect(sheet, source, codes, repeated)
    if not match and not (effect and (rough or source.marked)):
        return None
    # So many small levels are no fixed set of categories, and a quick model is too coarse to learn them.
    countless = levels >= max(thresholds.COUNTLESS, len(repeated) / 10) and effect >= thresholds.LARGE_EFFECT
    if match:
        source = replace(source, marked=source.marked or _is_numbered(sheet, source.at, codes))
    elif source.marked and not (countless or names.names_identifier(sheet.names[source.at])):
        # Categories have codes too, such as "E119", and an effect of their own.
        source = replace(source, marked=_has_trait(sheet, source.at, codes))
    plenty = levels >= thresholds.MANY_LEVELS and share > thresholds.MOST_REPEAT
    grade: Grade = "weak" if source.marked or match or countless else "hunch"
    if source.marked and plenty and (match or rough):
        grade = "strong"
    return _Entity(source, codes, levels, match, effect, grade, countless)


def _codes(cells: pd.Series) -> Array:
    """A row with no value is an entity of its own."""
    codes = codes_of(cells)
    missing = codes < 0
    codes[missing] = codes.max() + 1 + np.arange(missing.sum())
    return codes


def _match(sheet: Sheet, source: Candidate, codes: Array, rows: Array) -> float:
    """How often a row's nearest neighbour in the other columns shares its level, corrected for chance."""
    rows = sheet.rng().permutation(measures.by_level(codes, rows, _NEIGHBOURS, 40, sheet.rng()))
    others = sheet.content[sheet.content != source.at]
    if not names.names_identifier(sheet.names[source.at]):  # a category often comes with its name in words
        others = others[(sheet.kinds[others] != "text") | (sheet.levels[others] != sheet.levels[source.at])]
    points, own = measures.points(sheet, rows, others), codes[rows]
    if not source.marked:  # rows that are equal by chance are each other's neighbours
        first = measures.distinct(np.column_stack([points, own]))
        points, own = points[first], own[first]
    chance = 1 / measures.effective(np.unique(own, return_counts=True)[1])
    if not points.shape[1] or chance > 0.5:
        return 0
    hits = (own[measures.distances(points).argmin(axis=1)] == own).mean()
    match = float((hits - chance) / (1 - chance))
    return match if match >= thresholds.MATCH and hits - chance > 4 * np.sqrt(2 * chance / len(own)) else 0


def _effect(sheet: Sheet, source: Candidate, codes: Array, rows: Array) -> tuple[float, bool]:
    """The levels' share of the target's variance, and whether that is more than a curve along a number."""
    if sheet.truth is None:
        return 0, False
    rows = measures.by_level(codes, rows, _TARGETS, 1_000, sheet.rng())
    own, target = codes[rows], sheet.target(rows)
    if (effect := measures.effect(own, target)) < thresholds.EFFECT:
        return 0, False
    if sheet.kinds[source.at] != "number" or names.names_identifier(sheet.names[source.at]):
        return effect, True
    _, ranks, sizes = np.unique(own, return_inverse=True, return_counts=True)
    luck = 3 * (1 - effect) / sqrt(sizes @ (sizes - 1) / 2)  # as of the few ties in a rounded number
    return effect, measures.effect(ranks // 3, target) < min(thresholds.CLOSER * effect, effect - luck)


def _is_numbered(sheet: Sheet, at: int, codes: Array) -> bool:
    """Whether the values count from 0 or 1 down the table, each in one run of rows."""
    if sheet.kinds[at] != "number" or not sheet.whole[at] or names.is_a_kind(sheet.names[at]):
        return False
    counted = np.nanmin(sheet.values[:, at]) in (0, 1) and np.nanmax(sheet.values[:, at]) <= codes.max() + 1
    return bool(counted and (np.diff(codes) >= 0).all())


def _has_trait(sheet: Sheet, at: int, codes: Array) -> bool:
    """Whether another feature is a number that is fixed within each level, and all but tells which it is."""
    own, others = codes[sheet.sample], sheet.content[sheet.content != at]
    levels, count = sheet.levels[others], len(pd.unique(own))
    others = others[(sheet.kinds[others] == "number") & (count / 3 <= levels) & (levels <= count)]
    return any(measures.nested(own, rules.coded(sheet.values[:, each])) for each in others)


def _suspect(sheet: Sheet, entity: _Entity, clocks: list[int]) -> Suspect:
    at, prefix = entity.source.at, entity.source.ending
    (label,), called = sheet.labels([at]), f"the prefix of {sheet.show([at])}" if prefix else sheet.show([at])
    signs = [
        f"{entity.levels:,} values repeat",
        entity.match and f"a row's nearest neighbour shares its value {entity.match:.0%} of the time",
        entity.effect and f"the values account for {entity.effect:.0%} of the target's variance",
    ]
    fix = None if prefix else sheet.argument("group", [at])
    how = f"use {fix}" if fix else "put the prefix in a column of its own and give that as group="
    noun = f"{plain(label)} prefix" if prefix else None if sheet.named else f"value of {called}"
    panel, sure = _panel(sheet, entity.codes, clocks), entity.source.marked
    claim = f"Rows belong together by {called}" if sure else f"Rows that share {called} are alike"
    return Suspect(
        "group",
        (label,),
        "remark" if entity.grade == "weak" and names.is_a_kind(sheet.names[at]) else entity.grade,
        f"{claim}{_example(sheet, entity.source)}: {listed(filter(None, signs))}.{panel}",
        f"If new rows will bring new values, {how}.",
        fix,
        confirmation=f"To declare it, {how}.",
        by_target=not entity.match,
        group=Groups(entity.codes, (label,), inferred=True, called=noun),
        honest=f"by {called}",
        # A category's own effect is no leak. What counts is whether the other columns give its level away.
        unseen=(at,) if not sure and _is_label(sheet, at) else (),
        dismissible=not (sure or panel or entity.countless),
    )


def _example(sheet: Sheet, source: Candidate) -> str:
    if not source.ending:
        return ""
    code = sheet.texts(source.at)[0]
    return f", such as {quote(source.cut(pd.Series([code])).iloc[0])} in {quote(code)}"


def _is_label(sheet: Sheet, at: int) -> bool:
    values = sheet.values[:, at]
    dense = sheet.whole[at] and np.nanmax(values) < np.nanmin(values) + 2 * sheet.levels[at]
    return bool(sheet.kinds[at] == "text" or dense or names.is_a_kind(sheet.names[at]))


def _panel(sheet: Sheet, codes: Array, clocks: list[int]) -> str:
    rows = measures.by_level(codes, sheet.rows, _TARGETS, 1, sheet.rng()) if clocks else sheet.rows
    for at in clocks:
        times = _codes(sheet.column(at).take(rows))
        count, cells = times.max() + 1, len(pd.unique(codes[rows] * (times.max() + 1) + times))
        if count > 2 and cells == len(rows) >= count * len(pd.unique(codes[rows])) / 2:
            return f" The table is a panel: each is followed through {count:,} times in {sheet.show([at])}."
    return ""
