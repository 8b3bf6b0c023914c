"""A few columns that give a numeric target by an exact sum, product or ratio."""

from collections.abc import Iterator

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.table import statistics
from foldwise.data import Array

_MOST_COLUMNS = 200
_SHORTLIST = 10
_KEPT = 0.95  # of the rows: a few may break the rule, as corrections by hand do


def find(columns: dict[int, Array], y: Array) -> Iterator[tuple[tuple[int, ...], str]]:
    """The columns, and the words that go between "the target is" and their names."""
    if tied := _exact(columns, y):
        yield tied, "an exact sum of" if len(tied) > 1 else "a multiple of"
    elif (positive := y > 0).mean() > 0.5:
        with np.errstate(all="ignore"):
            logs = {at: np.log(np.where(each > 0, each, np.nan))[positive] for at, each in columns.items()}
        if tied := _exact(logs, np.log(y[positive])):
            yield tied, "an exact product or ratio of" if len(tied) > 1 else "a power of"


def _exact(columns: dict[int, Array], y: Array) -> tuple[int, ...]:
    names: list[int] = []
    complete = np.ones(len(y), bool)
    for at in sorted(columns, key=lambda at: np.isnan(columns[at]).sum()):
        if (both := complete & ~np.isnan(columns[at])).sum() >= max(thresholds.FEWEST_ROWS, len(y) / 4):
            names, complete = [*names, at], both
    if not names:
        return ()
    X = statistics.standardised(np.column_stack([columns[at][complete] for at in names]))
    y = statistics.standardised(y[complete, None])[:, 0]
    chosen = np.argsort(-np.abs(y @ X))[: min(_MOST_COLUMNS, len(y) // 4)]
    left, weights, rows = _trimmed_fit(X[:, chosen], y)
    if left > thresholds.LEFT_BY_SUM:
        return ()
    raw = np.abs(weights) / [columns[names[at]][complete].std() or np.inf for at in chosen]
    terms = chosen[raw > 0.999 * raw.max()]  # a plain total, as of a questionnaire, may have many
    if (
        len(terms) > thresholds.FEW_COLUMNS
        and _least_squares(X[rows][:, terms], y[rows])[0] <= thresholds.LEFT_BY_SUM
    ):
        return tuple(sorted(names[at] for at in terms))
    X, y, chosen = X[rows], y[rows], chosen[np.argsort(-np.abs(weights))[:_SHORTLIST]]
    needless = min(thresholds.LEFT_BY_SUM, max(100 * left, 1e-12))  # a small term is still a term
    for at in chosen[::-1]:
        if len(rest := chosen[chosen != at]) and _least_squares(X[:, rest], y)[0] <= needless:
            chosen = rest
    exact = (
        len(chosen) <= thresholds.FEW_COLUMNS and _least_squares(X[:, chosen], y)[0] <= thresholds.LEFT_BY_SUM
    )
    return tuple(sorted(names[at] for at in chosen)) if exact else ()


def _trimmed_fit(X: Array, y: Array) -> tuple[float, Array, Array]:
    """Least squares on the rows that it fits best: the share of the variance left, the weights, the rows."""
    rows = np.arange(len(y))
    left, weights, errors = _least_squares(X, y)
    for _ in range(2 if thresholds.LEFT_BY_SUM < left < 0.5 and len(y) >= 100 else 0):
        rows = np.argsort(errors)[: int(_KEPT * len(y))]
        left, weights, _ = _least_squares(X[rows], y[rows])
        errors = np.abs((errors := y - X @ weights) - np.median(errors))
    return left, weights, rows


def _least_squares(X: Array, y: Array) -> tuple[float, Array, Array]:
    X, y = X - X.mean(axis=0), y - y.mean()
    weights = np.linalg.lstsq(X.T @ X, X.T @ y, rcond=1e-12)[0]
    errors = np.abs(y - X @ weights)
    # Against the bulk of the target too, since a few huge values can hold nearly all of its variance.
    bulk = np.subtract(*np.quantile(y, [0.9, 0.1])) ** 2 / 4
    spread = min(y.var(), bulk) if bulk > 1e-20 else y.var()
    return float((errors**2).mean() / spread) if spread > 1e-20 else 1, weights, errors
