"""The checks that can shape a split, in the order in which they depend on each other."""

import numpy as np

from foldwise.audit import thresholds
from foldwise.audit.inference import copies, entities, time_order
from foldwise.audit.suspect import Suspect
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups
from foldwise.data.positions import firsts


def find(view: TableView) -> list[Suspect]:
    if len(view.rows) < thresholds.FEWEST_ROWS or not view.width:
        return []
    copied = copies.find(view)
    rows, time_columns = (
        originals(view, copied),
        time_order.time_columns(view),
    )  # copies imitate entities and time
    found = entities.find(view, rows, time_columns)
    found += time_order.find(view, rows, time_columns, entity(view, found))
    return [*found, copied] if copied else found


def originals(view: TableView, copied: Suspect | None) -> Array:
    """The first row of each set of copies."""
    if copied is None or copied.group is None or copied.grade == "faint":
        return view.rows
    codes = copied.group.codes[view.rows]
    return np.asarray(view.rows[firsts(codes)[codes] == np.arange(len(codes))])


def entity(view: TableView, found: list[Suspect]) -> Groups | None:
    """What the rows belong to, as declared or as far as the evidence goes."""
    if (group := view.data.declared_group) and not group.spatial:
        return group
    return next((each.group for each in found if each.code == "group" and each.grade != "faint"), None)
