"""One splitter for each idea. They are plain values: groups, strata and time come from the study."""

from dataclasses import KW_ONLY, dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

from foldwise.data.spans import read_span
from foldwise.errors import InputError
from foldwise.text import quote


class Splitter:
    """What `cv=` takes from foldwise itself."""


@dataclass(frozen=True)
class kfold(Splitter):
    """Every row is validated once in each repeat. Stratified, with groups kept whole.

    `repeats=None` is 3 under 2,000 rows, and otherwise 1.
    """

    k: int = 5
    _: KW_ONLY
    repeats: int | None = None
    shuffle: bool = True
    stratify: bool = True

    def __post_init__(self) -> None:
        _whole(self.k, "The number of folds", 2)
        if self.repeats is not None:
            _whole(self.repeats, "repeats", 1)
            if self.repeats > 1 and not self.shuffle:
                raise InputError(
                    f"repeats is {self.repeats}, but unshuffled folds are the same each time. "
                    "Use repeats=1, or shuffle=True."
                )


@dataclass(frozen=True)
class holdout(Splitter):
    """One validation split, for models too costly to fit k times."""

    share: float | str = 0.2
    _: KW_ONLY
    repeats: int = 1

    def __post_init__(self) -> None:
        read_share(self.share, "The holdout share")
        _whole(self.repeats, "repeats", 1)


@dataclass(frozen=True)
class leave_one_out(Splitter):
    """One row, or one group, at a time."""


@dataclass(frozen=True)
class walk_forward(Splitter):
    """Train on the past and validate on what follows, k times.

    Training expands, or slides in a `window`. With `period="1mo"` the last k calendar months are validated.
    """

    k: int = 5
    _: KW_ONLY
    window: Any = None
    period: Any = None

    def __post_init__(self) -> None:
        _whole(self.k, "The number of folds", 1)
        for role, value in (("window", self.window), ("period", self.period)):
            if value is not None and read_span(value, role) is None:
                raise InputError(f"{role} is {quote(value)}. Give a length above 0, or leave it out.")


@dataclass(frozen=True)
class purged(Splitter):
    """Blocks of time, each validated once, with the rows whose labels overlap it left out of training.

    The `embargo` leaves out a further stretch after the block.
    """

    k: int = 5
    _: KW_ONLY
    embargo: Any = None

    def __post_init__(self) -> None:
        _whole(self.k, "The number of folds", 2)
        read_span(self.embargo, "embargo")


@dataclass(frozen=True, eq=False)
class spatial(Splitter):
    """Square blocks of space, with no training row within `buffer` of a validated one.

    `x` and `y` are column names or arrays; `size` and `buffer` are in their unit.
    """

    x: Any
    y: Any
    _: KW_ONLY
    size: float
    k: int = 5
    buffer: float = 0

    def __post_init__(self) -> None:
        _whole(self.k, "The number of folds", 2)
        if not (isinstance(self.size, Real) and 0 < self.size < inf):
            raise InputError(f"size is {self.size!r}. Give a block's side as a number above 0.")
        if not (isinstance(self.buffer, Real) and 0 <= self.buffer < inf):
            raise InputError(f"buffer is {self.buffer!r}. Give a distance of 0 or more.")


def is_own_cv(cv: Any) -> bool:
    """Whether foldwise is to make the folds, as against taking them from elsewhere."""
    return cv is None or isinstance(cv, Splitter | Real)


def read_share(value: Any, role: str) -> float:
    """0.2, "0.2" or "20%"."""
    text = str(value).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise InputError(f'{role} is {quote(value)}. Give a share between 0 and 1, such as 0.2 or "20%".')
    return share


def _whole(value: Any, role: str, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        hint = f" For one split that validates this share, use fw.holdout({value})."
        share = isinstance(value, float) and 0 < value < 1
        raise InputError(
            f"{role} is {value!r}. Give a whole number of {least} or more.{hint if share else ''}"
        )
