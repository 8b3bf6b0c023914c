"""What goes to standard error, and the exit status."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from io import TextIOWrapper
from typing import Any

from foldwise.cli.remedies import as_options
from foldwise.errors import FitError, FoldwiseError
from foldwise.text import plain, quote


def say(message: object) -> None:
    print("\n".join(map(plain, str(message).splitlines())), file=sys.stderr)


def exit_status(command: Callable[[], int | None]) -> int:
    """Status 1 for a model that failed and 2 for bad input, with the message and no traceback."""
    if isinstance(sys.stdout, TextIOWrapper):  # its encoding may lack "±", or the letters of a label
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            status = command() or 0
        sys.stdout.flush()
    except FoldwiseError as error:
        say(f"error: {as_options(str(error))}")
        return 1 if isinstance(error, FitError) else 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        if error.filename is None:
            raise
        say(f"error: Cannot use {quote(error.filename)}: {error.strerror}. Check the path, and the disk.")
        return 2
    return status


@contextmanager
def results_only() -> Iterator[None]:
    """Send what models print to standard error, from native code and from worker processes too."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")
