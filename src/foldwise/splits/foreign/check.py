"""Refusing folds that break what the user declared. Inferred roles are not enforced."""

import numpy as np

from foldwise.data import Array, Data, Groups, Timeline
from foldwise.errors import InputError
from foldwise.plan import Partition, Plan, Round
from foldwise.text import counted

_REMEDY = "Give cv as a number, or as a foldwise splitter"


def check_plan(data: Data, plan: Plan) -> None:
    """Refuse a split that holds a test row, cuts a declared group or trains on the declared future."""
    group, time = data.declared_group, data.declared_time
    known = time.known(time.ticks) if time else np.empty(0)
    for start, folds in zip(plan.starts.tolist(), plan.rounds, strict=False):
        _check_aside(plan, folds)
        if time or (group and (not isinstance(folds, Partition) or len(folds.divided(group.codes)))):
            for split, (train, validation) in enumerate(folds, start):
                name = plan.split_name(split).capitalize()
                if group:
                    _check_groups(group, train, validation, name)
                if time:
                    _check_time(time, known, train, validation, name, plan.kind == "purged")
    if len(plan.test_rows):
        train = plan.final_rows(data.unlabelled)
        if group:
            _check_groups(group, train, plan.test_rows, "The plan's test set")
        if time:
            _check_time(time, known, train, plan.test_rows, "The plan's test", purged=False)


def _check_aside(plan: Plan, folds: Round) -> None:
    if not len(plan.test_rows):
        return
    for rows, what in ((plan.test_rows, "of the test set"), (plan.gap_rows, "too close to the test set")):
        if len(held := rows[folds.uses(rows)]):
            raise InputError(
                f"The folds hold {counted(len(held), 'row')} {what}, such as row {held[0]}. "
                "Leave test out, or give cv as a number or a splitter, which split the other rows alone."
            )


def _check_groups(group: Groups, train: Array, held: Array, split: str) -> None:
    if len(cut := held[group.shared(held, train)]):
        raise InputError(
            f"{split} has {group.noun} {group.show(group.codes[cut[0]])} on both sides, which would flatter "
            f"the score. {_REMEDY}: they keep the declared groups whole."
        )


def _check_time(time: Timeline, known: Array, train: Array, held: Array, split: str, purged: bool) -> None:
    ticks, start = time.ticks[train], time.ticks[held].min()
    clear = (ticks < start) & (known[train] <= start)
    if purged:
        clear |= (ticks > time.ticks[held].max()) & (ticks >= known[held].max())
    if not clear.all():
        last = ticks[~clear].max()
        fault = "the future" if last > start else "the same time" if last == start else "labels not yet known"
        raise InputError(
            f"{split} trains on {fault}: on {time.show(last)}, to predict from {time.show(start)}"
            f"{f', with a horizon of {time.horizon}' if time.horizon else ''}. "
            f"{_REMEDY}: they obey the declared time."
        )
