"""A plan from elsewhere is used as it is, once it is shown to obey what was declared."""

from dataclasses import replace

import numpy as np

from foldwise.data import Array, Data
from foldwise.data.positions import renumbered
from foldwise.errors import InputError
from foldwise.plan import Listed, Partition, Plan, Round
from foldwise.splits.foreign.check import check_plan
from foldwise.splits.own import question
from foldwise.splits.rows import Rows


def accepted(data: Data, plan: Plan) -> Plan:
    """The plan less the rows with no target, checked, and named for what it amounts to."""
    if len(data.unlabelled):
        plan = _without(plan, data.unlabelled)
    check_plan(data, plan)
    if ": scores " in plan.description:
        return plan
    group, time = data.declared_group, data.declared_time
    asked = (
        question(Rows(plan.rows, None, group, time), plan.kind)
        if group or time
        else "scores the rows held out"
    )
    kind = _kind(plan, timed=time is not None) if plan.kind == "custom" else plan.kind
    return replace(plan, kind=kind, description=f"{plan.description}: {asked}")


def _kind(plan: Plan, timed: bool) -> str:
    """The kind decides whether scores are pooled, so it must not depend on who made the folds."""
    if plan.folds > 1 and (timed or plan.walks_forward):
        return "walk_forward"
    if (plan.validation_sizes == 1).all() and (plan.train_sizes == plan.folds - 1).all():
        return "leave_one_out"
    return "custom"


def _without(plan: Plan, rows: Array) -> Plan:
    kept = np.ones(plan.rows, bool)
    kept[rows] = False
    rounds = tuple(folds for each in plan.rounds if len(folds := _restricted(each, kept)))
    if not rounds:
        raise InputError(
            "No split has a target on both of its sides. Give cv as a number, or fill in the target."
        )
    test_rows, gap_rows = (each[kept[each]] for each in (plan.test_rows, plan.gap_rows))
    return replace(plan, rounds=rounds, test_rows=test_rows, gap_rows=gap_rows)


def _restricted(folds: Round, kept: Array) -> Round:
    """The same folds of the rows `kept`, less those that are left with an empty side."""
    if isinstance(folds, Partition):
        rows = np.flatnonzero(kept & (folds.labels >= 0))
        found, labels = renumbered(folds.labels[rows])
        if len(found) > 1:
            return Partition(labels.astype(folds.labels.dtype), len(found)).placed(rows, len(kept))
    pairs = ((train[kept[train]], held[kept[held]]) for train, held in folds)
    return Listed(tuple((train, held) for train, held in pairs if len(train) and len(held)))
