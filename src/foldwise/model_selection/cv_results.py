"""A search's `cv_results_`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from foldwise.data import Array


def cv_results(settings: list[dict[str, Any]], seconds: Array, scores: Mapping[str, Array]) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for position, name in enumerate(("fit_time", "score_time")):
        results |= _summary(name, seconds[..., position])
    for name in dict.fromkeys(name for setting in settings for name in setting):
        results[f"param_{name}"] = _column(name, settings)
    results["params"] = settings
    for metric, table in scores.items():
        for side, values in zip(("test", "train"), np.moveaxis(table, 2, 0), strict=False):
            results |= _scored(side, f"{side}_{metric}", np.array(values, np.float64, order="C"))
    return results


def ranks(means: Array) -> Array:
    """1 for the best, with ties sharing their best rank. A NaN ranks below any finite score."""
    known = means[~np.isnan(means)]
    costs = -np.where(np.isnan(means), known.min(initial=np.inf) - 1, means)
    return (np.sort(costs).searchsorted(costs) + 1).astype(np.int32)


def _scored(side: str, name: str, values: Array) -> dict[str, Array]:
    results = {f"split{split}_{name}": column for split, column in enumerate(values.T)}
    results |= _summary(name, values)
    means = results[f"mean_{name}"]
    if not np.isfinite(means).all():
        warnings.warn(f"One or more of the {side} scores are non-finite: {means}", stacklevel=2)
    return results | ({f"rank_{name}": ranks(means)} if side == "test" else {})


def _summary(name: str, values: Array) -> dict[str, Array]:
    return {f"mean_{name}": values.mean(axis=1), f"std_{name}": values.std(axis=1)}


def _column(name: str, settings: Sequence[Mapping[str, Any]]) -> Any:
    """One parameter's values, masked where a candidate has none."""
    values = {at: setting[name] for at, setting in enumerate(settings) if name in setting}
    column = np.empty(len(settings), _dtype(list(values.values())))
    for at, value in values.items():
        column[at] = value
    return np.ma.MaskedArray(column, [at not in values for at in range(len(settings))])


def _dtype(values: list[Any]) -> Any:
    """NumPy's own type for scalars, but objects for texts and for sequences."""
    try:
        together = np.array(values)
    except ValueError:
        return object
    return together.dtype if together.ndim == 1 and together.dtype.kind != "U" else object
