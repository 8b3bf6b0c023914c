"""The checks that can shape a split, in the order in which they depend on each other."""

import numpy as np

from foldwise.audit import copies, entities, order, thresholds
from foldwise.audit.sheet import Sheet
from foldwise.audit.suspect import Suspect
from foldwise.data import Array, Groups


def find(sheet: Sheet) -> list[Suspect]:
    if len(sheet.rows) < thresholds.FEWEST_ROWS or not sheet.width:
        return []
    copied = copies.find(sheet)
    rows, clocks = originals(sheet, copied), order.clocks(sheet)  # copies imitate entities and time
    found = entities.find(sheet, rows, clocks)
    found += order.find(sheet, rows, clocks, entity(sheet, found))
    return [*found, copied] if copied else found


def originals(sheet: Sheet, copied: Suspect | None) -> Array:
    """The first row of each set of copies."""
    if copied is None or copied.group is None or copied.grade == "hunch":
        return sheet.rows
    first, codes = np.empty(len(sheet.data), np.intp), copied.group.codes[sheet.rows]
    first[codes[::-1]] = sheet.rows[::-1]
    return np.asarray(sheet.rows[first[codes] == sheet.rows])


def entity(sheet: Sheet, found: list[Suspect]) -> Groups | None:
    """What the rows belong to, as declared or as far as the evidence goes."""
    if (group := sheet.data.group) and not group.inferred and not group.spatial:
        return group
    return next((each.group for each in found if each.code == "group" and each.grade != "hunch"), None)
