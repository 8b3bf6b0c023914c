"""Results as plain text."""

import shutil
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from rich.cells import cell_len

from foldwise.report import phrases, tables
from foldwise.text import counted, plain

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.results import Comparison, Curve, Explanation, Finding, PermutationTest, Result, Tuning

# Remedies name Python's arguments. The command line passes a function that names its options instead.
Reword: TypeAlias = Callable[[str], str]

_GAP = "   "


def result(shown: "Result", reword: Reword = str) -> str:
    return _among_findings(
        shown.findings, reword, paragraph(phrases.setting(shown.data, shown.plan)), scores(shown, reword)
    )


def scores(shown: "Result", reword: Reword = str) -> str:
    return join(
        table(*tables.scores(shown)),
        paragraph(phrases.tuning(shown.tuning, shown) if shown.tuning else []),
        paragraph(map(reword, [*shown.plan.notes, *shown.notes])),
    )


def comparison(shown: "Comparison", reword: Reword = str) -> str:
    first = shown[shown.best]
    return _among_findings(
        shown.findings,
        reword,
        paragraph(phrases.setting(first.data, first.plan)),
        *(table(*each) for each in tables.rivals(shown)),
        table(*tables.differences(shown)) if len(shown) > 2 else "",
        paragraph([shown.verdict]),
        paragraph(phrases.tunings(shown)),
        paragraph(map(reword, [*first.plan.notes, *shown.notes])),
    )


def findings(found: Iterable["Finding"], reword: Reword = str) -> str:
    return join(*(paragraph([f"[{finding.code}] {reword(finding.message)}"]) for finding in found))


def curve(shown: "Curve") -> str:
    return join(table(*tables.curve(shown)), paragraph(shown.notes))


def permutation_test(shown: "PermutationTest") -> str:
    return paragraph(phrases.permutation(shown))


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
    shown = tables.largest(frame, tables.MOST_LEVELS)
    return join(table(*tables.breakdown(shown)), tables.left_out(len(shown), len(frame)))


def tuning(shown: "Tuning") -> str:
    return join(paragraph([phrases.choice(shown)]), table(*tables.tuning(shown)))


def table(heads: Sequence[Any], rows: Sequence[Sequence[Any]]) -> str:
    """Columns side by side, less any that is empty. What does not fit the terminal goes below."""
    first, *others = map(_padded, tables.Table(heads, rows).columns())
    blocks = [first]
    for column in others:
        if blocks[-1] is not first and cell_len(blocks[-1][0] + _GAP + column[0]) > _width():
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


def _padded(column: list[str]) -> list[str]:
    width = max(map(cell_len, column))
    return [cell + " " * (width - cell_len(cell)) for cell in column]


def _among_findings(found: Sequence["Finding"], reword: Reword, *blocks: str) -> str:
    """Those that put the scores in doubt come before them, and the others after."""
    before, after = ([each for each in found if each.leads == leads] for leads in (True, False))
    return join(findings(before, reword), *blocks, findings(after, reword))
