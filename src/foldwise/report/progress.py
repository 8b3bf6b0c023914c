"""A progress bar on standard error, for work that lasts."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer
from time import monotonic
from typing import TYPE_CHECKING, Any

from foldwise.text import plain

if TYPE_CHECKING:
    from rich.progress import Progress

_AFTER = 1.0  # seconds. Work that ends sooner does not pay for importing Rich's display.


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Gives a function to call with the fits done and due; None where no one is watching."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    bar: Progress | None = None
    counts: dict[str, Any] = {"total": None}
    began = monotonic()

    def show() -> None:
        nonlocal bar
        made = _bar()
        made.add_task(plain(label), **counts)
        made.tasks[0].start_time = began
        bar = made
        bar.start()

    def update(done: int, total: int) -> None:
        counts.update(completed=done, total=total)
        if bar:
            bar.update(bar.task_ids[0], **counts)

    timer = Timer(_AFTER, show)
    timer.start()
    try:
        yield update
    finally:
        timer.cancel()
        timer.join()
        if bar:
            bar.stop()


def _bar() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("fits"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        get_time=monotonic,
    )
