"""What a column's name suggests. It is only ever a second signal, beside a statistic."""

import re
from functools import lru_cache
from typing import Any

_IDS = {"id", "ids", "uid", "uuid", "guid"}
_NUMBERINGS = {"key", "nr", "no", "num", "number", "ref", "serial", "#"}
_BEINGS = (
    "account animal author case client cust customer device donor driver employee family household "
    "individual machine member participant patient person player respondent session speaker student "
    "subj subject user visitor volunteer writer"
)
_KINDS = (
    "brand cat category city class country county dept department genre industry language level model "
    "postal postcode province region sector segment state status type zip zipcode"
)
# From coarse to fine.
PARTS = {
    "year": "year yr yyyy",
    "quarter": "quarter qtr",
    "month": "month mnth mon mo",
    "week": "week wk",
    "day": "day dd dom doy",
    "hour": "hour hr hh",
}
_CLOCKS = {"time", "timestamp", "ts", "date", "datetime", "period", "epoch", "step", "t", "tick", "wave"}
_AXES = [("lon lng long longitude", "lat latitude"), ("easting east", "northing north"), ("x", "y")]


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#", name)) or ("",)


def words(name: Any) -> tuple[str, ...]:
    return _words(name) if isinstance(name, str) else ("",)


def names_identifier(name: Any) -> bool:
    """As "order_id", "userid", "Patient No" and "speaker" do."""
    said = words(name)
    last = said[-2] if said[-1] in {"name", "code", *_NUMBERINGS} and len(said) > 1 else said[-1]
    return last in _IDS or said[0] == "id" or last.removesuffix("id") in _BEINGS.split()


def marks_identifier(name: Any) -> bool:
    """Also "unit_no", though "floor_no" is a quantity."""
    return names_identifier(name) or words(name)[-1] in _NUMBERINGS


def is_a_kind(name: Any) -> bool:
    """Whether it names a fixed set of categories, which will recur in new rows: "state_id", "zip"."""
    return not set(words(name)).isdisjoint(_KINDS.split())


def date_part(name: Any) -> str | None:
    spoken = [part for word in words(name) for part in PARTS if word in PARTS[part].split()]
    return "weekday" if spoken[:2] in (["day", "week"], ["week", "day"]) else next(iter(spoken), None)


def event(name: Any) -> frozenset[str]:
    """What a part of a date is the date of: "YrSold" and "MoSold" have one, and "YearBuilt" another."""
    return frozenset(words(name)) - {"of", "number", *" ".join(PARTS.values()).split()}


def tells_time(name: Any) -> bool:
    return date_part(name) is not None or not _CLOCKS.isdisjoint(words(name))


def tells_birth(name: Any) -> bool:
    return any(word.startswith(("birth", "born", "dob")) for word in words(name))


def are_plain_axes(name: Any) -> bool:
    """Whether it is an "x", which may be anything but a place."""
    return "x" in words(name)


def axis(name: Any) -> tuple[tuple[Any, ...], int] | None:
    """For a coordinate: what its partner's name has in common with it, and 0 for east or 1 for north."""
    said = words(name)
    for system, axes in enumerate(_AXES):
        for direction, spellings in enumerate(axes):
            if len(rest := [word for word in said if word not in spellings.split()]) < len(said):
                return (system, *rest), direction
    return None
