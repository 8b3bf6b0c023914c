"""`prepared-outside`: steps that belong inside the pipeline, and were run on the whole table."""

from dataclasses import replace

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.checks.neighbourhood import Neighbourhood
from foldwise.audit.suspect import Suspect
from foldwise.audit.table.view import TableView
from foldwise.data import Array
from foldwise.text import counted, quote

_RESAMPLE = "Start from the original rows, and put the sampler in the pipeline."
_NEIGHBOURS, _PASSES = 16, 3
_STRAIGHT = 1e-5  # how far from -1 the cosine between two neighbours may be, for a row that lies between them


def standardised(view: TableView) -> Suspect | None:
    """A sample of a standard normal misses 0 and 1 by about 1/√n; a scaler's output by rounding only."""
    if view.sparse:
        return None
    numbers = view.varying[view.kinds[view.varying] == "number"]
    rough = view.values[:, numbers].clip(-1e6, 1e6)
    likely = (np.abs(np.nanmean(rough, axis=0)) < 0.2) & (np.nanstd(rough, axis=0) < 3)
    everything, scaled, misses = np.arange(len(view.data)), [], 0
    for at in numbers[likely].tolist():
        values = view.numbers(everything, [at])
        values = values[~np.isnan(values)]
        slack, spread = min(1e-3, 0.01 / len(values) ** 0.5), values.std()
        unit = min(abs(spread - 1), abs(spread * (1 + 1 / max(1, len(values) - 1)) ** 0.5 - 1))
        if abs(values.mean()) < slack and unit < slack and view.levels[at] > 2:
            scaled.append(at)
        elif (misses := misses + 1) > 5 + len(scaled):
            break
    if not scaled:
        return None
    return Suspect(
        "prepared-outside",
        view.labels(sorted(scaled)),
        "remark",
        f"The mean is 0 and the standard deviation 1 over the whole table in {view.show(sorted(scaled))}, "
        "so the validation rows had a say in the scaling. That changes little, but other steps that were run "
        "with it, such as choosing columns, can flatter a lot.",
        "Start from the raw columns, and put each step in the pipeline.",
        honest="scaled inside each fold, since trees ignore scale",
    )


def oversampled(view: TableView, copies: Suspect) -> Suspect | None:
    """Copies, exact or near, that spare the commonest of the original classes."""
    truth, rows = view.truth, view.rows if copies.rows is None else copies.rows
    if truth is None or truth.classes is None or copies.group is None:
        return None
    y = truth.values[rows]
    counts = np.bincount(y)
    originals = np.bincount(
        y[np.unique(copies.group.codes[rows], return_index=True)[1]], minlength=len(counts)
    )
    rates = (counts - originals) / np.maximum(counts, 1)
    most = int(rates.argmax())
    if not _stands_out(rates[most], rates[originals.argmax()], counts[most]):
        return None
    return replace(
        copies,
        code="prepared-outside",
        evidence=f"Class {quote(truth.classes[most])} was oversampled before the split: "
        f"{counted(int(counts[most]), 'row')} come from {originals[most]:,}.",
        remedy=_RESAMPLE,
    )


def interpolated(view: TableView, near: Neighbourhood) -> Suspect | None:
    """Rows that lie on the line between two others, as those of SMOTE do."""
    truth = view.truth
    if truth is None or truth.classes is None or (~view.whole[view.varying]).sum() < 3:
        return None
    y, between = truth.values[near.rows], _lie_between(near)
    counts = np.bincount(y)
    rates = np.bincount(y, between) / np.maximum(counts, 1)
    most = int(rates.argmax())
    if not _stands_out(rates[most], rates[(counts * (1 - rates)).argmax()], counts[most]):
        return None
    return Suspect(
        "prepared-outside",
        (),
        "strong",
        f"Class {quote(truth.classes[most])} was oversampled before the split: {rates[most]:.0%} of its rows "
        "lie on the line between two others.",
        _RESAMPLE,
        made_up=near.rows[between],
        honest="without those rows",
        rows=near.rows,
    )


def _stands_out(rate: float, usual: float, rows: int) -> bool:
    many = rate >= 2 * thresholds.NEAR_SHARE and rate * rows >= thresholds.FEWEST_ROWS
    return bool(many and rate >= thresholds.OVER_CHANCE * usual)


def _lie_between(near: Neighbourhood) -> Array:
    """Each pass clears some lines of their crowd, which brings the ends of others into view."""
    between = np.zeros(len(near.rows), bool)
    for _ in range(_PASSES):
        left = np.flatnonzero(~between)
        distances = near.distances[np.ix_(left, left)] if between.any() else near.distances
        points, count = near.points[left], min(_NEIGHBOURS * (3 if between.any() else 1), len(left) - 2)
        ways = points[np.argpartition(distances, count, axis=1)[:, :count]] - points[:, None]
        ways /= np.maximum(np.linalg.norm(ways, axis=2, keepdims=True), np.finfo(float).tiny)
        found = (ways @ ways.transpose(0, 2, 1)).min(axis=(1, 2)) < _STRAIGHT - 1
        between[left[found]] = True
        if found.mean() < thresholds.NEAR_SHARE / 5 or (~between).sum() < thresholds.FEWEST_ROWS:
            break
    return between
