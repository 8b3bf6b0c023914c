"""Equal warnings, shown once with their count."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from foldwise.errors import StoreWarning


@contextmanager
def merged_warnings() -> Iterator[None]:
    """They are held until the end, but for the store's: a full disk is best known while it can be mended."""
    caught: list[tuple[type[Warning], str]] = []
    show = warnings.showwarning

    def hold(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if category is StoreWarning:
            show(message, category, *where)
        else:
            caught.append((category, str(message)))

    try:
        with warnings.catch_warnings(action="always", append=True):
            warnings.showwarning = hold  # type: ignore[assignment]
            yield
    finally:
        for (category, message), count in Counter(caught).items():
            counted = message if count == 1 else f"{message.rstrip()} ({count:,} times)"
            try:
                warning = category(counted)
            except TypeError:  # a class of warning with arguments of its own
                warning = UserWarning(counted)
            warnings.warn(warning, stacklevel=2)
