"""The tables that the terminal, a notebook and the page all show, as cells of text."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from foldwise.report import phrases
from foldwise.report.phrases import brief, number, span
from foldwise.text import plain

if TYPE_CHECKING:
    from foldwise.results import Comparison, Curve, Result, Tuning
    from foldwise.stats import Score

_SCORE_HEADS = ["score", "95% interval", "folds (mean ± sd)", "train"]
_MOST_CANDIDATES = 10
MOST_LEVELS = 40  # of a breakdown


class Table(NamedTuple):
    heads: Sequence[Any]
    rows: Sequence[Sequence[Any]]

    def columns(self) -> list[list[str]]:
        """Each under its head, less any that is empty."""
        first, *others = (
            [plain(each) for each in cells] for cells in zip(self.heads, *self.rows, strict=True)
        )
        return [first, *(column for column in others if set(column[1:]) != {"-"})]


def scores(shown: "Result") -> Table:
    single = len(shown.plan) == 1
    rows = [[name, *_score_cells(score, single)] for name, score in shown.estimates.items()]
    return Table(["", *_SCORE_HEADS], rows)


def compared(shown: "Comparison") -> list[Table]:
    primary, *others = rivals(shown)
    return [primary, differences(shown), *others]


def rivals(shown: "Comparison") -> Iterator[Table]:
    """One for each metric, with the best model on top."""
    single = len(shown[shown.best].plan) == 1
    for metric in dict.fromkeys([shown.metric, *shown[shown.best].estimates]):
        having = {name: shown[name][metric] for name in shown.ranking if metric in shown[name]}
        # A baseline's r2 of -0.000196 needs no more decimals than the best model's score.
        least = phrases.scale_of(shown[shown.best][metric])
        rows = [[name, *_score_cells(score, single, least)] for name, score in having.items()]
        yield Table([metric, *_SCORE_HEADS], rows)


def differences(shown: "Comparison") -> Table:
    rows = []
    for a, b in combinations(shown.ranking, 2):
        difference = shown.difference(a, b)
        like = phrases.scale((difference.value, difference.low, difference.high))
        interval = span(difference.low, difference.high, like)
        rows.append([f"{a} - {b}", number(difference.value, like), interval, phrases.p_value(difference.p)])
    return Table([shown.metric, "difference", "95% interval", "p (Holm)" if len(rows) > 1 else "p"], rows)


def curve(shown: "Curve") -> Table:
    like = phrases.scale(shown.table["value"])
    rows = [
        [
            brief(at),
            number(value, like),
            f"{number(mean, like)} ± {number(sd, like)}" if np.isfinite(sd) else "-",
            number(train, like),
        ]
        for at, value, mean, sd, train in shown.table.itertuples(index=False)
    ]
    return Table([shown.along, shown.metric, *_SCORE_HEADS[2:]], rows)


def breakdown(frame: pd.DataFrame) -> Table:
    likes = [phrases.scale(frame[metric]) for metric in frame.columns[1:]]
    rows = [
        [level, f"{count:,}", *map(number, values, likes)]
        for level, (count, *values) in zip(levels(frame), frame.itertuples(index=False), strict=True)
    ]
    return Table([frame.index.name or "", *frame.columns], rows)


def largest(frame: pd.DataFrame, most: int) -> pd.DataFrame:
    """The levels of a breakdown that have the most rows, in their own order."""
    return frame.iloc[np.sort(np.argsort(-frame["rows"].to_numpy(), kind="stable")[:most])]


def left_out(shown: int, levels: int) -> str:
    return f"Shown: the {shown} of {levels:,} values with the most rows." if shown < levels else ""


def tuning(tuned: "Tuning") -> Table:
    shown = tuned.table.iloc[contenders(tuned)]
    like = phrases.scale(shown["inner_score"])
    rows = [
        [f"no. {at}: {phrases.settings(tuned.candidates[at])}", number(score, like), f"{chosen:,}"]
        for at, score, chosen in shown[["inner_score", "chosen"]].itertuples()
    ]
    return Table(["candidate", f"inner {tuned.metric}", "folds that chose it"], rows)


def contenders(tuned: "Tuning") -> list[int]:
    """The candidates chosen most often and then those nearest to the winners, in the order given."""
    table = tuned.table
    behind = (table["inner_score"] - tuned.inner_score).abs().to_numpy()
    return sorted(np.lexsort((behind, -table["chosen"].to_numpy()))[:_MOST_CANDIDATES].tolist())


def varied(tuned: "Tuning") -> list[str]:
    """The parameters in which the candidates differ."""
    names = dict.fromkeys(name for params in tuned.candidates for name in params)
    return [name for name in names if len({brief(params.get(name)) for params in tuned.candidates}) > 1]


def levels(frame: pd.DataFrame) -> list[str]:
    """The values of a breakdown, unrounded, since a number here may be an id. A day needs no time."""
    names = frame.index.astype(str) if isinstance(frame.index, pd.DatetimeIndex) else frame.index
    return [
        "(missing)" if gone else brief(name, 15) for name, gone in zip(names, frame.index.isna(), strict=True)
    ]


def _score_cells(score: "Score", single: bool, least: float = 0) -> list[str]:
    like = max(phrases.scale_of(score), min(least, 1))
    spread = not single and np.isfinite(score.mean)
    return [
        number(score.value, like),
        span(score.low, score.high, like),
        f"{number(score.mean, like)} ± {number(score.sd, like)}" if spread else "-",
        number(score.train, like),
    ]
