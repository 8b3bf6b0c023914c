"""`duplicates`: rows that are copies, as against rows that are equal by chance."""

from math import isqrt

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.suspect import Grade, Suspect
from foldwise.audit.table.numeric import coded
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups
from foldwise.data.positions import firsts
from foldwise.data.roles import COPIES

_BLOCK = 2**18  # cells that are hashed at once, so that they stay in the cache
_MOST_COLUMNS = 60  # that the statistics read
_FLAT, _FLAT_SETS = 3, 12  # the fewest columns in a flat row, and the largest sets that may be flat
_WORDS, _LETTERS = 3, 30  # in a text that is no category


def find(view: TableView) -> Suspect | None:
    # A sample of this size holds about 16 pairs where 1% of the rows are copies.
    sample = view.draw(max(5_000, 40 * isqrt(len(view.rows))))
    if not len(view.varying):
        return None
    repeated, _, default = _repeated(view, sample)
    if default.all():
        return None
    sharpness = _sharpness(view, np.setdiff1d(sample, repeated[default], assume_unique=True))
    if sharpness < (thresholds.BLUNT if view.thorough else thresholds.FAIRLY_SHARP):
        return None
    codes = _codes(view)
    copies = len(view.rows) - np.count_nonzero(np.bincount(codes[view.rows]))
    if copies < max(2, thresholds.COPY_RATE * len(view.rows)):
        return None
    grade: Grade = "weak" if sharpness >= thresholds.FAIRLY_SHARP else "faint"
    return Suspect(
        "duplicates",
        (),
        "strong" if sharpness >= thresholds.SHARP else grade,
        f"{copies:,} rows ({copies / len(view.rows):.0%}) are copies of other rows, far more than chance "
        "would give, so plain folds score a model on rows that it was trained on.",
        "Remove the copies, or give the rows of each set one value in a column for group=.",
        group=Groups(codes, inferred=True, called=COPIES),
        honest="with copies kept together",
    )


def _repeated(view: TableView, rows: Array) -> tuple[Array, Array, Array]:
    """Those of these rows that have an equal, a number for each set of equals, and which are no copies."""
    equal, keys = _equal_rows(view, rows)
    return equal, keys, _crowded(keys, len(rows)) | _flat(view, equal, keys)


def _equal_rows(view: TableView, rows: Array) -> tuple[Array, Array]:
    """The few most varied columns tell most rows apart, so the others are read only for what is left."""
    enough = 1 + np.log(view.levels[view.varying]).cumsum().searchsorted(2 * np.log(len(rows)))
    rows = rows[_may_repeat(_keys(view, rows, view.varying[:enough]))]
    codes = pd.factorize(_keys(view, rows, view.varying))[0]
    repeats = np.bincount(codes) > 1
    return rows[repeats[codes]], (repeats.cumsum() - 1)[codes[repeats[codes]]]


def _keys(view: TableView, rows: Array, columns: Array) -> Array:
    keys, step = np.empty(len(rows), np.uint64), max(1_000, _BLOCK // len(columns))
    for start in range(0, len(rows), step):
        keys[start : start + step] = _hashed(view.numbers(rows[start : start + step], columns))
    return keys


def _may_repeat(keys: Array) -> Array:
    """Which keys share their high bits. With positions in the low bits, a plain sort finds them."""
    low = np.uint64(2 ** len(keys).bit_length() - 1)
    ordered = np.sort(keys & ~low | np.arange(len(keys), dtype=np.uint64))
    tied, found = (ordered[1:] ^ ordered[:-1]) <= low, np.zeros(len(keys), bool)
    found[ordered[1:][tied] & low] = found[ordered[:-1][tied] & low] = True
    return found


def _crowded(keys: Array, rows: int) -> Array:
    """Which rows are a default, as all zeros can be. Several large sets of a like size were oversampled."""
    sizes = np.bincount(keys)
    most = max(2, thresholds.CROWD * rows)
    if len(sizes) >= 5 and len(keys) <= 0.85 * rows:
        most = max(most, 3 * np.sort(sizes)[-5])
    return np.asarray(sizes[keys] > most)


def _flat(view: TableView, rows: Array, keys: Array) -> Array:
    """Which rows are blank or one number throughout, as a form that was skipped or ticked straight down."""
    flat, columns = np.zeros(len(rows), bool), view.varying[:_MOST_COLUMNS]
    if len(rows) and len(columns) >= _FLAT:
        largest = np.argsort(-np.bincount(keys))[:_FLAT_SETS]
        values = view.numbers(rows[firsts(keys)[largest]], columns)
        same = (values == np.fmax.reduce(values, axis=1, keepdims=True)) & (view.kinds[columns] == "number")
        flat[largest] = (same | np.isnan(values)).all(axis=1)
    return np.asarray(flat[keys])


def _codes(view: TableView) -> Array:
    """A number for each distinct row, in the order of first appearance."""
    each = np.arange(len(view.data))
    rows, keys, default = _repeated(view, np.delete(each, view.data.unlabelled))
    first = each.copy()
    first[rows[~default]] = rows[firsts(keys)[keys[~default]]]
    return np.asarray((first == each).cumsum()[first] - 1)


def _sharpness(view: TableView, rows: Array) -> float:
    """Repeats over those with a third of the columns left out; 0 where chance accounts for them.

    Rows that are equal by chance multiply as columns are left out, and copies do not.
    """
    if len(view.varying) == 1:
        (at,) = view.varying
        texts = view.texts(at) if view.kinds[at] == "text" else [""]
        return float(np.mean([len(text.split()) >= _WORDS or len(text) >= _LETTERS for text in texts]) >= 0.5)
    values = view.numbers(rows, view.varying[:_MOST_COLUMNS])
    _, first, counts = np.unique(_hashed(values), return_index=True, return_counts=True)
    distinct = np.asfortranarray(values[first])  # it is read column by column
    repeats = len(values) - len(distinct)
    merged = _surplus(np.delete(_without_aliases(distinct), np.s_[1::3], axis=1))
    sharpness = repeats / max(1, repeats + merged)
    # Where nearly all rows repeat, there are too few distinct ones left to blunt that share.
    if sharpness < thresholds.BLUNT or merged > len(distinct) / 2:
        return 0
    if _is_one_quantity(distinct) or _are_bland(distinct, counts > 1):
        return 0
    chance = max(_surplus(view.rng().permuted(each, axis=0)) for each in (values, _underlying(distinct)))
    enough = min(repeats, len(distinct)) >= thresholds.OVER_CHANCE * chance
    return sharpness if enough else 0


def _without_aliases(distinct: Array) -> Array:
    """Leaving a coarse column out changes nothing while its square, or its name in words, stays."""
    kept: dict[bytes | int, int] = {}
    for at, column in enumerate(distinct.T):
        coarse = _count(column[~np.isnan(column)]) + np.isnan(column).any() < len(distinct) / 2 + 1
        kept.setdefault(coded(column).tobytes() if coarse else at, at)
    return distinct[:, list(kept.values())]


def _underlying(distinct: Array) -> Array:
    """Coarse columns that tell these rows apart. Shuffling those derived from them would hide chance."""
    hashes = [_hashed(distinct[:, [at]], at) for at in range(distinct.shape[1])]
    keys, kept = sum(hashes), []
    for at, own in enumerate(hashes):  # the most varied first
        if _count(fewer := keys - own) == len(distinct):
            keys = fewer
        else:
            kept.append(at)
    return distinct[:, kept]


def _are_bland(distinct: Array, repeated: Array) -> bool:
    """Whether the rows that repeat vary far less than others, as rows of zeros under several labels do."""
    own, others = distinct[repeated, :3].T, distinct[: repeated.sum(), :3].T
    return sum(map(len, map(pd.unique, own))) < 0.5 * sum(map(len, map(pd.unique, others)))


def _is_one_quantity(distinct: Array) -> bool:
    """Whether every column is a curve along the first, as the powers of a rounded number are."""
    steps = np.sign(np.diff(distinct[np.argsort(distinct[:, 0])], axis=0))
    return bool(((steps[1:] * steps[:-1] < 0).mean(axis=0) < 0.1).all()) if len(steps) > 1 else True


def _hashed(values: Array, salt: int = 0) -> Array:
    bits = (values + 0.0).view(np.uint64)  # the sum makes -0.0 into 0.0
    bits ^= bits >> np.uint64(32)
    return np.asarray(bits @ (np.random.PCG64(salt).random_raw(values.shape[1]) | np.uint64(1)))


def _surplus(values: Array) -> int:
    return len(values) - _count(_hashed(values))


def _count(values: Array) -> int:
    """How many differ. NumPy sorts faster than pandas hashes."""
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(values))
