import io
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

from foldwise.cli import main


def invoke(words):
    """Runs the command in this process."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main(list(map(str, words)))
    stdout, stderr = out.getvalue(), err.getvalue()
    return SimpleNamespace(exit_code=status, stdout=stdout, stderr=stderr, output=stderr + stdout)
