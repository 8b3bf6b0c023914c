"""The commands and their options. A command's module is imported only when it is called."""

import gc
import re
import sys
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import fields
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

import foldwise
from foldwise.cli.console import exit_status
from foldwise.cli.options import Findings, FoldFile, Folds, Models, Output, Roles, Saved, Scored, Source
from foldwise.errors import InputError
from foldwise.text import quote, suggestion

# The function `commands.NAME.NAME` takes one of each group, and may return an exit status.
_COMMANDS: dict[str, tuple[str, list[Any]]] = {
    "run": (
        "Cross-validate one model on a table, or compare several.",
        [Source, Roles, Folds, Models, Output],
    ),
    "audit": ("Look for leaks, and say what each is worth.", [Source, Roles, Folds, Findings]),
    "split": (
        "Write the folds and the test set to a file that any tool can read.",
        [Source, Roles, Folds, FoldFile],
    ),
    "score": ("Score out-of-fold predictions that were made elsewhere.", [Source, Roles, Scored, Output]),
    "report": ("Show a saved result, or how far the runs in a store have come.", [Saved]),
    "demo": ("See plain folds flatter a model, on a made-up table.", []),
}
_NEEDED = {
    "run": "TABLE --target COL",
    "audit": "TABLE --target COL",
    "split": "TABLE -o FOLDS.csv",
    "score": "TABLE --target COL --cv FOLDS.csv --from PREDICTIONS.csv",
}


def main(words: Sequence[str] | None = None) -> int:
    """Run the command in `words`, or on the command line, and give its exit status."""
    return exit_status(lambda: _dispatch(words))


def _dispatch(words: Sequence[str] | None) -> int | None:
    parser = _parser()
    given, unknown = parser.parse_known_args(_with_command(sys.argv[1:] if words is None else words))
    if unknown:
        raise InputError(_unknown(unknown[0], given))
    if given.command is None:
        parser.print_help()
        return 2
    groups = _COMMANDS[given.command][1]
    options = [group(**{each.name: getattr(given, each.name) for each in fields(group)}) for group in groups]
    status: int | None = getattr(_load(f"foldwise.cli.commands.{given.command}"), given.command)(*options)
    return status


def _with_command(words: Sequence[str]) -> Sequence[str]:
    first, *rest = words or ["-h"]
    if first == "help":
        return _with_command([*rest, "--help"])
    if first in (*_COMMANDS, "-h", "--help", "--version"):
        return words
    remedy = "Put the command first. See --help." if first.startswith("-") else suggestion(first, _COMMANDS)
    raise InputError(f"There is no command {quote(first)}. {remedy}")


def _load(name: str) -> ModuleType:
    """Import with the garbage collector kept off the libraries' objects, now and at exit.

    They live as long as the process, and searching them takes a third of a small run.
    """
    if name not in sys.modules:
        gc.disable()
        try:
            import_module(name)
            gc.freeze()
        finally:
            gc.enable()
    return sys.modules[name]


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if wrong := re.fullmatch(r"argument (\S+): invalid (int|float) value: '(.*)'", message):
            kind = "whole number" if wrong[2] == "int" else "number"
            raise InputError(f"{wrong[1]} is {quote(wrong[3])}. Give a {kind}.")
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


class _Version(Action):
    """Unlike argparse's own, this looks the version up only when it is asked for."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        print(f"foldwise {foldwise.__version__}")
        parser.exit()


def _parser() -> ArgumentParser:
    parser = _Parser("foldwise", description="Cross-validation that gives the honest score by default.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", title="Commands", metavar="COMMAND")
    for name, (summary, groups) in _COMMANDS.items():
        usage = f"%(prog)s {_NEEDED[name]} [options]" if name in _NEEDED else None
        command = commands.add_parser(
            name, help=summary, description=summary, usage=usage, allow_abbrev=False
        )
        for group in groups:
            section = command.add_argument_group(group.__doc__)
            for option in fields(group):
                settings = {"default": option.default, **option.metadata}
                section.add_argument(*settings.pop("names", [_spelt(option.name)]), **settings)
    return parser


def _spelt(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _unknown(word: str, given: Namespace) -> str:
    if not word.startswith(("-", "–", "—")):  # a word processor turns hyphens into dashes
        remedy = "Put quotes around a name with spaces, or repeat the option."
        if vars(given).get("target", "no such option") is None:
            remedy = "Name the target with --target, and put quotes around a name with spaces."
        return f"{quote(word)} is one word too many. {remedy}"
    others = ("command", "version", "table", "folder", "files")
    known = (_spelt(name) for name in vars(given) if name not in others)
    nearest = suggestion(word := word.partition("=")[0], known)
    return f"There is no option {quote(word)} here. {nearest if nearest.endswith('?') else 'See --help.'}"
