"""What a check found, before it is known whether the split obeys it or what it costs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from foldwise.data import Array, Groups, Timeline
from foldwise.plan import Partition, Plan
from foldwise.results import Finding
from foldwise.splits.rows import other_rows

_SPLITS = 10  # that are looked at in a plan


@dataclass(frozen=True, eq=False)
class Suspect:
    """Strong evidence is obeyed where the split can, and weak evidence is reported. A hunch is reported
    only if the quick model bears it out. A remark is no leak.
    """

    code: str
    columns: tuple[str, ...]
    grade: Literal["strong", "weak", "hunch", "remark"]
    evidence: str
    remedy: str
    fix: str | None = None
    by_target: bool = False  # the evidence needed the target
    # The ways to keep the leak out: a split, leaving columns out, or leaving rows out.
    group: Groups | None = None
    time: Timeline | None = None
    drop: tuple[int, ...] = ()
    made_up: Array | None = None
    honest: str = ""  # that way, in words that follow a score: 'by "customer"'
    rows: Array | None = None  # the only rows that the evidence covers
    unseen: tuple[int, ...] = ()  # columns that the quick model sees on neither side

    def finding(self, obeyed: bool = False, obstacle: str = "") -> Finding:
        if obeyed:
            action = f"The split obeys this. {self.remedy} For a split that ignores it, use infer=False."
        else:
            action = f"{obstacle} {self.remedy}".strip()
        strong = self.grade == "strong"
        # Whether later rows are the question is for the user to say, where the split answers another.
        leads = strong and not obeyed and (self.time is None or bool(obstacle))
        message = f"{self.evidence} {action}"
        return Finding(self.code, self.columns, message, self.fix, strong, leads, obeyed)

    def lies_within(self, other: "Suspect", rows: Array | None) -> bool:
        """Whether nearly every one of these groups is inside one of the other's."""
        assert self.group is not None and other.group is not None
        own, theirs = (each.codes if rows is None else each.codes[rows] for each in (self.group, other.group))
        return len(pd.unique(own * (theirs.max() + 1) + theirs)) <= 1.05 * np.count_nonzero(np.bincount(own))

    def crosses(self, train: Array, held: Array) -> bool:
        """Whether this split lets the leak through."""
        if self.group:
            seen = np.zeros(self.group.codes.max() + 1, bool)
            seen[self.group.codes[train]] = True
            return bool(seen[self.group.codes[held]].any())
        assert self.time is not None
        return bool(self.time.ticks[train].max() > self.time.ticks[held].min())

    def crosses_test(self, plan: Plan, unlabelled: Array) -> bool:
        if not len(plan.test_rows):
            return False
        return self.crosses(other_rows(plan.rows, plan.test_rows, plan.gap_rows, unlabelled), plan.test_rows)

    def crosses_folds(self, plan: Plan) -> bool:
        if self.group and isinstance(folds := plan.rounds[0], Partition):
            used = folds.labels >= 0
            codes, homes = self.group.codes[used], np.empty(self.group.codes.max() + 1, folds.labels.dtype)
            homes[codes] = folds.labels[used]
            return bool((homes[codes] != folds.labels[used]).any())
        return any(self.crosses(*plan[split]) for split in range(min(len(plan), _SPLITS)))
