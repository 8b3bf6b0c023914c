"""Numbers written for people: decimal commas, thousands marks, currencies, units and a few odd cells."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.data import Array
from foldwise.tables.cells import NO_VALUE, Text, distinct, mask, probe
from foldwise.text import quote

# Patterns here suit both Python and Arrow's RE2.
_CURRENCY = "(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|INR|Rs\\.?)"
_UNIT = (
    "[%‰°$€£¥₹₩₽₺₪円元][CF]?| [A-Za-zµμ°%$€£¥₹₩₽₺₪][A-Za-zµμłč/.²³23]{0,9}"
    "|[kmcµμ]?[gmlsh][²³23]?|kWh?|lbs?|min|km/h"
)
NUMBER = (
    rf"^(?P<open>\(?)(?P<sign>[-+−–]?) ?(?P<currency>{_CURRENCY}?) ?(?P<inner>[-−]?)"
    r"(?P<digits>\d+(?:[.,'’ ]\d+)*\.?|[.,]\d+)(?P<exponent>(?:[eE][-+]?\d+)?)"
    rf"(?P<unit>(?:{_UNIT})?)(?P<close>[-)]?)$"
)
_DIGITS = {
    ".": r"^(?:\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?$",
    ",": r"^(?:\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,\d+)?$",
}
_ADDRESS = r"^[12]?\d?\d(\.[12]?\d?\d){3}$"  # 192.168.100.200 is no number of thousands
_INFINITY = "(inf|infinity|∞)"
_CODE_NAME = re.compile(r"(?i)(^|[\W_])(id|no|nr|key|code)\W*$|(?-i:[a-z](I[dD]|No|Code)$)|invoice$|zip|#")
_CODE = r"^(?:[A-Z]+[-_/]?\d[-_/.A-Z\d]*|\d+[-_/]?[A-Za-z][-_/A-Z\d]*|\d+[-_/][-_/\d]+)$"


@dataclass(frozen=True, eq=False)
class Written:
    """A column of numbers as people write them. Each distinct cell is taken apart once."""

    cells: Any
    rows: Array  # each row's position in `cells`
    parts: Any

    @classmethod
    def of(cls, text: Text, name: str, notes: list[str]) -> "Written | None":
        """None where the column is not numbers."""
        filled = [cell for cell in probe(text).to_pylist() if not NO_VALUE.fullmatch(cell)]
        if len(filled) > 10 and sum(bool(re.match(NUMBER, cell)) for cell in filled) < len(filled) / 3:
            return None
        cells, rows = distinct(text)
        digits = pc.if_else(
            pc.match_substring_regex(cells, "[０-９]"), pc.utf8_normalize(cells, "NFKC"), cells
        )
        written = cls(cells, rows, pc.extract_regex(digits, NUMBER))
        if written._are_numbers(name):
            return written
        odd = written.odd(fits := written.fits["."] | written.fits[","])
        if 0 < written.counts[odd].sum() < written.counts[fits].sum():
            notes.append(
                f"{quote(name)} kept as text, for cells such as {quote(str(cells.filter(odd)[0])[:20])}"
            )
        return None

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.rows, minlength=len(self.cells))

    @cached_property
    def unit(self) -> str:
        """The unit on most of the numbers, if there is one."""
        return self._commonest("unit", mask(self.parts.is_valid()))

    @cached_property
    def currency(self) -> str:
        return self._commonest("currency", self._has("currency", "."))

    @cached_property
    def fits(self) -> dict[str, Array]:
        """Which cells are numbers with each decimal mark."""
        whole = mask(self.parts.is_valid())
        for name, usual in (("unit", self.unit), ("currency", self.currency)):
            signs = pc.utf8_trim(self._part(name), " ")
            whole = whole & mask(pc.is_in(signs, pa.array(["", usual], signs.type)))
        if self.unit == "%":  # among percentages, a bare 0.5 may be a half or half a percent
            whole &= ~(self._has("unit", "^$") & self._has("digits", r"^0?[.,]0*[1-9]"))
        whole &= self._has("open", r"\(") == self._has("close", r"\)")
        return {mark: whole & self._has("digits", pattern) for mark, pattern in _DIGITS.items()}

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark that the cells prove."""
        point, comma = (self.counts[fits].sum() for fits in self.fits.values())
        return None if point == comma else "." if point > comma else ","

    @property
    def two_ways(self) -> str | None:
        """A cell such as 1,234, whose value depends on the mark."""
        marked = np.flatnonzero(self.fits["."] & self.fits[","] & self._has("digits", "[.,]"))
        return str(self.cells[marked[0]]) if len(marked) else None

    def values(self, mark: str) -> Array:
        """Each row's number. A cell that makes sense only with the other mark is read with that."""
        numbers = np.full(len(self.cells), np.nan)
        for each in _DIGITS:
            fits = self.fits[each] & (each == mark or ~self.fits[mark])
            digits = pc.replace_substring_regex(self._part("digits").filter(fits), rf"[^\d{each}]", "")
            parts = pc.replace_substring(digits, ",", "."), self._part("exponent").filter(fits)
            numbers[fits] = pc.binary_join_element_wise(*parts, pa.scalar("", digits.type)).cast(pa.float64())
        numbers[self._has("sign", "[-−–]") | self._has("inner", ".") | self._has("close", ".")] *= -1
        numbers[self._is(rf"(?i)^\+?{_INFINITY}$")] = np.inf
        numbers[self._is(rf"(?i)^-{_INFINITY}$")] = -np.inf
        return numbers[self.rows]

    def odd(self, fits: Array) -> Array:
        """Which cells hold something that is neither a number nor a way to say that there is none."""
        return ~fits & ~self._is(f"(?i)^(?:{NO_VALUE.pattern}|[-+]?{_INFINITY})$")

    def _are_numbers(self, name: str) -> bool:
        fits = self.fits["."] | self.fits[","]
        odd = self.odd(fits)
        numbers, others = self.counts[fits].sum(), self.counts[odd].sum()
        if others >= numbers or self.counts[self._is(_ADDRESS)].sum() > numbers * 0.9:
            return False
        measured = self._has("digits", "[.,]")[fits].mean() > 0.1
        if not measured and self._is(r"^(0\d+|(\d ?){16,})$").any():
            return False
        if _CODE_NAME.search(name) and (odd & self._is(r"\d")).any():
            return False
        if others <= 3 and numbers >= 4 * others:
            return True
        if (odd & self._is(_CODE)).sum() > max(2, odd.sum() / 2):  # invoice C5363 among 5362 and 5364
            return False
        if self.counts[odd & mask(self.parts.is_valid())].sum() > numbers / 20:  # other units
            return False
        # Among a few whole numbers, a common word is one more category: 1, 2, 3 and "more".
        return bool(measured or others <= numbers * (0.1 if fits.sum() > 12 else 0.02))

    def _commonest(self, part: str, among: Array) -> str:
        signs, at = distinct(pa.chunked_array([pc.utf8_trim(self._part(part), " ")]))
        return str(signs[int(np.bincount(at, self.counts * among).argmax())])

    def _part(self, name: str) -> Any:
        return pc.struct_field(self.parts, name).fill_null("")

    def _has(self, part: str, pattern: str) -> Array:
        return mask(pc.match_substring_regex(self._part(part), pattern))

    def _is(self, pattern: str) -> Array:
        return mask(pc.match_substring_regex(self.cells, pattern))
