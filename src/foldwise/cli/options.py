"""The options, in the groups that commands share. Nothing heavy is imported here, so `--help` is quick.

A group's docstring is its heading in the help, and a field `no_infer` is the option `--no-infer`.
"""

# ruff: noqa: RUF009 (each call gives a `field`)

from argparse import BooleanOptionalAction
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal


def _option(metavar: Any, text: str, default: Any = None, **more: Any) -> Any:
    """`more` goes to `add_argument`, but for `names`, which replace the field's own."""
    return field(default=default, metadata={"metavar": metavar, "help": text, **more})


def _repeated(metavar: str, text: str, **more: Any) -> Any:
    return _option(metavar, f"{text} May be repeated.", action="append", **more)


def _listed(metavar: str, text: str) -> Any:
    """For names that hold no comma themselves."""
    return _option(metavar, f"{text} May be repeated.", action="extend", type=_between_commas)


def _between_commas(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _flag(text: str) -> Any:
    return field(default=False, metadata={"help": text, "action": "store_true"})


@dataclass(frozen=True)
class Source:
    """Reading the table"""

    table: str = _option(
        "TABLE", "A CSV, Parquet, Feather or xlsx file; - is standard input.", names=["table"]
    )
    sheet: str | None = _option("NAME", "The workbook's sheet.")
    separator: str | None = _option("CHAR", "The character between fields.")
    decimal: str | None = _option("CHAR", "The decimal mark.")
    encoding: str | None = _option("NAME", "Such as utf-8 or cp1252.")
    date_order: str | None = _option(
        None, "Day or month first in 2/1/2024.", choices=["dmy", "mdy", "ymd"], type=str.lower
    )
    header: bool | None = field(
        default=None, metadata={"help": "Whether a row names the columns.", "action": BooleanOptionalAction}
    )
    header_line: int | None = _option("N", "The header's line, from 1.", type=int)


@dataclass(frozen=True)
class Roles:
    """What is true of the rows"""

    target: list[str] | None = _repeated("COL", 'What to predict; "last" is the last column.')
    group: list[str] | None = _repeated("COL", "Rows that belong together.")
    time: list[str] | None = _repeated("COL", "Order in time: a date, or a year, a month and a day.")
    horizon: str | None = _option("7d", "How long a label takes to become known.")
    weight: str | None = _option("COL", "Row weights, for fitting and scoring.")
    drop: list[str] | None = _repeated("COL", "Not a feature.")
    task: Literal["classification", "regression"] | None = _option(
        None, "Where the target could be either.", choices=["classification", "regression"], type=str.lower
    )
    positive: str | None = _option("LABEL", "The positive one of two classes.")
    no_infer: bool = _flag("Do not look for groups, time order, copies or leaks.")


@dataclass(frozen=True)
class Folds:
    """Folds"""

    cv: str | None = _option(
        "5", "A number of folds; loo, holdout, walk-forward, purged or spatial; or a fold file."
    )
    test: str | None = _option("20%", "The share to set aside before anything else.")
    seed: int = _option("N", "Fixes the splits and the models. Default: 0.", 0, type=int)
    folds: int | None = _option("N", "For walk-forward, purged and spatial.", type=int)
    repeats: int | None = _option("N", "For k-fold and holdout.", type=int)
    no_shuffle: bool = _flag("For k-fold: keep the rows' order.")
    no_stratify: bool = _flag("For k-fold: do not balance the target.")
    share: str | None = _option("20%", "For holdout: the share to validate on.")
    window: str | None = _option("90d", "For walk-forward: train on this much only.")
    period: str | None = _option("1mo", "For walk-forward: each fold's calendar period.")
    embargo: str | None = _option("3d", "For purged: time left out after each fold.")
    space: list[str] | None = _option(("X", "Y"), "For spatial: the coordinates.", nargs=2)
    size: float | None = _option("LENGTH", "For spatial: a block's side.", type=float)
    buffer: float | None = _option("LENGTH", "For spatial: the gap around validation.", type=float)


@dataclass(frozen=True)
class Models:
    """Models"""

    model: list[str] | None = _listed(
        "NAME", "baseline, linear, trees or FILE.py:NAME. Default: the first three."
    )
    tune: bool = _flag("Tune the built-in models, nested.")
    final: bool = _flag("Score the winner on the test set.")
    learning_curve: bool = _flag("The winner's score by training size.")
    validation_curve: str | None = _option("NAME=1,10,100", "The winner's score by one parameter.")
    permutations: int | None = _option("N", "Test the winner against N shuffles.", type=int)
    jobs: int | None = _option("N", "Cores to use. Default: all.", type=int)
    store: Path | None = _option("DIR", "Keep finished work here, and resume.", type=Path)
    scheduler: str | None = _option("ADDRESS", "Fit on this Dask cluster.")


@dataclass(frozen=True)
class Output:
    """Scores and output"""

    metric: list[str] | None = _listed("NAME", "The first decides.")
    interval: Literal["default", "corrected_t"] = _option(
        None, "The kind of interval.", "default", choices=["default", "corrected_t"]
    )
    by: str | None = _option("COL", "Also score within each value of this column.")
    predictions: Path | None = _option("OUT.csv", "Write the winner's predictions.", type=Path)
    report: Path | None = _option("OUT.html", "Write a report.", type=Path)
    json: bool = _flag("Print one JSON object.")


@dataclass(frozen=True)
class Findings:
    """Findings"""

    json: bool = _flag("Print one JSON object.")
    fail_on: str | None = _option("leak", "Exit with 1 on such a finding.")


@dataclass(frozen=True)
class FoldFile:
    """The fold file"""

    out: Path = _option("FOLDS.csv", "The file to write.", type=Path, required=True, names=["-o", "--out"])
    id: str | None = _option("COL", "Key the rows by this column, so that their order may change.")


@dataclass(frozen=True)
class Scored:
    """Predictions made elsewhere"""

    cv: str = _option("FOLDS.csv", "The fold file that they follow.", required=True)
    files: list[str] = _repeated(
        "PREDICTIONS.csv", "One model's predictions.", required=True, names=["--from"], dest="files"
    )


@dataclass(frozen=True)
class Saved:
    """What was saved"""

    folder: Path = _option("DIR", "A saved result, or a store.", type=Path, names=["folder"])
    out: Path | None = _option("OUT.html", "Write a report too.", type=Path, names=["-o", "--out"])
