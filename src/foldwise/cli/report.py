"""`foldwise report`."""

from pathlib import Path

from foldwise.cli.console import as_options
from foldwise.cli.options import Output
from foldwise.cli.outcome import Outcome, show
from foldwise.cli.writing import require_writable
from foldwise.report import terminal
from foldwise.results import Comparison
from foldwise.results.saved.stored import Unfinished, load_with_test
from foldwise.text import plain


def report(folder: Path, out: Path | None) -> None:
    from foldwise.report.page import check_name, write_report

    if out:
        check_name(out)
        require_writable([out], [])
    shown, test = load_with_test(folder)
    if isinstance(shown, Unfinished):
        print(shown)
        if out:
            shown.report(out)
        return
    if isinstance(shown, Comparison):
        outcome = Outcome(name=shown.best, best=shown[shown.best], comparison=shown)
    else:
        outcome = Outcome(name=shown.name, best=shown)
    show(outcome, Output())
    if test:
        print(f"\n{plain(test.name)}, on the test set:\n{terminal.scores(test, as_options)}")
    if out:
        write_report(shown, out, test=test, reword=as_options)
