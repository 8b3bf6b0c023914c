"""The line that `verbose` above 1 prints for each fit."""

from collections.abc import Mapping, Sequence
from typing import Any

from joblib.logger import short_format_time

from foldwise.model_selection.arguments.scorers import SOLE
from foldwise.model_selection.scoring.table import ScoreTable
from foldwise.predictions import Cell

_WIDTH = 80


def print_fit(table: ScoreTable, cell: Cell, params: Mapping[str, Any], level: int, numbered: bool) -> None:
    place = f" {cell[1] + 1}/{table.shape[1]}" if numbered and level > 2 else ""
    place += f"; {cell[0] + 1}/{table.shape[0]}" if numbered and level > 9 else ""
    setting = ", ".join(f"{name}={params[name]}" for name in sorted(params))
    if level > 9:
        print(f"[CV{place}] START {setting}".ljust(_WIDTH, "."))
    scores = _scores(table.cell(cell), table.several) if level > 2 else ""
    time = short_format_time(table.seconds[cell].sum())
    head, tail = f"[CV{place}] END ", f"{setting}{';' * bool(setting)}{scores} total time={time}"
    print(head + tail.rjust(_WIDTH - len(head), "."))


def _scores(scores: Mapping[str, Sequence[Any]], several: bool) -> str:
    if several:
        return "".join(f" {name}: {_sides(scores[name])}" for name in sorted(scores))
    sides = scores[SOLE]
    return f", score={_sides(sides)}" if len(sides) > 1 else f", score={sides[0]:.3f}"


def _sides(sides: Sequence[Any]) -> str:
    training = f"train={sides[1]:.3f}, " if len(sides) > 1 else ""
    return f"({training}test={sides[0]:.3f})"
