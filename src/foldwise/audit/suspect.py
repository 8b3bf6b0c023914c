"""What a check found, before it is known whether the split obeys it or what it costs."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from foldwise.data import Array, Groups, Timeline
from foldwise.plan import Partition, Plan
from foldwise.results import Finding
from foldwise.splits.rows import other_rows

Grade: TypeAlias = Literal["remark", "faint", "weak", "strong"]
GRADES = get_args(Grade)
_SPLITS = 10  # that are looked at in a plan


@dataclass(frozen=True, eq=False)
class Suspect:
    """Strong evidence is obeyed where the split can, and weak evidence is reported. A faint sign is
    reported only if the quick model bears it out. A remark is no leak.
    """

    code: str
    columns: tuple[str, ...]
    grade: Grade
    evidence: str
    remedy: str
    fix: str | None = None
    confirmation: str | None = None  # in place of the remedy, where the split obeys
    by_target: bool = False  # the evidence needed the target
    # The ways to keep the leak out: a split, leaving columns out, or leaving rows out.
    group: Groups | None = None
    time: Timeline | None = None
    drop: tuple[int, ...] = ()
    made_up: Array | None = None
    honest: str = ""  # that way, in words that follow a score: 'by "customer"'
    rows: Array | None = None  # the only rows that the evidence covers
    unseen: tuple[int, ...] = ()  # columns that the quick model sees on neither side
    recurring: bool = False  # its levels will come again in new rows, so what it costs is no leak
    dismissible: bool = False  # not worth telling if the quick model finds that it costs next to nothing

    @property
    def key(self) -> tuple[str, tuple[str, ...]]:
        return self.code, self.columns

    def finding(self, obeyed: bool = False, obstacle: str = "") -> Finding:
        action = f"{obstacle} {self.remedy}".strip()
        if obeyed:
            action = (
                f"The split obeys this. {self.confirmation or self.remedy} To ignore it, use infer=False."
            )
        strong = self.grade == "strong"
        # A split by time is not wrong for ignoring entities, nor the reverse: it answers another question.
        leads = strong and not obeyed and (bool(obstacle) or self.code not in ("group", "time"))
        return Finding(self.code, self.columns, f"{self.evidence} {action}", self.fix, strong, leads, obeyed)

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
