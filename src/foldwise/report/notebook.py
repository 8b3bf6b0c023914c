"""Results in a notebook: the terminal's words and tables, in the notebook's own style."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from foldwise.report import phrases, tables
from foldwise.report.markup import render
from foldwise.report.tables import Table

if TYPE_CHECKING:
    from foldwise.results import Comparison, Curve, Finding, PermutationTest, Result, Tuning


def result(shown: "Result") -> str:
    return _cell(
        phrases.answer(shown.name, shown.primary, shown.plan),
        phrases.setting(shown.data, shown.plan),
        [tables.scores(shown)],
        [*(phrases.tuning(shown.tuning, shown) if shown.tuning else []), *shown.plan.notes, *shown.notes],
        shown.findings,
    )


def comparison(shown: "Comparison") -> str:
    best = shown[shown.best]
    return _cell(
        shown.verdict,
        phrases.setting(best.data, best.plan),
        tables.compared(shown),
        [*phrases.tunings(shown), *best.plan.notes, *shown.notes],
        shown.findings,
    )


def curve(shown: "Curve") -> str:
    return _cell(phrases.curve_title(shown), numbers=[tables.curve(shown)], notes=shown.notes)


def permutation_test(shown: "PermutationTest") -> str:
    lead, *rest = phrases.permutation(shown)
    return _cell(lead, rest)


def tuning(shown: "Tuning") -> str:
    return _cell(phrases.choice(shown), numbers=[tables.tuning(shown)])


def _cell(
    lead: str,
    setting: Iterable[str] = (),
    numbers: Iterable[Table] = (),
    notes: Iterable[str] = (),
    findings: Iterable["Finding"] = (),
) -> str:
    return render(
        "notebook.html",
        lead=lead,
        setting=setting,
        tables=numbers,
        notes=dict.fromkeys(notes),
        findings=findings,
    )
