"""What a column's name suggests. It is only ever a second signal, beside a statistic."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from foldwise.text import name_words

_IDS = {"id", "ids", "uid", "uuid", "guid", "identifier", "pid", "sid", "cid", "hhid", "mrn"}
_NUMBERINGS = {"key", "nbr", "nr", "no", "num", "number", "ref", "serial", "#"}
_ENTITIES = (
    "account acct animal athlete author borrower buyer case child client cow cust customer device donor "
    "driver employee family guest household individual machine member mouse participant patient person "
    "player rat respondent session speaker student subj subject subscriber user visitor volunteer writer"
)
_CATEGORIES = (
    "brand cat category channel city class color colour country county currency dept department diagnosis "
    "district education ethnicity genre grade industry job kind language level make method model nationality "
    "occupation postal postcode province reason region sector segment size state status type zip zipcode"
)
_DATE_PARTS = {
    "year": "year yr yyyy",
    "quarter": "quarter qtr",
    "month": "month mnth mon mo",
    "week": "week wk",
    "day": "day dd dom doy",
    "hour": "hour hr hh",
}
_PART_OF = {word: part for part, spellings in _DATE_PARTS.items() for word in spellings.split()}
_TIMES = "created date datetime dt epoch period step t tick time timestamp ts updated wave"
_AXES = [("lon lng long longitude", "lat latitude"), ("easting east", "northing north"), ("x", "y")]


@lru_cache(maxsize=4096)
def words(name: Hashable) -> tuple[str, ...]:
    return tuple(name_words(name) if isinstance(name, str) else ()) or ("",)


def names_identifier(name: Any) -> bool:
    """As "order_id", "userid", "Patient No" and "speaker" do, and "visits_per_user" does not."""
    said = words(name)
    return said[-1] in _IDS or said[0] == "id" or _names_entity(said)


def _names_entity(said: tuple[str, ...]) -> bool:
    """An entity by itself, or with a word that makes it a label."""
    *before, last = said
    if before and last in {"name", "code", *_IDS, *_NUMBERINGS}:
        return before[-1] in _ENTITIES.split() or before[-1] in _IDS
    if last.endswith("id"):
        return last.removesuffix("id").endswith(tuple(_ENTITIES.split()))
    return not before and last in _ENTITIES.split()


def marks_identifier(name: Any) -> bool:
    """A weaker sign, which takes in "unit_no" but also quantities such as "floor_no"."""
    return names_identifier(name) or words(name)[-1] in _NUMBERINGS


def names_category(name: Any) -> bool:
    """Whether it names a fixed set of categories, which will recur in new rows: "state_id", "zip"."""
    return not set(words(name)).isdisjoint(_CATEGORIES.split()) and not _names_entity(words(name))


def date_part(name: Any) -> str | None:
    spoken = [_PART_OF[word] for word in words(name) if word in _PART_OF]
    return "weekday" if spoken[:2] in (["day", "week"], ["week", "day"]) else next(iter(spoken), None)


def event(name: Any) -> frozenset[str]:
    """What a part of a date is the date of: "YrSold" and "MoSold" have one, and "YearBuilt" another."""
    return frozenset(words(name)) - {"of", "number", *_PART_OF}


def tells_time(name: Any) -> bool:
    stamped = words(name)[1:][-1:] == ("at",)  # "paid_at"
    return date_part(name) is not None or not set(words(name)).isdisjoint(_TIMES.split()) or stamped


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
