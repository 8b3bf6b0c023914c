"""Plans that are refused before they are built."""

from foldwise.errors import InputError
from foldwise.text import counted

_MOST_REPEATS = 10_000
_MOST_LABELS = 10**10  # a byte each
_MOST_SPLITS = 1_000_000


def check_repeats(repeats: int, rows: int) -> None:
    most = min(_MOST_REPEATS, _MOST_LABELS // rows)
    if repeats > most:
        raise InputError(
            f"Cannot make {repeats:,} repeats of {counted(rows, 'row')}: the limit is {most:,}. "
            "Use fewer; past 10 or so they barely move the score."
        )


def check_splits(name: str, splits: int, rows: int) -> None:
    """A split for each row is always allowed, for leave-one-out."""
    if splits > max(_MOST_SPLITS, rows):
        raise InputError(
            f"{name} makes {splits:,} splits, and the limit is {_MOST_SPLITS:,}. Use fewer, or cv=5."
        )
