"""`group`: a column, or a part of a code, whose rows are the same customer, patient or machine."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.inference import candidates, encodings
from foldwise.audit.inference.candidates import Grouping
from foldwise.audit.suspect import GRADES, Grade, Suspect
from foldwise.audit.table import names, statistics
from foldwise.audit.table.numeric import coded, codes_of, entity_codes
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups
from foldwise.data.positions import firsts
from foldwise.text import listed, plain, quote

_NEIGHBOURS, _TARGETS = 1_000, 50_000  # the rows that each statistic reads


@dataclass(frozen=True, eq=False)
class _Entity:
    source: Grouping
    codes: Array
    levels: int  # that repeat
    match: float  # each is 0 where it is too small to count
    effect: float
    grade: Grade
    many_small: bool  # its levels are too many and too small to be a fixed set of categories
    encodings: Array  # the columns that only spell it in another way


def find(view: TableView, rows: Array, time_columns: list[int]) -> list[Suspect]:
    """The likeliest first. `rows` holds no copies, since they imitate entities."""
    declared = view.data.declared_group
    taken = [at for at, name in enumerate(view.names) if str(name) in declared.names] if declared else []
    sources = candidates.find(view, rows, [*time_columns, *taken])
    entities = [entity for each in sources if (entity := _measure(view, each, rows))]
    entities = [each for each in entities if not _is_attribute(view, each, entities, rows)]
    known = [declared.codes] if declared else []
    found: list[Suspect] = []
    for entity in sorted(entities, key=lambda each: _rank(each, entities, rows), reverse=True):
        if any(each.columns == view.labels([entity.source.at]) for each in found):
            continue  # another part of the same code
        own = entity.codes[rows] if known else rows
        if any(statistics.nested(own, codes[rows]) for codes in known):
            continue  # one of a patient's visits
        if not entity.source.marked and any(statistics.nested(codes[rows], own) for codes in known):
            if view.kinds[entity.source.at] == "number":
                continue  # a patient's age
            entity = replace(entity, grade="faint")  # a patient's town
        known.append(entity.codes)
        found.append(_suspect(view, entity, time_columns))
    return found


def _is_attribute(view: TableView, entity: _Entity, entities: list[_Entity], rows: Array) -> bool:
    """Whether it is a number with just the levels of a label, as a state's area has. The label says more."""
    if entity.source.marked or _is_label(view, entity.source.at):
        return False
    labels = (each for each in entities if each.levels == entity.levels and _is_label(view, each.source.at))
    return any(statistics.nested(each.codes[rows], entity.codes[rows]) for each in labels)


def _rank(entity: _Entity, entities: list[_Entity], rows: Array) -> tuple[float, ...]:
    """Of two entities that could be obeyed, one that keeps the other whole goes first."""
    holds = -1
    if entity.grade == "strong" and entity.match:
        finer = (each for each in entities if each.grade == "strong" and each is not entity)
        holds = sum(statistics.nested(each.codes[rows], entity.codes[rows]) for each in finer)
    return GRADES.index(entity.grade), entity.source.marked, holds, entity.match + entity.effect


def _measure(view: TableView, source: Grouping, rows: Array) -> _Entity | None:
    column = view.column(source.at)
    codes = entity_codes(source.part.of(column) if source.part else column)
    sizes = np.bincount(own := codes[rows])
    repeated = rows[sizes[own] > 1]
    levels, share = int((sizes > 1).sum()), len(repeated) / len(rows)
    if levels < thresholds.SOME_LEVELS or share < thresholds.SOME_REPEAT or sizes.max() > len(rows) / 2:
        return None
    if _is_the_class(view, own, rows, levels):
        return None
    encoded = encodings.find(view, source.at, codes)
    others = view.varying[~np.isin(view.varying, [source.at, *encoded])]
    match = 0 if source.smooth else _match(view, source, codes, repeated, others)
    effect, rough = _effect(view, source, codes, repeated)
    if not match and not (effect and (rough or source.marked)):
        return None
    # A quick model is too coarse to learn so many small levels.
    small = levels >= max(thresholds.VERY_MANY_LEVELS, len(repeated) / 10)
    many_small = small and effect >= thresholds.LARGE_EFFECT
    if match:
        source = replace(source, marked=source.marked or _is_numbered(view, source.at, codes))
    elif source.marked and not (many_small or names.names_identifier(view.names[source.at])):
        # Categories have codes too, such as "E119", and an effect of their own.
        source = replace(source, marked=_has_own_number(view, codes, others))
    plenty = levels >= thresholds.MANY_LEVELS and share > thresholds.MOST_REPEAT
    grade: Grade = "weak" if source.marked or match or many_small else "faint"
    if source.marked and plenty and (match or rough):
        grade = "strong"
    return _Entity(source, codes, levels, match, effect, grade, many_small, encoded)


def _is_the_class(view: TableView, codes: Array, rows: Array, levels: int) -> bool:
    """A file's name often holds its class. Folds by that would score only classes that no model has seen."""
    truth = view.truth
    if truth is None or truth.classes is None or len(truth.classes) < levels / 2:
        return False
    return statistics.nested(truth.values[rows].astype(np.intp), codes)


def _sample(view: TableView, source: Grouping, codes: Array, rows: Array, size: int, fewest: int) -> Array:
    """For a part, each whole code counts once. Or a clinic would take its patients' likeness for its own."""
    rows = statistics.by_level(codes, rows, size, fewest, view.rng())
    if source.part is None:
        return rows
    return np.asarray(rows[firsts(coded(view.numbers(rows, [source.at])[:, 0]))])


def _match(view: TableView, source: Grouping, codes: Array, rows: Array, others: Array) -> float:
    """How often a row's nearest neighbour in the other columns shares its level, corrected for chance."""
    rows = view.rng().permutation(_sample(view, source, codes, rows, _NEIGHBOURS, 40))
    points, own = statistics.points(view, rows, others), codes[rows]
    if not source.marked:  # rows that are equal by chance are each other's neighbours
        first = statistics.distinct(np.column_stack([points, own]))
        points, own = points[first], own[first]
    chance = 1 / statistics.effective_levels(np.unique(own, return_counts=True)[1])
    if not points.shape[1] or chance > 0.5:
        return 0
    hits = (own[statistics.distances(points).argmin(axis=1)] == own).mean()
    match = float((hits - chance) / (1 - chance))
    return match if match >= thresholds.MATCH and hits - chance > 4 * np.sqrt(2 * chance / len(own)) else 0


def _effect(view: TableView, source: Grouping, codes: Array, rows: Array) -> tuple[float, bool]:
    """The levels' share of the target's variance, and whether that is more than a curve along a number."""
    if view.truth is None:
        return 0, False
    rows = _sample(view, source, codes, rows, _TARGETS, 1_000)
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
    if view.kinds[at] != "number" or not view.whole[at] or names.names_category(view.names[at]):
        return False
    counted = np.nanmin(view.values[:, at]) in (0, 1) and np.nanmax(view.values[:, at]) <= codes.max() + 1
    return bool(counted and (np.diff(codes) >= 0).all())


def _has_own_number(view: TableView, codes: Array, others: Array) -> bool:
    """Whether another feature is a number that is fixed within each level, and all but tells which it is."""
    own = codes[view.sample]
    levels, count = view.levels[others], len(pd.unique(own))
    others = others[(view.kinds[others] == "number") & (count / 3 <= levels) & (levels <= count)]
    return any(statistics.nested(own, coded(view.values[:, each])) for each in others)


def _suspect(view: TableView, entity: _Entity, time_columns: list[int]) -> Suspect:
    at, part = entity.source.at, entity.source.part
    (label,), shown = view.labels([at]), view.show([at])
    called = f"the {part.place} of {shown}" if part else shown
    signs = [
        f"{entity.levels:,} values repeat",
        entity.match and f"a row's nearest neighbour shares its value {entity.match:.0%} of the time",
        entity.effect and f"the values account for {entity.effect:.0%} of the target's variance",
    ]
    fix, noun = view.argument("group", [at]), None if view.named else f"value of {called}"
    how = f"use {fix}"
    if part:
        noun = f"{plain(label)} {part.place}"
        how = f"put the {part.place} in a column of its own and give that as group="
    panel, sure = _panel(view, entity.codes, time_columns), entity.source.marked
    category = names.names_category(view.names[at])
    claim = f"Rows belong together by {called}" if sure else f"Rows that share {called} are alike"
    return Suspect(
        "group",
        (label,),
        "remark" if entity.grade == "weak" and category else entity.grade,
        f"{claim}{_example(view, entity.source)}: {listed(filter(None, signs))}.{panel}",
        f"If new rows will bring new values, {how}.",
        None if part else fix,
        confirmation=f"To declare it, {how}.",
        by_target=not entity.match,
        group=Groups(entity.codes, (label,), inferred=True, called=noun),
        honest=f"by {called}",
        # A category's own effect is no leak. What counts is whether the other columns give its level away.
        unseen=(at, *entity.encodings.tolist()) if not sure and _is_label(view, at) else (),
        recurring=category and entity.grade != "strong",
        dismissible=not (sure or panel or entity.many_small),
    )


def _example(view: TableView, source: Grouping) -> str:
    if not source.part:
        return ""
    code = view.texts(source.at)[0]
    return f", such as {quote(source.part.of(pd.Series([code])).iloc[0])} in {quote(code)}"


def _is_label(view: TableView, at: int) -> bool:
    values = view.values[:, at]
    dense = view.whole[at] and np.nanmax(values) < np.nanmin(values) + 2 * view.levels[at]
    return bool(view.kinds[at] == "text" or dense or names.names_category(view.names[at]))


def _panel(view: TableView, codes: Array, time_columns: list[int]) -> str:
    rows = statistics.by_level(codes, view.rows, _TARGETS, 1, view.rng()) if time_columns else view.rows
    for at in time_columns:
        times = codes_of(view.column(at).take(rows)) + 1
        times -= times.min()
        count, cells = times.max() + 1, len(pd.unique(codes[rows] * (times.max() + 1) + times))
        if count > 2 and cells == len(rows) >= count * len(pd.unique(codes[rows])) / 2:
            return f" The table is a panel: each is followed through {count:,} times in {view.show([at])}."
    return ""
