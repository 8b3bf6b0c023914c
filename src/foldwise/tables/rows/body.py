"""Telling a row of names from a row of data, by how unlike the rows below it is."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_low
from typing import Literal, TypeAlias
from unicodedata import normalize

from foldwise.data.dates import is_date
from foldwise.tables.cells import NO_VALUE
from foldwise.tables.types.numbers import NUMBER

Row: TypeAlias = list[str]
Look: TypeAlias = Literal["number", "quantity", "date", "text"]

_NUMBER = re.compile(NUMBER)
_PLAIN = re.compile(r"-?(\d+\.?\d*|\.\d+)")
_LIMIT = re.compile(r"[<>≤≥~]=? ?[-.]?\d")  # a measurement such as <0.1
_JUDGED_COLUMNS = 30  # at each end of a row


@dataclass(frozen=True)
class Body:
    rows: list[Row]  # the first rows of the file, less the empty ones
    later: list[Row]  # the last few of those, which are surely data
    filled: int  # cells, in a usual row
    looks: dict[int, Look]  # of the columns that hold numbers or dates

    @classmethod
    def of(cls, rows: list[Row]) -> "Body":
        later = rows[len(rows) // 2 :][-20:]
        looks: dict[int, Look] = {}
        for at in _judged(max(map(len, later))):
            seen = Counter(filter(None, (_look(row[at]) for row in later if at < len(row))))
            if seen and (usual := seen.most_common(1)[0][0]) != "text":
                looks[at] = usual
        return cls(rows, later, median_low(map(filled, later)), looks)

    @cached_property
    def categories(self) -> dict[int, set[str]]:
        """The values of each column of text that repeats a few."""
        places = (at for at in _judged(max(map(len, self.later))) if at not in self.looks)
        columns = {at: [row[at] for row in self.rows[1:] if at < len(row) and row[at]] for at in places}
        return {at: set(cells) for at, cells in columns.items() if 0 < len(set(cells)) <= len(cells) / 2}

    @cached_property
    def _mixed(self) -> set[int]:
        """The columns that hold both words and numbers or dates, as ticket codes do."""
        rows = self.rows[max(2, len(self.rows) // 4) :]
        places = _judged(max(map(len, self.later)))
        seen = {at: {_look(row[at]) for row in rows if at < len(row)} - {None} for at in places}
        return {at for at, looks in seen.items() if "text" in looks and len(looks) > 1}

    def known(self, row: Row) -> int:
        """How many cells are among their column's categories."""
        return sum(at < len(row) and row[at] in values for at, values in self.categories.items())

    def labels(self, row: Row) -> int:
        """How many cells stand over a column of numbers or dates, and are not one."""
        return sum(look not in (None, "number", usual) for look, usual in self._beside(row))

    def misfits(self, row: Row) -> int:
        """`labels`, in the columns where data has none."""
        return self.labels(row) and self.labels(self.unmixed(row))

    def unmixed(self, row: Row) -> Row:
        """With no value in the mixed columns, where a word proves nothing."""
        return ["?" if cell and at in self._mixed else cell for at, cell in enumerate(row)]

    def values(self, row: Row) -> int:
        return sum(look == usual for look, usual in self._beside(row))

    def is_usual(self, row: Row) -> bool:
        """Whether a row is data beyond doubt."""
        typical = self.values(row) == len(self.looks) and filled(row) >= self.filled
        return typical and bool(self.looks or self.known(row)) and not self.is_plainly_header(row)

    def is_header(self, row: Row) -> bool:
        if not self.looks:
            return self.recurring(row) <= min(filled(row), 2 * _JUDGED_COLUMNS) / 2
        labels, values = self.labels(row), self.values(row)
        if not values:
            return labels > 0 or (filled(row) >= self.filled > len(self.looks) and not self.recurring(row))
        return labels >= values or (labels > 1 and not self.recurring(row)) or self._is_numbered(row)

    def is_plainly_header(self, row: Row) -> bool:
        """Unlike `is_header`, this takes no row of data for one, however odd its values."""
        years = _numbers(row)
        if _step(years) == 1 and _are_years(years):
            return not any(_are_years(_numbers(other)) for other in self.later)
        return bool(self.misfits(row)) and not self.values(row) and not any(map(_LIMIT.match, row))

    def is_units(self, row: Row) -> bool:
        if self.values(row) or self.recurring(row) or any(map(_LIMIT.match, row)):
            return False
        if self.labels(row) > 1:
            return True
        if self.labels(row) > self.misfits(row):
            return False
        # One word over one column of numbers may be an odd cell in a row of data.
        others = (cell for at, cell in enumerate(row) if at not in self.looks)
        return all(NO_VALUE.fullmatch(cell) or cell[0] in "([" for cell in others)

    def _is_numbered(self, row: Row) -> bool:
        """Whether the numbers in a row are names: years, wavelengths, or 0, 1, 2."""
        numbers = _numbers(row)
        below = [_numbers(other) for other in self.later if other is not row]
        if not numbers or not below:
            return False
        strange = sum(_is_strange(n, [b[at] for b in below if at in b]) for at, n in numbers.items())
        if self.labels(row) and strange == len(numbers):
            return True
        if not (step := _step(numbers)) or (len(numbers) > 2 and any(map(_step, below))):
            return False
        years = step == 1 and _are_years(numbers) and not any(map(_are_years, below))
        from_zero = step == 1 and min(numbers.values()) == 0
        return years or len(numbers) >= 5 or ((from_zero or len(numbers) > 2) and strange > len(numbers) / 2)

    def recurring(self, row: Row) -> int:
        """How many cells come again further down their column, as names do not."""
        others = [other for other in self.rows if other != row]
        cells = [(at, row[at]) for at in _judged(len(row)) if not NO_VALUE.fullmatch(row[at])]
        return sum(any(other[at : at + 1] == [cell] for other in others) for at, cell in cells)

    def _beside(self, row: Row) -> list[tuple[Look | None, Look]]:
        return [(_look(row[at]), usual) for at, usual in self.looks.items() if at < len(row)]


def tidied(row: Row) -> Row:
    return [" ".join(normalize("NFC", cell).split()) for cell in row]


def filled(row: Row) -> int:
    return sum(map(bool, row))


def _judged(width: int) -> list[int]:
    return [at for at in range(width) if not _JUDGED_COLUMNS <= at < width - _JUDGED_COLUMNS]


def _look(cell: str) -> Look | None:
    if NO_VALUE.fullmatch(cell):
        return None
    if _PLAIN.fullmatch(cell) or cell.lower() in ("true", "false", "inf", "-inf"):
        return "number"
    if is_date(cell):
        return "date"
    number = _NUMBER.fullmatch(cell.strip("'"))
    return "text" if not number else "quantity" if number["unit"] else "number"


def _numbers(row: Row) -> dict[int, float]:
    return {at: float(row[at]) for at in _judged(len(row)) if _PLAIN.fullmatch(row[at])}


def _is_strange(number: float, column: list[float]) -> bool:
    """Whether a number is whole among fractions, or far outside its column's range."""
    if not column or (number.is_integer() and not any(other.is_integer() for other in column)):
        return bool(column)
    low, high = min(column), max(column)
    return not low - 10 * (high - low + 1) <= number <= high + 10 * (high - low + 1)


def _step(numbers: dict[int, float]) -> float:
    """The one step from each column's number to the next, or 0 where they are uneven."""
    steps = {round((b - a) / (j - i), 6) for (i, a), (j, b) in pairwise(numbers.items())}
    return steps.pop() if len(steps) == 1 else 0


def _are_years(numbers: dict[int, float]) -> bool:
    return all(1900 <= number <= 2100 for number in numbers.values())
