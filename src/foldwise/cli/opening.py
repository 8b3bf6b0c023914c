"""From the options that commands share to a table and a study."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from foldwise.cli.console import say
from foldwise.cli.options import Folds, Roles, Source
from foldwise.cli.splitters import choose_cv
from foldwise.errors import InputError
from foldwise.study import Study
from foldwise.tables import read_table


def open_study(source: Source, roles: Roles, folding: Folds, *, scored: bool = True, **options: Any) -> Study:
    if scored and not roles.target:
        raise InputError("No target is named. Add --target COL, or --target last for the last column.")
    cv = choose_cv(folding)
    table = read_source(source)
    return Study(
        table,
        roles.target and [_target(name, table) for name in _columns(roles.target, table)],
        group=_columns(roles.group, table) or None,
        time=_columns(roles.time, table) or None,
        horizon=roles.horizon,
        weight=roles.weight,
        drop=_columns(roles.drop, table),
        task=roles.task,
        positive=roles.positive,
        infer=not roles.no_infer,
        cv=cv,
        test=folding.test,
        seed=folding.seed,
        **options,
    )


def read_source(source: Source) -> pd.DataFrame:
    """The table, once standard error has been told how it was read."""
    options = asdict(source)
    if (line := options.pop("header_line")) is not None:
        options["header"] = line
    table = read_table(options.pop("table"), **options)
    say(table.attrs.pop("account"))
    return table


def _columns(given: list[str] | None, table: pd.DataFrame) -> list[str]:
    """Commas part several names, unless the whole is a column's name."""
    return [name for text in given or [] for name in ([text] if _has(table, text) else text.split(","))]


def _target(name: str, table: pd.DataFrame) -> Any:
    return table.columns[-1] if name.casefold() == "last" and not _has(table, name) else name


def _has(table: pd.DataFrame, name: str) -> bool:
    return any(str(column).casefold() == name.strip().casefold() for column in table.columns)
