"""What a check found, before it is known whether the split obeys it or what it costs."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from foldwise.data import Array, Groups, Timeline
from foldwise.plan import Partition, Plan
from foldwise.results import Finding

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
            return bool(self.group.shared(held, train).any())
        assert self.time is not None
        return bool(self.time.ticks[train].max() > self.time.ticks[held].min())

    def crosses_test(self, plan: Plan, unlabelled: Array) -> bool:
        return len(plan.test_rows) > 0 and self.crosses(plan.final_rows(unlabelled), plan.test_rows)

    def crosses_folds(self, plan: Plan) -> bool:
        if self.group and isinstance(folds := plan.rounds[0], Partition):
            return len(folds.divided(self.group.codes)) > 0
        return any(self.crosses(*plan[split]) for split in range(min(len(plan), _SPLITS)))
