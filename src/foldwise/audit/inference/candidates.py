"""Which columns, and which prefixes of codes, are worth a full look as entities."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.table import names, statistics
from foldwise.audit.table.view import TableView
from foldwise.data import Array

_GLANCED, _KEPT = 60, 4  # the most columns that get a glance, and a full look
_PAIRS = 150
# Substitutions that leave a code's prefix: its last part goes, its last two, all but its first, or all
# that follows its first number.
_AFTER_NUMBER = r"(\d)\D.*$"
_CUTS = {
    r"[-_./:#][^-_./:#]*$": "",
    r"([-_./:#][^-_./:#]*){2}$": "",
    r"[-_./:#].*$": "",
    _AFTER_NUMBER: r"\1",
}
_CODE = re.compile(r"[A-Za-z]{0,8}[-_]?\d{3,}|(?=.*\d)[-0-9A-Fa-f]{8,}")
_NUMBERED = re.compile(r"[A-Za-z]+[-_]?\d[-\w]*")
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")
_MEASURE = re.compile(r"\W{0,2}\d+([.,:/x]\d+)*[A-Za-z%°]{0,3}")  # "$12.99", "120/80", "12:30", "4.5kg"


@dataclass(frozen=True, eq=False)
class Candidate:
    at: int
    marked: bool = False  # it looks like an identifier
    smooth: bool = False  # rows with the next value are as alike as those with the same
    ending: str | None = None  # what is cut from each value

    def cut(self, cells: pd.Series) -> pd.Series:
        if self.ending is None:
            return cells
        return cells.astype("string[pyarrow]").str.replace(self.ending, _CUTS[self.ending], regex=True)


def find(view: TableView, rows: Array, taken: list[int]) -> list[Candidate]:
    if view.sparse:
        return []
    free = (view.levels >= thresholds.SOME_LEVELS) & (view.known >= len(view.sample) / 2)
    free[taken] = False
    repeating = np.flatnonzero(free & (view.levels < view.known)).tolist()
    marked = [at for at in repeating if _looks_like_identifier(view, at)]
    others = sorted(set(repeating) - set(marked), key=lambda at: (not view.whole[at], at))
    codes = np.flatnonzero(free & (view.kinds == "text") & (view.levels > view.known / 2)).tolist()
    return [
        *(Candidate(at, marked=True) for at in marked[: 2 * _KEPT]),
        *(prefix for at in codes[:_KEPT] for prefix in _prefixes(view, at)),
        *(_glance(view, rows, others[:_GLANCED])[:_KEPT] if others else []),
    ]


def _looks_like_identifier(view: TableView, at: int) -> bool:
    """By its name, or by values such as "C00412", "S7", "user_7", an address or a UUID."""
    if not view.whole[at] or names.is_a_kind(view.names[at]):
        return False
    if names.marks_identifier(view.names[at]):
        return True
    cells = view.texts(at, 40) if view.kinds[at] == "text" else []
    if not cells or any(map(names.is_a_kind, cells)):
        return False
    coded = len(set(map(len, cells))) == 1 and all(map(_CODE.fullmatch, cells))
    numbered = len({re.sub(r"\d+", "", cell) for cell in cells}) == 1 and _NUMBERED.fullmatch(cells[0])
    if numbered and not names.tells_time(cells[0]) and not names.tells_time(view.names[at]):
        return True
    return coded or all("@" in cell or names.marks_identifier(cell) for cell in cells)


def _prefixes(view: TableView, at: int) -> Iterator[Candidate]:
    some = [cell.strip() for cell in view.texts(at)]
    if any(" " in cell for cell in some) or all(map(_NUMBER.fullmatch, some)):
        return
    name = view.names[at]
    if names.is_a_kind(name) or (all(map(_MEASURE.fullmatch, some)) and not names.marks_identifier(name)):
        return
    cells, seen = view.column(at).take(view.sample), {int(view.levels[at])}
    if not pd.api.types.is_string_dtype(cells.dropna()):
        return
    for ending in _CUTS:
        if ending == _AFTER_NUMBER and len(seen) > 1:
            return  # a separator says more: "50A_1" and "50B_1" are two
        prefixes = Candidate(at, ending=ending).cut(cells)
        if (count := prefixes.nunique()) >= thresholds.SOME_LEVELS and count not in seen:
            seen.add(count)
            yield Candidate(at, marked=bool(prefixes.str.contains(r"\d").mean() > 0.5), ending=ending)


def _glance(view: TableView, rows: Array, columns: list[int]) -> list[Candidate]:
    """The columns whose rows are more alike within a level than between one level and the next.

    That sets an entity apart from a quantity such as age, at a small part of the cost of a full look.
    """
    inside = np.isin(view.sample, rows) if len(rows) < len(view.rows) else slice(None)
    order = view.rng().permutation(len(view.sample[inside]))
    sample, values = view.sample[inside][order], view.values[inside][order]
    others = view.content[view.kinds[view.content] != "date"][:_GLANCED]
    points = statistics.standardised(values[:, others]).clip(-4, 4)
    target = view.target(sample) if view.truth and view.thorough else np.zeros((len(sample), 1))
    ratios = {}
    for at in columns:
        first, *partners = _pairs(values[:, at])
        if len(first) < 4:
            continue
        some = slice(None, None, 1 + len(first) // _PAIRS)
        gaps = ((points[first[some]] - points[each[some]])[:, others != at] for each in partners)
        within, between = ((gap**2).mean() if gap.size else 0 for gap in gaps)
        near, far = (((target[first] - target[each]) ** 2).sum() for each in partners)
        # Unrelated rows are 2 apart. Columns derived from this one hardly move with its next value.
        closer = within < thresholds.CLOSER * between and between > 0.2
        if closer or near < far * (1 - max(0.05, 2 / len(first) ** 0.5)):
            ratios[Candidate(at, smooth=not closer)] = not closer, within / between if closer else near / far
    return sorted(ratios, key=ratios.__getitem__)


def _pairs(values: Array) -> tuple[Array, Array, Array]:
    """Rows, another row with the same value for each, and a row with the next value."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ordered = values[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    sizes = np.diff(starts)
    if not len(order) or statistics.effective(sizes) < thresholds.SOME_LEVELS - 1:
        return order[:0], order[:0], order[:0]
    # A scale's two ends gather all that lies beyond them, and no large level should outvote the others.
    level = np.arange(len(sizes)).repeat(sizes)
    inner, place = (level > 0) & (level < len(sizes) - 1), np.arange(len(order)) - starts[level]
    tied = np.flatnonzero(inner & (place < np.minimum(sizes - 1, 2 * len(order) / len(sizes))[level]))
    following = level[tied] + 1
    return order[tied], order[tied + 1], order[starts[following] + place[tied] % sizes[following]]
