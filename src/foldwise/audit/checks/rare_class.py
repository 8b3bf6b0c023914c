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
    rarest = sorted(np.flatnonzero(rare).tolist(), key=counts.__getitem__)
    shown = listed(f"{quote(labels[at])} ({counted(int(counts[at]), 'row')})" for at in rarest)
    one, several = ("Label", "Labels") if truth.classes is None else ("Class", "Classes")
    subject, it = (f"{one} {shown} is", "it") if len(rarest) == 1 else (f"{several} {shown} are", "them")
    others = np.count_nonzero(~(y[:, rare].any(axis=1) if truth.classes is None else rare[y]))
    # Average precision is about the positive class alone.
    positive = truth.classes is not None and len(labels) == 2 and truth.positive in (None, *rarest)
    scarce = f" A score that rests on under {thresholds.RARE_ROWS} rows is rough, so collect more if you can."
    return Suspect(
        "rare-class",
        truth.names,
        "remark",
        f"{subject} rare among {len(y):,} rows: a model that never predicts {it} can still have an "
        f"accuracy of {1000 * others // len(y) / 10:g}%.",
        f'Use metrics="{"average_precision" if positive else "f1_macro"}", which falls when a model '
        f"misses {it}.{scarce if counts.min() < thresholds.RARE_ROWS else ''}",
    )
