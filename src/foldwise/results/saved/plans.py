"""A plan as a few fields and lists of numbers, no longer than it is in memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from foldwise.data import Array
from foldwise.plan import Blocks, Listed, Partition, Plan, Round
from foldwise.plan.rounds import label_type
from foldwise.results.saved.values import named

_FIELDS = "rows", "kind", "stratified", "description", "notes"


def pack_plan(plan: Plan, lists: list[Array]) -> dict[str, Any]:
    """Adds the plan's lists to `lists`: its test rows, its gap rows, and then those of each round."""
    lists += [plan.test_rows, plan.gap_rows]
    return named(plan, _FIELDS) | {"rounds": tuple(_pack_round(each, lists) for each in plan.rounds)}


def unpack_plan(fields: dict[str, Any], lists: Iterator[Array]) -> Plan:
    test_rows, gap_rows = next(lists), next(lists)
    rounds = tuple(_unpack_round(each, lists) for each in fields["rounds"])
    return Plan(rounds, test_rows=test_rows, gap_rows=gap_rows, **{name: fields[name] for name in _FIELDS})


def _pack_round(folds: Round, lists: list[Array]) -> dict[str, Any]:
    if isinstance(folds, Partition):
        lists.append(folds.labels)
        return {"form": "partition", "folds": len(folds)}
    if isinstance(folds, Blocks):
        lists += [folds.labels, np.flatnonzero(folds.trains), np.flatnonzero(folds.validates)]
        return {"form": "blocks", "folds": len(folds), "blocks": folds.trains.shape[1]}
    lists += [rows for pair in folds for rows in pair]
    return {"form": "listed", "folds": len(folds)}


def _unpack_round(fields: dict[str, Any], lists: Iterator[Array]) -> Round:
    count = fields["folds"]
    if fields["form"] == "listed":
        return Listed(tuple((next(lists), next(lists)) for _ in range(count)))
    labels = next(lists).astype(label_type(fields.get("blocks", count)))
    if fields["form"] == "partition":
        return Partition(labels, count)
    sides = np.zeros((2, count, fields["blocks"]), bool)
    for side in sides:
        side.flat[next(lists)] = True
    return Blocks(labels, sides[0], sides[1])
