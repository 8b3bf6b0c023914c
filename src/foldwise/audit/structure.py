"""The checks that can shape a split, in the order in which they depend on each other."""

import numpy as np

from foldwise.audit import copies, entities, order, thresholds
from foldwise.audit.sheet import Sheet
from foldwise.audit.suspect import Suspect


def find(sheet: Sheet) -> list[Suspect]:
    if len(sheet.rows) < thresholds.FEWEST_ROWS or not sheet.width:
        return []
    copied, rows = copies.find(sheet), sheet.rows
    if copied and copied.group:  # copies imitate entities, and an order in time
        first = np.empty(len(sheet.data), np.intp)
        first[copied.group.codes[rows[::-1]]] = rows[::-1]
        rows = rows[first[copied.group.codes[rows]] == rows]
    clocks = order.clocks(sheet)
    found = [*entities.find(sheet, rows, clocks), *order.find(sheet, rows, clocks)]
    return [*found, copied] if copied else found
