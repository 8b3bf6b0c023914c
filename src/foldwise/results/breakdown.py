"""A result's scores within each value of a column."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.data import Array
from foldwise.data.declare import read_column
from foldwise.metrics import Batch, Metric
from foldwise.plan import Segments
from foldwise.results.evidence import Evidence


def breakdown(evidence: Evidence, column: Any) -> pd.DataFrame:
    """Each metric pools within a level as it does overall: over a repeat's rows, or fold by fold."""
    values = read_column(evidence.data.table, column, "by")
    rows = evidence.batch.segments.rows
    codes, levels = pd.factorize(values.take(rows), sort=True, use_na_sentinel=False)
    plan, splits = evidence.plan, evidence.batch.segments.owners
    table = pd.DataFrame(index=pd.Index(levels, name=values.name))
    table["rows"] = np.bincount(codes[np.unique(rows, return_index=True)[1]])
    for metric in evidence.metrics:
        units = plan.locate(splits)[0] if metric.pools(plan) else splits
        table[metric.name] = _within(metric, evidence.batch, codes, units)
    return table


def _within(metric: Metric, batch: Batch, codes: Array, units: Array) -> Array:
    """The mean, for each level, of its scores in the units where it has one."""
    span = units.max() + 1
    keys = codes * span + units
    order = np.argsort(keys, kind="stable")
    cells, sizes = np.unique(keys, return_counts=True)
    regrouped = batch.regrouped(Segments.sized(order, sizes))
    return np.asarray(pd.Series(metric.folds(metric.tally(regrouped))[0]).groupby(cells // span).mean())
