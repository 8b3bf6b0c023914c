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
        roles.target and [_target(name, table) for name in roles.target],
        group=roles.group or None,
        time=roles.time or None,
        horizon=roles.horizon,
        weight=roles.weight,
        drop=roles.drop,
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


def _target(name: str, table: pd.DataFrame) -> Any:
    named = any(str(column).casefold() == "last" for column in table.columns)
    return table.columns[-1] if name.casefold() == "last" and not named else name
