"""`group`: a column, or the prefix of a code, whose rows are the same customer, patient or machine."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.checks import target_rules
from foldwise.audit.inference import candidates
from foldwise.audit.inference.candidates import Candidate
from foldwise.audit.suspect import GRADES, Grade, Suspect
from foldwise.audit.table import names, statistics
from foldwise.audit.table.numeric import codes_of
from foldwise.audit.table.view import TableView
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


def find(view: TableView, rows: Array, clocks: list[int]) -> list[Suspect]:
    """The likeliest first. `rows` holds no copies, since they imitate entities."""
    declared = view.data.group if view.data.group and not view.data.group.inferred else None
    taken = [at for at, name in enumerate(view.names) if str(name) in declared.names] if declared else []
    weighed = (_weigh(view, each, rows) for each in candidates.find(view, rows, [*clocks, *taken]))
    known = [declared.codes] if declared else []
    found: list[Suspect] = []
    for entity in sorted(filter(None, weighed), key=lambda each: each.rank, reverse=True):
        if any(each.columns == view.labels([entity.source.at]) for each in found):
            continue  # another prefix of the same code
        own = entity.codes[rows] if known else rows
        if any(statistics.nested(own, codes[rows]) for codes in known):
            continue  # one of a patient's visits
        if not entity.source.marked and any(statistics.nested(codes[rows], own) for codes in known):
            if view.kinds[entity.source.at] == "number":
                continue  # a patient's age
            entity = replace(entity, grade="hunch")  # a patient's town
        known.append(entity.codes)
        found.append(_suspect(view, entity, clocks))
    return found


def _weigh(view: TableView, source: Candidate, rows: Array) -> _Entity | None:
    codes = _codes(source.cut(view.column(source.at)))
    sizes = np.bincount(own := codes[rows])
    repeated = rows[sizes[own] > 1]
    levels, share = int((sizes > 1).sum()), len(repeated) / len(rows)
    if levels < thresholds.SOME_LEVELS or share < thresholds.SOME_REPEAT or sizes.max() > len(rows) / 2:
        return None
    match = 0 if source.smooth else _match(view, source, codes, repeated)
    effect, rough = _effect(view, source, codes, repeated)
    if not match and not (effect and (rough or source.marked)):
        return None
    # So many small levels are no fixed set of categories, and a quick model is too coarse to learn them.
    countless = levels >= max(thresholds.COUNTLESS, len(repeated) / 10) and effect >= thresholds.LARGE_EFFECT
    if match:
        source = replace(source, marked=source.marked or _is_numbered(view, source.at, codes))
    elif source.marked and not (countless or names.names_identifier(view.names[source.at])):
        # Categories have codes too, such as "E119", and an effect of their own.
        source = replace(source, marked=_has_trait(view, source.at, codes))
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


def _match(view: TableView, source: Candidate, codes: Array, rows: Array) -> float:
    """How often a row's nearest neighbour in the other columns shares its level, corrected for chance."""
    rows = view.rng().permutation(statistics.by_level(codes, rows, _NEIGHBOURS, 40, view.rng()))
    others = view.content[view.content != source.at]
    if not names.names_identifier(view.names[source.at]):  # a category often comes with its name in words
        others = others[(view.kinds[others] != "text") | (view.levels[others] != view.levels[source.at])]
    points, own = statistics.points(view, rows, others), codes[rows]
    if not source.marked:  # rows that are equal by chance are each other's neighbours
        first = statistics.distinct(np.column_stack([points, own]))
        points, own = points[first], own[first]
    chance = 1 / statistics.effective(np.unique(own, return_counts=True)[1])
    if not points.shape[1] or chance > 0.5:
        return 0
    hits = (own[statistics.distances(points).argmin(axis=1)] == own).mean()
    match = float((hits - chance) / (1 - chance))
    return match if match >= thresholds.MATCH and hits - chance > 4 * np.sqrt(2 * chance / len(own)) else 0


def _effect(view: TableView, source: Candidate, codes: Array, rows: Array) -> tuple[float, bool]:
    """The levels' share of the target's variance, and whether that is more than a curve along a number."""
    if view.truth is None:
        return 0, False
    rows = statistics.by_level(codes, rows, _TARGETS, 1_000, view.rng())
    own, target = codes[rows], view.target(rows)
    if (effect := statistics.effect(own, target)) < thresholds.EFFECT:
        return 0, False
    if view.kinds[source.at] != "number" or names.names_identifier(view.names[source.at]):
        return effect, True
    _, ranks, sizes = np.unique(own, return_inverse=True, return_counts=True)
    luck = 3 * (1 - effect) / sqrt(sizes @ (sizes - 1) / 2)  # as of the few ties in a rounded number
    return effect, statistics.effect(ranks // 3, target) < min(thresholds.CLOSER * effect, effect - luck)


def _is_numbered(view: TableView, at: int, codes: Array) -> bool:
    """Whether the values count from 0 or 1 down the table, each in one run of rows."""
    if view.kinds[at] != "number" or not view.whole[at] or names.is_a_kind(view.names[at]):
        return False
    counted = np.nanmin(view.values[:, at]) in (0, 1) and np.nanmax(view.values[:, at]) <= codes.max() + 1
    return bool(counted and (np.diff(codes) >= 0).all())


def _has_trait(view: TableView, at: int, codes: Array) -> bool:
    """Whether another feature is a number that is fixed within each level, and all but tells which it is."""
    own, others = codes[view.sample], view.content[view.content != at]
    levels, count = view.levels[others], len(pd.unique(own))
    others = others[(view.kinds[others] == "number") & (count / 3 <= levels) & (levels <= count)]
    return any(statistics.nested(own, target_rules.coded(view.values[:, each])) for each in others)


def _suspect(view: TableView, entity: _Entity, clocks: list[int]) -> Suspect:
    at, prefix = entity.source.at, entity.source.ending
    (label,), called = view.labels([at]), f"the prefix of {view.show([at])}" if prefix else view.show([at])
    signs = [
        f"{entity.levels:,} values repeat",
        entity.match and f"a row's nearest neighbour shares its value {entity.match:.0%} of the time",
        entity.effect and f"the values account for {entity.effect:.0%} of the target's variance",
    ]
    fix = None if prefix else view.argument("group", [at])
    how = f"use {fix}" if fix else "put the prefix in a column of its own and give that as group="
    noun = f"{plain(label)} prefix" if prefix else None if view.named else f"value of {called}"
    panel, sure = _panel(view, entity.codes, clocks), entity.source.marked
    claim = f"Rows belong together by {called}" if sure else f"Rows that share {called} are alike"
    return Suspect(
        "group",
        (label,),
        "remark" if entity.grade == "weak" and names.is_a_kind(view.names[at]) else entity.grade,
        f"{claim}{_example(view, entity.source)}: {listed(filter(None, signs))}.{panel}",
        f"If new rows will bring new values, {how}.",
        fix,
        confirmation=f"To declare it, {how}.",
        by_target=not entity.match,
        group=Groups(entity.codes, (label,), inferred=True, called=noun),
        honest=f"by {called}",
        # A category's own effect is no leak. What counts is whether the other columns give its level away.
        unseen=(at,) if not sure and _is_label(view, at) else (),
        dismissible=not (sure or panel or entity.countless),
    )


def _example(view: TableView, source: Candidate) -> str:
    if not source.ending:
        return ""
    code = view.texts(source.at)[0]
    return f", such as {quote(source.cut(pd.Series([code])).iloc[0])} in {quote(code)}"


def _is_label(view: TableView, at: int) -> bool:
    values = view.values[:, at]
    dense = view.whole[at] and np.nanmax(values) < np.nanmin(values) + 2 * view.levels[at]
    return bool(view.kinds[at] == "text" or dense or names.is_a_kind(view.names[at]))


def _panel(view: TableView, codes: Array, clocks: list[int]) -> str:
    rows = statistics.by_level(codes, view.rows, _TARGETS, 1, view.rng()) if clocks else view.rows
    for at in clocks:
        times = _codes(view.column(at).take(rows))
        count, cells = times.max() + 1, len(pd.unique(codes[rows] * (times.max() + 1) + times))
        if count > 2 and cells == len(rows) >= count * len(pd.unique(codes[rows])) / 2:
            return f" The table is a panel: each is followed through {count:,} times in {view.show([at])}."
    return ""
