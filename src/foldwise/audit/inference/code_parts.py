"""The parts of a code that may name an entity: "P17" in "P17_v3", "scan_004_P17.png" or "v3P17"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.audit import thresholds
from foldwise.audit.table import names
from foldwise.audit.table.view import TableView
from foldwise.data import Array

_MARKS = r"-_./\\:#| "
_MARK, _FIELD = f"[{_MARKS}]", f"[^{_MARKS}]*"
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")
_MEASURE = re.compile(r"\W{0,2}\d+([.,:/x]\d+)* ?[A-Za-z%°]{0,3}")  # "$12.99", "120/80", "12:30", "4.5 kg"


class Part(NamedTuple):
    place: str
    fields: int  # the fewest in a code, for this part to differ from those listed before it
    cuts: tuple[str, ...]  # patterns that are removed in turn, but for any group that they capture

    def of(self, cells: pd.Series) -> pd.Series:
        return pd.Series(pd.arrays.ArrowExtensionArray(self.cut(_texts(cells))))

    def cut(self, texts: pa.Array) -> pa.Array:
        for pattern in self.cuts:
            texts = pc.replace_substring_regex(texts, pattern, r"\1" if re.compile(pattern).groups else "")
        return texts


def _first(count: int) -> str:
    return f"^(?:{_FIELD}{_MARK}){{{count}}}"


def _last(count: int) -> str:
    return f"(?:{_MARK}{_FIELD}){{{count}}}$"


_ALL_BUT_FIRST, _ALL_BUT_LAST = f"{_MARK}.*$", f"^.*{_MARK}"
_SEPARATED = (
    Part("prefix", 2, (_last(1),)),
    Part("prefix", 3, (_last(2),)),
    Part("prefix", 4, (_ALL_BUT_FIRST,)),
    Part("suffix", 2, (_first(1),)),
    Part("suffix", 3, (_first(2),)),
    Part("suffix", 4, (_ALL_BUT_LAST,)),
    *(Part("middle part", 2 + skipped, (_first(skipped), _ALL_BUT_FIRST)) for skipped in (1, 2, 3)),
    *(Part("middle part", 3 + skipped, (_last(skipped), _ALL_BUT_LAST)) for skipped in (1, 2)),
)
# With no separator, each number ends a field.
_JOINED = (
    Part("prefix", 1, (r"(\d)\D.*$",)),
    Part("suffix", 2, (r"^.*\d(\D+\d+)\D*$",)),
    Part("middle part", 3, (r"^\D*\d+(\D+\d+).*$",)),
)


def find(view: TableView, at: int) -> Iterator[tuple[Part, list[str], Array]]:
    """Each part whose values repeat in the sample, with those values in order, and each row's rank."""
    some = view.texts(at)
    shapes = {re.sub(r"\d+", "0", cell) for cell in some}
    separated = [each for each in _SEPARATED if each.fields <= _most(_MARK, shapes) + 1]
    # Letters fall anywhere in a hash, and its parts mean nothing.
    regular = len(shapes) <= len(some) / 2 and _most(r"0[^\d]", shapes)
    joined = [each for each in _JOINED if each.fields <= _most("0", shapes)] if regular else []
    if not (separated or joined) or not _are_codes(some, shapes, view.names[at]):
        return
    cells = view.column(at).take(view.sample)
    if pd.api.types.infer_dtype(cells.astype(object)) != "string":
        return
    texts, seen = _texts(cells), set()
    for parts in (separated, joined):
        for part in parts:
            encoded = part.cut(texts).dictionary_encode()
            if not thresholds.SOME_LEVELS <= len(encoded.dictionary) < view.levels[at]:
                continue
            codes = encoded.indices.fill_null(-1).to_numpy()
            if codes.tobytes() not in seen:
                seen.add(codes.tobytes())
                yield part, *_ranked(encoded.dictionary.to_pylist(), codes)
        if seen:
            return  # a separator says more: "50A_1" and "50B_1" are two


def _most(pattern: str, shapes: set[str]) -> int:
    return max((len(re.findall(pattern, shape)) for shape in shapes), default=0)


def _are_codes(some: list[str], shapes: set[str], name: object) -> bool:
    """As against numbers, measures and prose. A few wordings with numbers in them are no prose."""
    prose = len(shapes) > len(some) / 5 and any(" " in cell for cell in some)
    if prose or all(map(_NUMBER.fullmatch, some)):
        return False
    measures = all(map(_MEASURE.fullmatch, some)) and not names.marks_identifier(name)
    return not (measures or names.names_category(name))


def _texts(cells: pd.Series) -> pa.Array:
    texts = pa.chunked_array(cells.astype("string[pyarrow]"))
    return pc.utf8_trim_whitespace(texts.combine_chunks())


def _ranked(values: list[str], codes: Array) -> tuple[list[str], Array]:
    """In the order in which they count: "P9" before "P10"."""
    order = sorted(range(len(values)), key=lambda at: (len(values[at]), values[at]))
    return [values[at] for at in order], np.append(np.argsort(order), np.nan)[codes]
