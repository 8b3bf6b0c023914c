"""`rare-class`: a class with too few rows for its scores to mean much."""

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.suspect import Suspect
from foldwise.audit.table.view import TableView
from foldwise.text import counted, listed, quote


def find(view: TableView) -> Suspect | None:
    truth = view.truth
    if truth is None or truth.task == "regression":
        return None
    y = truth.values[view.rows]
    if truth.classes is None:
        counts, even = y.sum(axis=0), len(y) / 2
        labels = list(truth.names or range(len(counts)))
    else:
        counts, even = np.bincount(y, minlength=len(truth.classes)), len(y) / len(truth.classes)
        labels = truth.classes.tolist()
    rare = (counts < thresholds.RARE_SHARE * even) | (counts < min(thresholds.RARE_ROWS, even / 2))
    if not rare.any():
        return None
    shown = listed(
        f"{quote(labels[at])} has {counted(int(counts[at]), 'row')}" for at in np.flatnonzero(rare)
    )
    metric = "average_precision" if len(labels) == 2 and truth.classes is not None else "f1_macro"
    return Suspect(
        "rare-class",
        truth.names,
        "remark",
        f"Among {len(y):,} rows, class {shown}, so accuracy can be high while a whole class is missed.",
        f'Judge by metrics="{metric}", and mind its interval.',
    )
