"""The options, in the groups that commands share. Nothing heavy is imported here, so `--help` is quick."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer


def _option(panel: str, text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


def _file(text: str, *names: str, metavar: str | None = None) -> Any:
    return _option("Reading the table", text, *names, metavar=metavar)


def _rows(text: str, *names: str, metavar: str | None = "COL") -> Any:
    return _option("What is true of the rows", text, *names, metavar=metavar)


def _folds(text: str, *names: str, metavar: str | None = None) -> Any:
    return _option("Folds", text, *names, metavar=metavar)


def _models(text: str, *names: str, metavar: str | None = None) -> Any:
    return _option("Models", text, *names, metavar=metavar)


def _output(text: str, *names: str, metavar: str | None = None) -> Any:
    return _option("Scores and output", text, *names, metavar=metavar)


@dataclass(frozen=True)
class Source:
    table: Annotated[str, typer.Argument(help="A CSV, Parquet, Feather or xlsx file; - is standard input.")]
    sheet: Annotated[str | None, _file("The workbook's sheet.", metavar="NAME")] = None
    separator: Annotated[str | None, _file("The character between fields.", metavar="CHAR")] = None
    decimal: Annotated[str | None, _file("The decimal mark.", metavar="CHAR")] = None
    encoding: Annotated[str | None, _file("Such as utf-8 or cp1252.", metavar="NAME")] = None
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, _file("Day or month first in 2/1/2024.")] = (
        None
    )
    header: Annotated[
        bool | None, _file("Whether the first row names the columns.", "--header/--no-header")
    ] = None
    header_line: Annotated[int | None, _file("The header's line, from 1.", metavar="N")] = None


@dataclass(frozen=True)
class Roles:
    target: Annotated[
        list[str] | None, _rows('What to predict; "last" is the last column. May be repeated.')
    ] = None
    group: Annotated[list[str] | None, _rows("Rows that belong together. May be repeated.")] = None
    time: Annotated[list[str] | None, _rows("Order in time. May be repeated: year, month, day.")] = None
    horizon: Annotated[str | None, _rows("How long a label takes to become known.", metavar="7d")] = None
    weight: Annotated[str | None, _rows("Row weights, for fitting and scoring.")] = None
    drop: Annotated[list[str] | None, _rows("Not a feature. May be repeated.")] = None
    task: Annotated[
        Literal["classification", "regression"] | None,
        _rows("Where the target could be either.", metavar=None),
    ] = None
    positive: Annotated[str | None, _rows("The positive one of two classes.", metavar="LABEL")] = None
    no_infer: Annotated[
        bool, _rows("Do not look for groups, time order, copies or leaks.", "--no-infer", metavar=None)
    ] = False


@dataclass(frozen=True)
class Folds:
    cv: Annotated[
        str | None,
        _folds(
            "A number of folds; loo, holdout, walk-forward, purged or spatial; or a fold file.", metavar="5"
        ),
    ] = None
    test: Annotated[str | None, _folds("The share to set aside before anything else.", metavar="20%")] = None
    seed: Annotated[int, _folds("Fixes the splits and the models. Default: 0.", metavar="N")] = 0
    folds: Annotated[int | None, _folds("For walk-forward, purged and spatial.", metavar="N")] = None
    repeats: Annotated[int | None, _folds("For k-fold and holdout.", metavar="N")] = None
    no_shuffle: Annotated[bool, _folds("For k-fold: keep the rows' order.", "--no-shuffle")] = False
    no_stratify: Annotated[bool, _folds("For k-fold: do not balance the target.", "--no-stratify")] = False
    share: Annotated[str | None, _folds("For holdout: the share to validate on.", metavar="20%")] = None
    window: Annotated[str | None, _folds("For walk-forward: train on this much only.", metavar="90d")] = None
    period: Annotated[str | None, _folds("For walk-forward: each fold's calendar period.", metavar="1mo")] = (
        None
    )
    embargo: Annotated[str | None, _folds("For purged: time left out after each fold.", metavar="3d")] = None
    space: Annotated[tuple[str, str] | None, _folds("For spatial: the coordinates.", metavar="X Y")] = None
    size: Annotated[float | None, _folds("For spatial: a block's side.", metavar="LENGTH")] = None
    buffer: Annotated[float | None, _folds("For spatial: the gap around validation.", metavar="LENGTH")] = (
        None
    )


@dataclass(frozen=True)
class Models:
    model: Annotated[
        list[str] | None,
        _models(
            "baseline, linear, trees or FILE.py:NAME. May be repeated. Default: the first three.",
            metavar="NAME",
        ),
    ] = None
    tune: Annotated[bool, _models("Tune the built-in models, nested.", "--tune")] = False
    final: Annotated[bool, _models("Score the winner on the test set.", "--final")] = False
    learning_curve: Annotated[bool, _models("The winner's score by training size.", "--learning-curve")] = (
        False
    )
    validation_curve: Annotated[
        str | None, _models("The winner's score by one parameter.", metavar="NAME=1,10,100")
    ] = None
    permutations: Annotated[int | None, _models("Test the winner against N shuffles.", metavar="N")] = None
    jobs: Annotated[int | None, _models("Cores to use. Default: all.", metavar="N")] = None
    store: Annotated[Path | None, _models("Keep finished work here, and resume.", metavar="DIR")] = None
    scheduler: Annotated[str | None, _models("Fit on this Dask cluster.", metavar="ADDRESS")] = None


@dataclass(frozen=True)
class Output:
    metric: Annotated[list[str] | None, _output("May be repeated; the first decides.", metavar="NAME")] = None
    interval: Annotated[Literal["default", "corrected_t"], _output("The kind of interval.")] = "default"
    by: Annotated[str | None, _output("Also score within each value of this column.", metavar="COL")] = None
    predictions: Annotated[Path | None, _output("Write the winner's predictions.", metavar="OUT.csv")] = None
    report: Annotated[Path | None, _output("Write a report.", metavar="OUT.html")] = None
    json: Annotated[bool, _output("Print one JSON object.", "--json")] = False
