"""Tests of whether one column follows from another by a rule."""

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.table.numeric import coded
from foldwise.data import Array

_SURE_REACH = 25  # rows beside a border, from which its thinness can be trusted by itself
_FEWEST = 8  # rows that must depart from a blind guess, for a rule to be more than luck
_LUCK = 1e-8


def errors_saved(given: Array, wanted: Array) -> float:
    """The share of a blind guess's errors that the other rows with the same `given` would save."""
    width, totals = wanted.max() + 1, np.bincount(wanted)
    if (blind := len(wanted) - totals.max()) < _FEWEST:
        return 0
    table = np.bincount(given * width + wanted, minlength=(given.max() + 1) * width).reshape(-1, width)
    ranked = np.sort(table, axis=1)
    # With its own row left out, a value must still lead; where none does, the guess is blind.
    right = np.where(ranked[:, -1] - 1 > ranked[:, -2], ranked[:, -1], table[:, totals.argmax()])
    return float(1 - (len(wanted) - right.sum()) / blind)


def all_but_fixes(given: Array, y: Array) -> bool:
    """Against a rare class, even a few stray rows are a fair part of a blind guess's errors."""
    saved, blind = errors_saved(given, y), 1 - np.bincount(y).max() / len(y)
    few_strays = saved >= thresholds.LOOSE and (1 - saved) * blind <= thresholds.STRAYS
    return bool(saved >= thresholds.NEAR_EXACT or few_strays)


def is_lookup(codes: Array, y: Array) -> bool:
    """Whether codes that are no measurement fix the class: enough rows bear out each one."""
    return errors_saved(codes, y) >= thresholds.EXACT and len(y) >= 20 * (codes.max() + 1)


def fixed_side(missing: Array, y: Array) -> tuple[str, float] | None:
    """Which rows, the "missing" or the "present", are all of one class, and that class's share."""
    shares, near = np.bincount(y) / len(y), all_but_fixes(missing.astype(np.intp), y)
    for state, side in sorted(
        {"present": ~missing, "missing": missing}.items(), key=lambda pair: pair[1].sum()
    ):
        counts = np.bincount(y[side], minlength=len(shares))
        count, common = counts.sum(), shares[counts.argmax()]
        pure = count - counts.max() <= (1 - thresholds.NEAR_EXACT) / 2 * count * (1 - common)
        if near or (pure and common ** counts.max() < _LUCK):
            return state, float(counts.max() / count)
    return None


def is_cut(values: Array, codes: Array, rows: int, exactness: float = thresholds.EXACT) -> bool:
    """Whether each code holds a range of the values, cut from them and not clustered apart by nature."""
    if len(values) < rows / 2:
        return False
    order = np.argsort(values)
    values, codes = values[order], coded(codes[order])
    sizes = np.bincount(codes)
    ranking = np.argsort(np.bincount(codes, np.arange(len(codes))) / sizes)
    blind, sizes = len(codes) - sizes.max(), sizes[ranking]
    # A row with the wrong code also moves a cut by one row.
    if blind < 2 * _FEWEST or (codes != ranking.repeat(sizes)).sum() > 2 * (1 - exactness) * blind:
        return False
    cuts = zip(sizes.cumsum(), np.minimum(sizes[1:], sizes[:-1]) // 4, strict=False)
    borders = [(_thinness(values, at, reach), reach) for at, reach in cuts if reach]
    # Clusters may well touch at some borders, whereas a cut leaves a valley at none that has rows to tell.
    sure = [thinness for thinness, reach in borders if reach >= _SURE_REACH]
    return bool(borders and max([np.median([each for each, _ in borders]), *sure]) <= thresholds.VALLEY)


def _thinness(values: Array, at: int, reach: int) -> float:
    """How much further apart the values are across this place than beside it; 0 where they stop varying."""
    across = (values[at + reach // 2] - values[at - 1 - reach // 2]) / (2 * (reach // 2) + 1)
    beside = values[at + 3 * reach] - values[at + reach], values[at - 1 - reach] - values[at - 1 - 3 * reach]
    return float(across / max(beside) * 2 * reach) if min(beside) else 0


def is_comparison(difference: Array, y: Array) -> bool:
    """Whether the class changes just where a difference passes 0."""
    known = ~np.isnan(difference)
    difference, y = difference[known], y[known]
    if len(y) < len(known) / 2 or errors_saved(np.sign(difference).astype(np.intp) + 1, y) < thresholds.EXACT:
        return False
    return is_cut(difference, y, len(known))


def left_within(values: Array, y: Array) -> float:
    """The share of the values' variance that lies within classes, each class counting alike."""
    sizes = np.bincount(y)
    if (used := sizes >= _FEWEST).sum() < 2 or not (scale := np.abs(values).max()):
        return 1
    means = np.bincount(y, values / scale) / np.maximum(sizes, 1)
    within = (np.bincount(y, (values / scale - means[y]) ** 2)[used] / sizes[used]).mean()
    # One class that lies far from the rest is strength. A copy of the target tells most classes apart.
    gaps = np.sort(np.diff(np.sort(means[used])))
    apart = (gaps[(len(gaps) - 1) // 2] / 2) ** 2
    return float(within / (within + apart)) if apart else 1


def follows(y: Array, values: Array) -> bool:
    """Whether the target is a function of these values: equal where they are, or never out of their order."""
    known = ~np.isnan(values)
    order = np.argsort(values[known])
    steps, tied = np.diff(y[known][order].astype(float)), np.diff(values[known][order]) == 0
    if not steps.any() or steps[tied].any():
        return False
    return bool(tied.sum() >= _FEWEST or (steps >= 0).all() or (steps <= 0).all())


def is_rescaled(values: Array, y: Array) -> bool:
    """Whether a column rises or falls with the target, all but exactly."""
    known = ~np.isnan(values)
    if known.sum() < max(thresholds.FEWEST_ROWS, len(y) / 4):
        return False
    ranks = [np.sort(each).searchsorted(each) for each in (values[known], y[known])]
    if min(len(pd.unique(each)) for each in ranks) < thresholds.FEWEST_ROWS:
        return False
    return bool(1 - np.asarray(np.corrcoef(ranks))[0, 1] ** 2 <= thresholds.LEFT_BY_ONE)
