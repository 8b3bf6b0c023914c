"""From what is true of the rows to a plan that obeys it."""

from foldwise.splits.aside import final_plan, set_aside
from foldwise.splits.inner import inner_plan, inner_round, stopping_split
from foldwise.splits.make import make_plan, opened, with_plan_roles
from foldwise.splits.splitters import Splitter, holdout, kfold, leave_one_out, purged, spatial, walk_forward

__all__ = [
    "Splitter",
    "final_plan",
    "holdout",
    "inner_plan",
    "inner_round",
    "kfold",
    "leave_one_out",
    "make_plan",
    "opened",
    "purged",
    "set_aside",
    "spatial",
    "stopping_split",
    "walk_forward",
    "with_plan_roles",
]
