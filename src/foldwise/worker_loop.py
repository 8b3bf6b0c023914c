"""The life of a worker process. It imports next to nothing, to be tied to its parent from the start."""

import os
import pickle
import signal
import sys
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any


def answer_calls(parent: Any) -> None:
    """Make each pickled call that comes through the pipe, and send back its bytes, or none if it raises.

    An empty message ends the process in order. If the parent ends, however that comes, so does this at once.
    """
    calls: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                calls.put(parent.recv_bytes())
        os._exit(1)

    # A terminal sends Ctrl-C to every process, and it is for the parent to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=listen, daemon=True).start()
    while call := calls.get():
        answer = b""
        with suppress(BaseException):
            answer = pickle.loads(call)()
            sys.stdout.flush()
        parent.send_bytes(answer)
