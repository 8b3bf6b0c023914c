"""Equal warnings, shown once with their count."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from foldwise.errors import StoreWarning

_CROSSTALK = "`sklearn.utils.parallel.delayed` should be used with"


@contextmanager
def without_crosstalk() -> Iterator[None]:
    """scikit-learn empties the process's warning filters for a moment in its parallel loops. A fit in
    another thread that looks just then warns, wrongly, that it was set up badly.
    """
    show = warnings.showwarning

    def sift(message: Warning | str, *rest: Any) -> None:
        if not str(message).startswith(_CROSSTALK):
            show(message, *rest)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _CROSSTALK)
        warnings.showwarning = sift  # type: ignore[assignment]
        yield


@contextmanager
def merged_warnings() -> Iterator[None]:
    """They are held until the end, but for the store's: a full disk is best known while it can be mended."""
    caught: list[tuple[type[Warning], str]] = []
    show, over = warnings.showwarning, False

    def hold(message: Warning | str, category: type[Warning], *where: Any) -> None:
        # A thread that outlasts this block puts `hold` back in place as it leaves a `catch_warnings`.
        if over or category is StoreWarning:
            show(message, category, *where)
        else:
            caught.append((category, str(message)))

    try:
        with warnings.catch_warnings(action="always", append=True):
            warnings.showwarning = hold  # type: ignore[assignment]
            yield
    finally:
        over = True
        for (category, message), count in Counter(caught).items():
            counted = message if count == 1 else f"{message.rstrip()} ({count:,} times)"
            try:
                warning = category(counted)
            except TypeError:  # a class of warning with arguments of its own
                warning = UserWarning(counted)
            warnings.warn(warning, stacklevel=2)
