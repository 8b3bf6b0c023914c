"""Where the table starts: titles above it, its header, and units below that."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import Literal, TypeAlias
from unicodedata import normalize

from foldwise.data.dates import is_date
from foldwise.errors import InputError
from foldwise.tables.cells import NO_VALUE
from foldwise.tables.numbers import NUMBER
from foldwise.text import counted, quote

HEAD_ROWS = 120

Row: TypeAlias = list[str]
Look: TypeAlias = Literal["number", "quantity", "date", "text"]

_NUMBER = re.compile(NUMBER)
_JUDGED_COLUMNS = 60


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one for each column; "" where it has none
    start: int  # the first row of data


@dataclass(frozen=True)
class Body:
    """What the rows of data are like, judged by the later rows of the head."""

    rows: list[Row]
    filled: int  # cells, in a usual row
    looks: dict[int, Look]  # of the columns that hold numbers or dates

    @classmethod
    def of(cls, rows: list[Row]) -> "Body":
        later = rows[len(rows) // 2 :][-20:]
        filled = median_low(map(_filled, later))
        looks = {}
        for at in _judged(max(map(len, later))):
            seen = Counter(_look(row[at]) for row in later if at < len(row))
            del seen[None]
            if seen and (usual := seen.most_common(1)[0][0]) and usual != "text":
                looks[at] = usual
        return cls(rows, filled, looks)

    def labels(self, row: Row) -> int:
        """How many cells stand over a column of numbers or dates, and are not one."""
        return sum(look not in (None, "number", usual) for look, usual in self._beside(row))

    def values(self, row: Row) -> int:
        return sum(look == usual for look, usual in self._beside(row))

    def recurring(self, row: Row) -> int:
        """How many cells come again further down their column, as names do not."""
        others = [other for other in self.rows if other != row]
        cells = [(at, row[at]) for at in _judged(len(row)) if not NO_VALUE.fullmatch(row[at])]
        return sum(any(other[at : at + 1] == [cell] for other in others) for at, cell in cells)

    def is_header(self, row: Row) -> bool:
        if not self.looks:
            return self.recurring(row) <= min(_filled(row), _JUDGED_COLUMNS) / 2
        labels, values = self.labels(row), self.values(row)
        if not values or labels >= values:
            return labels > 0 or (not self.recurring(row) and _filled(row) >= self.filled > len(self.looks))
        # Some names are numbers: years, wavelengths, or 0, 1, 2.
        numbered = _is_scale(row) and not any(map(_is_scale, [r for r in self.rows[-3:] if r is not row]))
        return numbered or (labels > 0 and self._only_words(row) and not self.recurring(row))

    def is_units(self, row: Row) -> bool:
        dashes = sum(row[at].startswith("-") for at in self.looks if at < len(row))
        marked = self.labels(row) + dashes > len(self.looks) / 3
        return marked and not self.values(row) and not self.recurring(row)

    def _only_words(self, row: Row) -> bool:
        return _is_scale(row, strict=False) or self.labels(row) > 1

    def _beside(self, row: Row) -> list[tuple[Look | None, Look]]:
        return [(_look(row[at]), usual) for at, usual in self.looks.items() if at < len(row)]


def find_layout(head: list[Row], header: bool | int | None, notes: list[str], lines: Sequence[int]) -> Layout:
    """The layout of a table whose first rows are `head`, and start on these `lines`."""
    rows = [[" ".join(normalize("NFC", cell).split()) for cell in row] for row in head]
    used = [at for at, row in enumerate(rows) if any(row)]
    if not used:
        raise InputError("It is empty. Save the table again.")
    body = Body.of([rows[at] for at in used])
    top, named = (
        _top(rows, used, body, header)
        if isinstance(header, bool | None)
        else (_on(header, used, lines), True)
    )
    if above := [at for at in used if at < top]:
        title = next(filter(None, rows[above[0]]))
        notes.append(f"{counted(len(above), 'line')} above the table skipped ({quote(title[:40])})")
    below = [at for at in used if at > top]
    width = median_low(len(rows[at]) for at in below or [top])
    if not named:
        notes.append("no header")
        return Layout([""] * max(width, len(rows[top])), top)
    names, start = rows[top], top + 1
    if len(below) > 2 and body.is_units(rows[below[0]]):
        start = below[0] + 1
        notes.append(f"line {lines[below[0]]} skipped as units or labels")
    if (
        width == len(names) + 1
        and names[-1]
        and any(row[-1] for at in below if len(row := rows[at]) == width)
    ):
        _check_row_names([rows[at][0] for at in below if at >= start], len(names))
        return Layout(["", *names], start)
    return Layout(names, start)


def _top(rows: list[Row], used: list[int], body: Body, header: bool | None) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    broad = [at for at in used if _filled(rows[at]) > body.filled / 2] or used
    candidates: list[int] = []
    for at in broad:
        row, spaced = rows[at], at + 1 < len(rows) and not any(rows[at + 1])
        full = _filled(row) >= body.filled
        if body.is_header(row):
            # What stands above an empty line is a title, however broad, where another header follows.
            apart = bool(candidates) and not all(map(any, rows[candidates[-1] : at]))
            candidates = [at] if apart and body.looks and not body.is_units(row) else [*candidates, at]
            if body.looks or not full:
                continue
        elif not full or (spaced and not candidates and at < 10):
            continue
        break
    if not candidates:
        return broad[0], bool(header)
    if header is False:
        return broad[0], False
    return max(candidates, key=lambda at: len(set(rows[at]) - {""})), True


def _on(line: int, used: list[int], lines: Sequence[int]) -> int:
    for at in used:
        if lines[at] == line:
            return at
    raise InputError(f"There is no header on line {line}. Name one with text, up to {HEAD_ROWS}.")


def _check_row_names(first: list[str], names: int) -> None:
    """R writes no name over its row names. Anything else that long is a fault."""
    if len(set(first)) < len(first):
        raise InputError(
            f"The header has {counted(names, 'name')}, but the rows have {names + 1} cells. "
            "Add the missing name, or name the right separator with --separator."
        )


def _judged(width: int) -> list[int]:
    half = _JUDGED_COLUMNS // 2
    return [at for at in range(width) if at < half or at >= width - half]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _look(cell: str) -> Look | None:
    if NO_VALUE.fullmatch(cell):
        return None
    if cell.lower() in ("true", "false", "inf", "-inf"):
        return "number"
    number = _NUMBER.fullmatch(cell)
    if number and not number["unit"] and not re.search(r"\.\d+\.\d{4}", cell):
        return "number"
    return "date" if is_date(cell) else "quantity" if number else "text"


def _is_scale(row: Row, strict: bool = True) -> bool:
    """Whether the numbers in a row run in one direction; if `strict`, by even steps."""
    numbers = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
    steps = {round(after - before, 6) for before, after in pairwise(numbers)}
    if not strict:
        return len(numbers) > 4 and (min(steps) > 0 or max(steps) < 0)
    years = all(1900 <= number <= 2100 for number in numbers)
    return len(steps) == 1 and 0 not in steps and len(numbers) >= (2 if years else 3)
