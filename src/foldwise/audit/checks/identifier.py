"""`identifier`: a feature that only tells rows apart, and may tell the order in which they were stored."""

from collections.abc import Iterator

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.suspect import Suspect
from foldwise.audit.table import statistics
from foldwise.audit.table.view import TableView
from foldwise.models import identifiers

_MOST = 3


def find(view: TableView, explained: set[str]) -> Iterator[Suspect]:
    """`explained` names the columns that another finding is about."""
    row_ids = [at for at in view.row_ids if at < view.width and view.labels([at])[0] not in explained]
    for at in row_ids[:_MOST] if view.width > 1 else []:
        if not identifiers(view.column(at).to_frame()):
            continue
        known = ~np.isnan(values := view.values[:, at])
        effect = statistics.effect_along(values[known], view.target(view.sample[known]))
        tied = effect >= thresholds.EFFECT
        sign = f", yet its order accounts for {effect:.0%} of the target's variance" if tied else ""
        fix = view.argument("drop", [at]) if view.named else None
        how = f"use {fix}" if fix else "leave it out"
        yield Suspect(
            "identifier",
            view.labels([at]),
            "weak" if tied and view.is_serial(at) else "remark",
            f"Each row has its own value in {view.show([at])}{sign}.",
            f"The built-in models leave it out. For your own, {how}.",
            fix,
            drop=(at,),
            honest="without it",
        )
