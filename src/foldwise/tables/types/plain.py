"""Numbers as programs write them, which Arrow converts in one pass."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.data import Array
from foldwise.tables.cells import MISSING, Text, any_match, probe

EXACT = 2**53  # larger whole numbers lose digits as floats


def plain_numbers(text: Text) -> Array | None:
    """None for a column of anything else, codes such as 007 included."""
    few = _blanked(probe(text))
    for kind in (pa.int64(), pa.float64()):
        if _cast(few, kind) is None:  # on a few cells first, since a cast that fails is slow
            continue
        numbers = None if few.null_count else _cast(text, kind)
        if numbers is None:
            numbers = _cast(_blanked(text), kind)
        if numbers is not None:
            return None if _are_codes(text, numbers) else numbers.to_numpy()
    return None


def proves_point(text: Text) -> bool:
    """Whether one of these plain numbers has a point that cannot mark thousands."""
    return any_match(text, r"(^|\D)(0?|\d{4,})\.|\.(\d{0,2}|\d{4,})($|\D)")


def whole_if_exact(numbers: Array) -> Array:
    """6.0 is the same rating or class as 6."""
    for part in (numbers[:100], numbers):
        if not ((part == np.floor(part)) & (np.abs(part) < EXACT)).all():
            return numbers
    return numbers.astype(np.int64)


def _blanked(text: Text) -> Text:
    return pc.if_else(pc.is_in(text, pa.array(MISSING, text.type)), None, text)


def _cast(text: Text, kind: Any) -> Any:
    try:
        return text.cast(kind)
    except pa.ArrowInvalid:
        return None


def _are_codes(text: Text, numbers: Any) -> bool:
    """Whether numbers would lose what tells cells apart: leading zeros, or the digits of a long code."""
    if pa.types.is_floating(numbers.type):
        chunks = [numbers[:100], *numbers.chunks]
        fractions = any(pc.any(pc.greater(chunk, pc.floor(chunk))).as_py() for chunk in chunks)
        return not fractions and any_match(text, r"^(0\d+|\d{16,})$")
    if pc.any(pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1))).as_py():
        return True
    return bool(numbers.null_count) and (pc.max(pc.abs(numbers)).as_py() or 0) > EXACT
