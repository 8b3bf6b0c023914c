"""What a column's name suggests. It is only ever a second signal, beside a statistic."""

import re
from functools import lru_cache
from typing import Any

_IDS = {"id", "ids", "uid", "uuid", "guid", "identifier", "pid", "sid", "cid", "hhid", "mrn"}
_NUMBERINGS = {"key", "nbr", "nr", "no", "num", "number", "ref", "serial", "#"}
_BEINGS = (
    "account acct animal athlete author borrower buyer case child client cow cust customer device donor "
    "driver employee family guest household individual machine member mouse participant patient person "
    "player rat respondent session speaker student subj subject subscriber user visitor volunteer writer"
)
_KINDS = (
    "brand cat category channel city class color colour country county currency dept department diagnosis "
    "district education ethnicity genre grade industry job kind language level make method model nationality "
    "occupation postal postcode province reason region sector segment size state status type zip zipcode"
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
_CLOCKS = "created date datetime dt epoch period step t tick time timestamp ts updated wave"
_AXES = [("lon lng long longitude", "lat latitude"), ("easting east", "northing north"), ("x", "y")]


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#", name)) or ("",)


def words(name: Any) -> tuple[str, ...]:
    return _words(name) if isinstance(name, str) else ("",)


def names_identifier(name: Any) -> bool:
    """As "order_id", "userid", "Patient No" and "speaker" do, and "visits_per_user" does not."""
    said = words(name)
    return said[-1] in _IDS or said[0] == "id" or _names_being(said)


def _names_being(said: tuple[str, ...]) -> bool:
    """A being by itself, or with a word that makes it a label."""
    *before, last = said
    if before and last in {"name", "code", *_IDS, *_NUMBERINGS}:
        return before[-1] in _BEINGS.split() or before[-1] in _IDS
    if last.endswith("id"):
        return last.removesuffix("id").endswith(tuple(_BEINGS.split()))
    return not before and last in _BEINGS.split()


def marks_identifier(name: Any) -> bool:
    """Also "unit_no", though "floor_no" is a quantity."""
    return names_identifier(name) or words(name)[-1] in _NUMBERINGS


def is_a_kind(name: Any) -> bool:
    """Whether it names a fixed set of categories, which will recur in new rows: "state_id", "zip"."""
    return not set(words(name)).isdisjoint(_KINDS.split()) and not _names_being(words(name))


def date_part(name: Any) -> str | None:
    spoken = [part for word in words(name) for part in PARTS if word in PARTS[part].split()]
    return "weekday" if spoken[:2] in (["day", "week"], ["week", "day"]) else next(iter(spoken), None)


def event(name: Any) -> frozenset[str]:
    """What a part of a date is the date of: "YrSold" and "MoSold" have one, and "YearBuilt" another."""
    return frozenset(words(name)) - {"of", "number", *" ".join(PARTS.values()).split()}


def tells_time(name: Any) -> bool:
    stamped = words(name)[1:][-1:] == ("at",)  # "paid_at"
    return date_part(name) is not None or not set(words(name)).isdisjoint(_CLOCKS.split()) or stamped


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
