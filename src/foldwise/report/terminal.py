"""Results as plain text."""

import shutil
import textwrap
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from foldwise.report import phrases
from foldwise.report.phrases import number, span
from foldwise.text import counted, plain

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.results import Comparison, Curve, Explanation, Finding, PermutationTest, Result
    from foldwise.stats import Score

# Remedies name Python's arguments. The command line passes a function that names its options instead.
Reword: TypeAlias = Callable[[str], str]

_SCORE_HEADS = ["score", "95% interval", "folds (mean ± sd)", "train"]
_GAP = "   "


def result(shown: "Result", reword: Reword = str) -> str:
    return join(
        paragraph(phrases.setting(shown.data, shown.plan)),
        scores(shown, reword),
        findings(shown.findings, reword),
    )


def scores(shown: "Result", reword: Reword = str) -> str:
    single = len(shown.plan) == 1
    rows = [[name, *_score_cells(score, single)] for name, score in shown.estimates.items()]
    return join(
        table(["", *_SCORE_HEADS], rows),
        paragraph(phrases.tuning(shown.tuning, shown) if shown.tuning else []),
        paragraph(map(reword, [*shown.plan.notes, *shown.notes])),
    )


def comparison(shown: "Comparison", reword: Reword = str) -> str:
    first, results = shown[shown.best], {name: shown[name] for name in shown.ranking}
    single = len(first.plan) == 1
    tables = [
        table(
            [metric, *_SCORE_HEADS], [[name, *_score_cells(r[metric], single)] for name, r in having.items()]
        )
        for metric in dict.fromkeys([shown.metric, *first.estimates])
        if (having := {name: each for name, each in results.items() if metric in each})
    ]
    tunings = [
        f"{plain(name)}: {' '.join(phrases.tuning(each.tuning, each))}"
        for name, each in results.items()
        if each.tuning
    ]
    return join(
        paragraph(phrases.setting(first.data, first.plan)),
        *tables,
        _differences(shown),
        paragraph([shown.verdict]),
        paragraph(tunings),
        paragraph(map(reword, [*first.plan.notes, *shown.notes])),
        findings(shown.findings, reword),
    )


def findings(found: Iterable["Finding"], reword: Reword = str) -> str:
    return paragraph(f"[{finding.code}] {reword(finding.message)}" for finding in found)


def curve(shown: "Curve") -> str:
    like = phrases.scale(shown.table["value"])
    rows = [
        [_cell(at), number(value, like), f"{number(mean, like)} ± {number(sd, like)}", number(train, like)]
        for at, value, mean, sd, train in shown.table.itertuples(index=False)
    ]
    return join(table([shown.along, shown.metric, *_SCORE_HEADS[2:]], rows), paragraph(shown.notes))


def permutation_test(shown: "PermutationTest") -> str:
    null = shown.null[np.isfinite(shown.null)]
    low, high = np.quantile(null, [0.025, 0.975]) if len(null) else (np.nan, np.nan)
    return paragraph(
        [
            f"{plain(shown.metric)} {number(shown.value)}, p = {shown.p:.3g}.",
            f"With the target {shown.shuffled}, 95% of {counted(len(shown.null), 'run')} scored "
            f"{span(low, high, phrases.scale((low, high)))}.",
        ]
    )


def explanation(shown: "Explanation") -> str:
    lines = [f"Plain refitting takes {counted(shown.fits, 'fit')}."]
    lines += [
        f"The {name} shortcut stands in for {'all' if count == shown.fits else f'{count:,}'} of them."
        for name, count in shown.shortcuts.items()
    ]
    if not shown.shortcuts:
        lines.append("No shortcut applies" + ("." if shown.declined else ": none knows this kind of model."))
    return paragraph([*lines, *(f"Declined by {reason}." for reason in shown.declined)])


def breakdown(frame: "pd.DataFrame") -> str:
    likes = [phrases.scale(frame[metric]) for metric in frame.columns[1:]]
    rows = [
        [_cell(level), f"{count:,}", *map(number, values, likes)]
        for level, count, *values in frame.itertuples()
    ]
    return table([frame.index.name or "", *frame.columns], rows)


def table(heads: Sequence[Any], rows: Sequence[Sequence[Any]]) -> str:
    """Columns side by side, less any that is empty. What does not fit the terminal goes below."""
    first, *others = (
        [cell.ljust(max(map(len, column))) for cell in column]
        for column in ([plain(cell) for cell in cells] for cells in zip(heads, *rows, strict=True))
        if set(column[1:]) != {"-"}
    )
    blocks = [first]
    for column in others:
        if blocks[-1] is not first and len(blocks[-1][0] + _GAP + column[0]) > _width():
            blocks.append(first)
        blocks[-1] = [left + _GAP + right for left, right in zip(blocks[-1], column, strict=True)]
    return join(*("\n".join(line.rstrip() for line in block) for block in blocks))


def paragraph(lines: Iterable[str]) -> str:
    """Each line by itself. Only a real terminal has them wrapped, so that a log keeps them whole."""
    wrapper = textwrap.TextWrapper(
        _width(), subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(wrapper.fill(plain(line)) for line in dict.fromkeys(lines) if line)


def join(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _width() -> int:
    return shutil.get_terminal_size((10**6, 0)).columns


def _cell(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else " ".join(str(value).split())


def _score_cells(score: "Score", single: bool) -> list[str]:
    like = phrases.scale((score.value, score.low, score.high))
    spread = not single and np.isfinite(score.mean)
    return [
        number(score.value, like),
        span(score.low, score.high, like),
        f"{number(score.mean, like)} ± {number(score.sd, like)}" if spread else "-",
        number(score.train, like),
    ]


def _differences(shown: "Comparison") -> str:
    if len(shown.ranking) == 2:
        return ""
    rows = []
    for a, b in combinations(shown.ranking, 2):
        difference = shown.difference(a, b)
        like = phrases.scale((difference.value, difference.low, difference.high))
        interval = span(difference.low, difference.high, like)
        rows.append([f"{a} - {b}", number(difference.value, like), interval, phrases.p_value(difference.p)])
    return table([shown.metric, "difference", "95% interval", "p (Holm)"], rows)
