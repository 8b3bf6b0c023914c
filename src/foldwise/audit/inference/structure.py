"""The checks that can shape a split, in the order in which they depend on each other."""

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.inference import copies, entities, time_order
from foldwise.audit.suspect import Suspect
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups


def find(view: TableView) -> list[Suspect]:
    if len(view.rows) < thresholds.FEWEST_ROWS or not view.width:
        return []
    copied = copies.find(view)
    rows, clocks = originals(view, copied), time_order.clocks(view)  # copies imitate entities and time
    found = entities.find(view, rows, clocks)
    found += time_order.find(view, rows, clocks, entity(view, found))
    return [*found, copied] if copied else found


def originals(view: TableView, copied: Suspect | None) -> Array:
    """The first row of each set of copies."""
    if copied is None or copied.group is None or copied.grade == "hunch":
        return view.rows
    first, codes = np.empty(len(view.data), np.intp), copied.group.codes[view.rows]
    first[codes[::-1]] = view.rows[::-1]
    return np.asarray(view.rows[first[codes] == view.rows])


def entity(view: TableView, found: list[Suspect]) -> Groups | None:
    """What the rows belong to, as declared or as far as the evidence goes."""
    if (group := view.data.group) and not group.inferred and not group.spatial:
        return group
    return next((each.group for each in found if each.code == "group" and each.grade != "hunch"), None)
