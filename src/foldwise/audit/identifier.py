"""`identifier`: a feature that only tells rows apart, and may tell the order in which they were stored."""

from collections.abc import Iterator

import numpy as np

from foldwise.audit import measures, thresholds
from foldwise.audit.sheet import Sheet
from foldwise.audit.suspect import Suspect
from foldwise.models import identifiers

_MOST = 3


def find(sheet: Sheet, explained: set[str]) -> Iterator[Suspect]:
    """`explained` names the columns that another finding is about."""
    tags = [at for at in sheet.tags if at < sheet.width and sheet.labels([at])[0] not in explained]
    for at in tags[:_MOST] if sheet.width > 1 else []:
        if not identifiers(sheet.column(at).to_frame()):
            continue
        known = ~np.isnan(values := sheet.values[:, at])
        effect = measures.effect_along(values[known], sheet.target(sheet.sample[known]))
        tied = effect >= thresholds.EFFECT
        sign = f", yet its order accounts for {effect:.0%} of the target's variance" if tied else ""
        fix = sheet.argument("drop", [at]) if sheet.named else None
        how = f"use {fix}" if fix else "leave it out"
        yield Suspect(
            "identifier",
            sheet.labels([at]),
            "weak" if tied and sheet.is_serial(at) else "remark",
            f"Each row has its own value in {sheet.show([at])}{sign}.",
            f"The built-in models leave it out. For your own, {how}.",
            fix,
            drop=(at,),
            honest="without it",
        )
