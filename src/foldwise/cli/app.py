"""The commands. Each imports its work only when it is called."""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

import foldwise
from foldwise.cli.console import reporting_errors
from foldwise.cli.options import Folds, Models, Output, Roles, Source

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def main() -> None:
    app(prog_name="foldwise")


@contextmanager
def _importing() -> Iterator[None]:
    """Keep the garbage collector off the libraries' objects, now and at exit.

    They live as long as the process, and searching them takes a third of a small run.
    """
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # a later command in this process finds them loaded
            gc.freeze()
        gc.enable()


def _command(function: Callable[..., None]) -> Callable[..., None]:
    """Register a command, with each parameter that is a dataclass spread out into its options."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    spread = [each for p in own for each in (members[p.name].values() if p.name in groups else [p])]

    @wraps(function)
    def call(**given: Any) -> None:
        gathered = {
            name: groups[name](**{key: given.pop(key) for key in keys}) for name, keys in members.items()
        }
        with reporting_errors():
            function(**gathered, **given)

    call.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in spread])  # type: ignore[attr-defined]
    call.__annotations__ = {p.name: p.annotation for p in spread}
    return app.command()(call)


def _version(asked: bool) -> None:
    if asked:
        print(f"foldwise {foldwise.__version__}")
        raise typer.Exit


@app.callback()
def _foldwise(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_version)] = False,
) -> None:
    """Cross-validation that gives the honest score by default."""


@_command
def run(source: Source, roles: Roles, folding: Folds, models: Models, output: Output) -> None:
    """Cross-validate one model on a table, or compare several."""
    with _importing():
        from foldwise.cli.commands.run import run

    run(source, roles, folding, models, output)


@_command
def audit(
    source: Source,
    roles: Roles,
    folding: Folds,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    fail_on: Annotated[
        str | None, typer.Option(help="Exit with 1 on such a finding.", metavar="leak")
    ] = None,
) -> None:
    """Look for leaks, and say what each is worth."""
    with _importing():
        from foldwise.cli.commands.audit import audit

    audit(source, roles, folding, json, fail_on)


@_command
def split(
    source: Source,
    roles: Roles,
    folding: Folds,
    out: Annotated[Path, typer.Option("-o", "--out", help="The file to write.", metavar="FOLDS.csv")],
    id: Annotated[str | None, typer.Option(help="Key the rows by this column.", metavar="COL")] = None,
) -> None:
    """Write the folds and the test set to a file that any tool can read."""
    with _importing():
        from foldwise.cli.commands.split import split

    split(source, roles, folding, out, id)


@_command
def score(
    source: Source,
    roles: Roles,
    output: Output,
    cv: Annotated[str, typer.Option(help="The fold file that the predictions follow.", metavar="FOLDS.csv")],
    files: Annotated[
        list[str], typer.Option("--from", help="Repeat it to compare.", metavar="PREDICTIONS.csv")
    ],
) -> None:
    """Score out-of-fold predictions that were made elsewhere."""
    with _importing():
        from foldwise.cli.commands.score import score

    score(source, roles, cv, files, output)


@_command
def report(
    folder: Annotated[Path, typer.Argument(help="A saved result, or a store.", metavar="DIR")],
    out: Annotated[
        Path | None, typer.Option("-o", "--out", help="Write a report too.", metavar="OUT.html")
    ] = None,
) -> None:
    """Show a saved result, or how far the runs in a store have come."""
    with _importing():
        from foldwise.cli.commands.report import report

    report(folder, out)


@_command
def demo() -> None:
    """See plain folds flatter a model, on a made-up table."""
    with _importing():
        from foldwise.cli.commands.demo import demo

    demo()
