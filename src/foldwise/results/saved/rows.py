"""What a saved result keeps of the rows: the target and the roles, and no feature."""

import re
from contextlib import suppress
from datetime import timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from foldwise.data import Data, Groups, Timeline, Truth
from foldwise.data.spans import Span
from foldwise.results.saved.tables import Columns
from foldwise.results.saved.values import named

_TRUTH = "task", "classes", "positive", "names"
_GROUP = "names", "inferred", "called", "spatial"
_TIME = "names", "inferred", "dated", "tick", "unit", "labels"


def pack_rows(data: Data) -> tuple[dict[str, Any], Columns]:
    assert data.truth is not None
    group, time, labelled = data.group, data.time, np.ones(len(data), bool)
    labelled[data.unlabelled] = False
    fields = {
        "target": named(data.truth, _TRUTH),
        "group": group and named(group, _GROUP),
        "time": time and named(time, _TIME) | {"horizon": _span(time.horizon), "zone": _zone_name(time.zone)},
        **named(data, ("seed", "undecided")),
    }
    roles = {"weight": data.weight, "group": group and group.codes, "time": time and time.ticks}
    return fields, {"truth": data.truth.values, "labelled": labelled, **roles}  # type: ignore[dict-item]


def unpack_rows(fields: dict[str, Any], columns: dict[str, Any]) -> Data:
    truth = Truth(values=columns["truth"], **fields["target"])
    group, time = fields["group"], fields["time"]
    if time:
        time |= {"horizon": time["horizon"] and Span(*time["horizon"]), "zone": _zone(time["zone"])}
    nothing = pd.DataFrame(index=pd.RangeIndex(len(truth.values)))
    return Data(
        X=nothing,
        y=truth.values if truth.classes is None else truth.classes[truth.values],
        truth=truth,
        weight=columns.get("weight"),
        group=group and Groups(columns["group"], **group),
        time=time and Timeline(columns["time"], **time),
        seed=fields["seed"],
        table=nothing,
        unlabelled=np.flatnonzero(~columns["labelled"]),
        undecided=fields["undecided"],
    )


def _span(span: Span | None) -> tuple[float, str | None] | None:
    return None if span is None else (span.count, span.unit)


def _zone_name(zone: tzinfo | None) -> str | float | None:
    """Or the seconds of a fixed offset."""
    if zone is None:
        return None
    offset = zone.utcoffset(None)
    name = re.sub(r"^tzfile\(.(?:.*zoneinfo/)?(.*).\)$", r"\1", str(zone))  # dateutil prints its file
    return name if offset is None else offset.total_seconds()


def _zone(name: str | float | None) -> tzinfo | None:
    if isinstance(name, str):
        with suppress(KeyError, ValueError, OSError):  # a zone that this machine does not know
            return ZoneInfo(name)
        name = 0
    return None if name is None else timezone(timedelta(seconds=name))
