"""Opening a saved result, or the latest runs in a store, finished or not."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import NoReturn

from foldwise.errors import InputError
from foldwise.report import phrases, terminal
from foldwise.results.comparison import Comparison
from foldwise.results.finding import Finding
from foldwise.results.result import Result
from foldwise.results.saved.folder import Incomplete, read
from foldwise.store import Store
from foldwise.store.files import Damaged
from foldwise.store.runs import RESULT, Run, Stage, latest_runs, stage_of
from foldwise.text import counted, listed, plain, quote

_RESUME = "To finish, make the same call with the same store: what was kept is not fitted again."


@dataclass(frozen=True, repr=False)
class Unfinished:
    """A store in which some run has stopped early, or is still going. Such a run has no score."""

    setting: tuple[str, ...]
    missing: tuple[str, ...]  # a sentence or two for each such run
    finished: Result | Comparison | None  # the other models on the same folds

    def __getitem__(self, name: str) -> NoReturn:
        raise InputError(f"{' '.join(self.missing)} {_RESUME}")

    def __repr__(self) -> str:
        head = terminal.paragraph([*self.missing, _RESUME])
        if self.finished is None:
            return terminal.join(head, terminal.paragraph(self.setting))
        return terminal.join(head, f"What has finished:\n{self.finished!r}")

    def report(self, path: str | PathLike[str]) -> Path:
        """Write one HTML file, which starts with what is missing."""
        from foldwise.report.markup import page_path, write_page

        missing = [*self.missing, _RESUME]
        if self.finished is None:
            return write_page(page_path(path), "unfinished.html", missing=missing, setting=self.setting)
        finding = Finding("unfinished", (), " ".join(missing), leads=True)
        return _flagged(self.finished, finding).report(path)


def _flagged(shown: Result | Comparison, finding: Finding) -> Result | Comparison:
    if isinstance(shown, Result):
        return replace(shown, findings=(finding, *shown.findings))
    return replace(shown, results={name: _flagged(shown[name], finding) for name in shown})  # type: ignore[misc]


def load(path: str | PathLike[str]) -> Result | Comparison | Unfinished:
    """Open what `result.save` or `comparison.save` wrote, or the latest runs in a store. No code is run."""
    return load_with_test(path)[0]


def load_with_test(path: str | PathLike[str]) -> tuple[Result | Comparison | Unfinished, Result | None]:
    """Of a store, also the latest look at the test set, unless that is all there is."""
    folder = Path(path).expanduser()
    try:
        return _opened(folder.parent if folder.name == RESULT else folder)
    except OSError as error:
        raise InputError(
            f"Cannot read {quote(error.filename or folder)}: {error.strerror}. "
            "Check the path and its permissions."
        ) from error


def _opened(folder: Path) -> tuple[Result | Comparison | Unfinished, Result | None]:
    store = Store(folder)
    if (folder / RESULT).is_file():
        return read(folder), None
    if not store.check() and not (folder / "runs").is_dir():
        fact = "holds no saved result and is no store" if folder.is_dir() else "is not a folder"
        raise InputError(f"{quote(folder)} {fact}. Name the folder that save or the store was given.")
    if not (runs := latest_runs(store)):
        raise InputError(
            f"The store {quote(folder)} has no run to show. Run or compare models with it first."
        )
    return _latest(runs)


def _latest(runs: list[tuple[Run, Path]]) -> tuple[Result | Comparison | Unfinished, Result | None]:
    same_data = [pair for pair in runs if pair[0].data == runs[-1][0].data]
    tests = [pair for pair in same_data if pair[0].test][-1:]
    validated = [pair for pair in same_data if not pair[0].test]
    validated = [pair for pair in validated if pair[0].plan == validated[-1][0].plan]
    opened = [(run, _result(run, folder)) for run, folder in validated + tests]
    results = {run.name: each for run, each in opened if isinstance(each, Result) and not run.test}
    test = next((each for run, each in opened if isinstance(each, Result) and run.test), None)
    shown, test = (_together(results, len(runs) - len(opened)), test) if results else (test, None)
    if missing := tuple(each for _, each in opened if isinstance(each, str)):
        return Unfinished(tuple(opened[0][0].setting), missing, shown), test
    assert shown is not None
    return shown, test


def _together(results: dict[str, Result], others: int) -> Result | Comparison:
    """Those that share the latest one's primary metric."""
    metric = [*results.values()][-1].primary.name
    shared = {name: result for name, result in results.items() if metric in result}
    if others := others + len(results) - len(shared):
        note = f"Not shown: {counted(others, 'earlier run')} in the store, with other data, folds or metrics."
        shared = {name: replace(result, notes=(*result.notes, note)) for name, result in shared.items()}
    return Comparison.of(shared) if len(shared) > 1 else next(iter(shared.values()))


def _result(run: Run, folder: Path) -> Result | str:
    """Or why there is none."""
    name = f"The test of {plain(run.name)}" if run.test else plain(run.name)
    if not (folder / RESULT).is_file():
        return f"{name} has not finished, and has no score. {_progress(run, stage_of(folder))}"
    try:
        result = read(folder)
    except (Damaged, Incomplete):
        return f"{name} has no score, since its result in the store is damaged."
    assert isinstance(result, Result)
    return result


def _progress(run: Run, stage: Stage | None) -> str:
    if stage is None:
        return "It has not begun."
    if stage.tuning:
        step = f"{stage.done:,} of {counted(stage.due, 'fit')}"
        return f"Its search is {step} into a step, and no outer fold is scored."
    scores = listed((phrases.number(stage.folds[split]) for split in sorted(stage.folds, key=int)), most=20)
    so_far = f", with these {plain(run.metric)} scores, which are not final: {scores}" if scores else ""
    return f"Done: {stage.done:,} of {counted(run.splits, 'fold')}{so_far}."
