"""`foldwise report`."""

from foldwise.cli.options import Output, Saved
from foldwise.cli.outcome import Outcome, show
from foldwise.cli.remedies import as_options
from foldwise.cli.writing import require_writable
from foldwise.results import Comparison
from foldwise.results.saved.stored import Unfinished, load_with_test


def report(saved: Saved) -> None:
    out = saved.out
    if out:
        from foldwise.report.markup import page_path

        require_writable([page_path(out)], [])
    shown, test = load_with_test(saved.folder)
    if isinstance(shown, Unfinished):
        print(shown)
        if out:
            shown.report(out)
        return
    best, comparison = (shown[shown.best], shown) if isinstance(shown, Comparison) else (shown, None)
    show(Outcome(best, comparison, test=test), Output())
    if out:
        from foldwise.report.page import write_report

        write_report(shown, out, test=test, reword=as_options)
