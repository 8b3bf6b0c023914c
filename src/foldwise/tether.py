"""What a worker process does first. It imports next to nothing, so that it holds from the very start."""

import os
import signal
from contextlib import suppress
from threading import Thread
from typing import Any


def tether(line: Any) -> None:
    """End when the parent does, however that ends: `line` is a pipe whose other end only the parent holds."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            line.recv()
        os._exit(1)

    # A terminal sends Ctrl-C to every process, and it is for the parent to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
