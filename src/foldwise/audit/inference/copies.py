"""`duplicates`: rows that are copies, as against rows that are equal by chance."""

from math import isqrt

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.checks import target_rules
from foldwise.audit.suspect import Grade, Suspect
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups

_BLOCK = 8  # columns that are read at once
_MOST_COLUMNS = 60  # that the statistics read
_FLAT, _FLAT_SETS = 3, 12  # the fewest columns in a flat row, and the largest sets that may be flat
_WORDS, _LETTERS = 3, 30  # in a text that is no category


def find(view: TableView) -> Suspect | None:
    # A sample of this size holds about 16 pairs where 1% of the rows are copies.
    sample = view.draw(max(5_000, 40 * isqrt(len(view.rows))))
    if not len(view.content):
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
    grade: Grade = "weak" if sharpness >= thresholds.FAIRLY_SHARP else "hunch"
    return Suspect(
        "duplicates",
        (),
        "strong" if sharpness >= thresholds.SHARP else grade,
        f"{copies:,} rows ({copies / len(view.rows):.0%}) are copies of other rows, far more than chance "
        "would give, so plain folds score a model on rows that it was trained on.",
        "Remove the copies, or give the rows of each set one value in a column for group=.",
        group=Groups(codes, inferred=True, called="distinct row"),
        honest="with copies kept together",
    )


def _repeated(view: TableView, rows: Array) -> tuple[Array, Array, Array]:
    """Those of these rows that have an equal, a number for each set of equals, and which are no copies."""
    equal, keys = _equal_rows(view, rows)
    return equal, keys, _crowded(keys, len(rows)) | _flat(view, equal, keys)


def _equal_rows(view: TableView, rows: Array) -> tuple[Array, Array]:
    keys = np.zeros(len(rows), np.uint64)
    start, size = 0, 1  # one varied column clears most tables
    while len(rows) and start < len(view.content):
        keys += _hashed(view.numbers(rows, view.content[start : start + size]), start)
        repeats = _repeats(keys)
        rows, keys = rows[repeats], keys[repeats]
        start, size = start + size, max(_BLOCK, min(2 * size, 10**7 // max(1, len(rows))))
    return rows, pd.factorize(keys)[0]


def _crowded(keys: Array, rows: int) -> Array:
    """Which rows are a default, as all zeros can be. Several large sets of a like size were oversampled."""
    sizes = np.bincount(keys)
    most = max(2, thresholds.CROWD * rows)
    if len(sizes) >= 5 and len(keys) <= 0.85 * rows:
        most = max(most, 3 * np.sort(sizes)[-5])
    return np.asarray(sizes[keys] > most)


def _flat(view: TableView, rows: Array, keys: Array) -> Array:
    """Which rows are blank or one number throughout, as a form that was skipped or ticked straight down."""
    flat, columns = np.zeros(len(rows), bool), view.content[:_MOST_COLUMNS]
    if len(rows) and len(columns) >= _FLAT:
        largest = np.argsort(-np.bincount(keys))[:_FLAT_SETS]
        values = view.numbers(rows[[(keys == key).argmax() for key in largest]], columns)
        same = (values == np.fmax.reduce(values, axis=1, keepdims=True)) & (view.kinds[columns] == "number")
        flat[largest] = (same | np.isnan(values)).all(axis=1)
    return np.asarray(flat[keys])


def _codes(view: TableView) -> Array:
    codes = np.arange(len(view.data))
    rows, keys, default = _repeated(view, np.delete(codes, view.data.unlabelled))
    codes[rows[~default]] = len(codes) + keys[~default]
    return np.asarray(pd.factorize(codes)[0])


def _sharpness(view: TableView, rows: Array) -> float:
    """Repeats over those with a third of the columns left out; 0 where chance accounts for them.

    Rows that are equal by chance multiply as columns are left out, and copies do not.
    """
    if len(view.content) == 1:
        (at,) = view.content
        texts = view.texts(at) if view.kinds[at] == "text" else [""]
        return float(np.mean([len(text.split()) >= _WORDS or len(text) >= _LETTERS for text in texts]) >= 0.5)
    values = view.numbers(rows, view.content[:_MOST_COLUMNS])
    _, first, counts = np.unique(_hashed(values), return_index=True, return_counts=True)
    distinct = values[first]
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
        codes = target_rules.coded(column)
        kept.setdefault(codes.tobytes() if codes.max() < len(distinct) / 2 else at, at)
    return distinct[:, list(kept.values())]


def _underlying(distinct: Array) -> Array:
    """Coarse columns that tell these rows apart. Shuffling those derived from them would hide chance."""
    hashes = [_hashed(distinct[:, [at]], at) for at in range(distinct.shape[1])]
    keys, kept = sum(hashes), []
    for at, own in enumerate(hashes):  # the most varied first
        if len(pd.unique(fewer := keys - own)) == len(distinct):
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
    return len(values) - len(pd.unique(_hashed(values)))


def _repeats(keys: Array) -> Array:
    codes = pd.factorize(keys)[0]
    return np.asarray(np.bincount(codes)[codes] > 1)
