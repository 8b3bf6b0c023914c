"""The life of a worker process. It imports next to nothing, to be tied to its parent from the start."""

import os
import pickle
import signal
import sys
from contextlib import suppress
from multiprocessing import active_children
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

_UNUSED = 300  # seconds without a call, after which the memory is worth more than a warm start


def answer_calls(parent: Any) -> None:
    """Make each pickled call that comes through the pipe, and send back any bytes that it returns.

    A call that raises is answered with an empty message. An empty message from the parent, or a long silence,
    ends the process in order. If the parent ends, however that comes, so does this at once.
    """
    calls: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                calls.put(parent.recv_bytes())
        _end_children()
        os._exit(1)

    # A terminal sends Ctrl-C to every process, and it is for the parent to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=listen, daemon=True).start()
    with suppress(Empty, ConnectionError):
        while call := calls.get(timeout=_UNUSED):
            answer = b""
            with suppress(BaseException):
                answer = pickle.loads(call)()
                sys.stdout.flush()
            if answer is not None:
                parent.send_bytes(answer)
    with suppress(OSError):
        parent.send_bytes(b"")  # no call will be answered now, however long the end takes
    _end_children()


def _end_children() -> None:
    """Such as a model's own joblib workers, which would wait for more work, and hold up the exit."""
    for child in active_children():
        child.terminate()
