"""The report: one HTML file that needs nothing else."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.errors import InputError
from foldwise.report import phrases, tables
from foldwise.report.markup import page_path, write_page
from foldwise.report.methods import methods
from foldwise.report.plots import searches
from foldwise.report.plots.kinds import KINDS, applying
from foldwise.report.subject import Subject
from foldwise.report.svg import Picture, picture
from foldwise.report.tables import Table
from foldwise.report.terminal import Reword
from foldwise.text import plain, quote

if TYPE_CHECKING:
    from foldwise.results import Comparison, Curve, PermutationTest, Result

_OVERVIEW = "scores", "differences", "training"
_MOST_OUTPUTS = 4
_READING_SCORES = (
    "The score estimates how well a model does on new data, and its interval says how sure that is. "
    "The ± shows only how much single folds differ, and is no margin of error."
)


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[str] = ()
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()


def write_report(
    shown: "Result | Comparison",
    path: str | PathLike[str],
    *,
    by: Any = None,
    curves: "Sequence[Curve] | Curve" = (),
    permutation: "PermutationTest | None" = None,
    test: "Result | None" = None,
    command: str | Sequence[str] | None = None,
    notes: Sequence[str] = (),
    reword: Reword = str,
) -> Path:
    """`by`, `curves`, `permutation` and `test` are about the result, or the best model of a comparison."""
    curves = curves if isinstance(curves, Sequence) else [curves]
    path, subject = page_path(path), Subject.of(shown, by=by, test=test, permutation=permutation)
    _check_additions(subject, curves)
    result, findings = subject.result, [*shown.findings, *(test.findings if test else ())]
    notes = [*result.plan.notes, *shown.notes, *(test.notes if test else ()), *notes]
    return write_page(
        path,
        "page.html",
        task=phrases.task(result.data),
        answer=list(_answer(subject)),
        setting=phrases.setting(result.data, result.plan)[::2],
        findings=list(dict.fromkeys(findings)),
        notes=list(dict.fromkeys(notes)),
        reword=reword,
        sections=list(_sections(subject, curves)),
        methods=methods(subject),
        facts=list(_facts(subject, command)),
    )


def _check_additions(subject: Subject, curves: Sequence[Any]) -> None:
    from foldwise.results import Curve, PermutationTest, Result

    if not all(isinstance(curve, Curve) for curve in curves):
        raise InputError(
            "curves holds something that is no curve. "
            "Pass what study.learning_curve or study.validation_curve returns."
        )
    if not isinstance(subject.permutation, PermutationTest | None):
        raise InputError("permutation is not a permutation test. Pass what study.permutation_test returns.")
    if (test := subject.test) is None:
        return
    if not isinstance(test, Result) or test.plan.kind != "test":
        raise InputError("test is not a result on the test set. Pass what study.test(model) returns.")
    if not np.array_equal(test.plan.test_rows, subject.result.plan.test_rows):
        raise InputError(
            "test was scored on other rows than this result set aside. Make both with the same study."
        )


def _answer(subject: Subject) -> Iterator[str]:
    if subject.comparison:
        yield subject.comparison.verdict
    yield phrases.answer(subject.name, subject.score, subject.result.plan, subject.reference.value)
    if test := subject.test:
        score = test.estimates.get(subject.score.name, test.primary)
        yield phrases.answer(subject.tested_name, score, test.plan)


def _sections(subject: Subject, curves: Sequence["Curve"]) -> Iterator[Section]:
    kinds, of = applying(subject), f" of {plain(subject.name)}" if subject.comparison else ""
    overview = [_picture(subject, kind) for kind in kinds if kind in _OVERVIEW]
    reading = [_READING_SCORES] if len(subject.result.plan) > 1 else []
    yield Section("Scores", pictures=overview, tables=_score_tables(subject), notes=reading)
    yield Section("The split", pictures=[_picture(subject, "folds")])
    detail = [kind for kind in kinds if kind not in (*_OVERVIEW, "folds", "by", "tuning")]
    yield _predictions(subject, f"Predictions{of}", detail)
    if "by" in kinds:
        levels = tables.largest(subject.breakdown, tables.MOST_LEVELS)
        title = f"Scores{of} by {plain(levels.index.name or 'value')}"
        notes = [tables.left_out(len(levels), len(subject.breakdown))]
        yield Section(title, (), [_picture(subject, "by")], [tables.breakdown(levels)], notes)
    for model, result in subject.models.items():
        if tuned := result.tuning:
            drawn = picture(KINDS["tuning"].title, searches.candidates, tuned)
            title = f"Tuning of {plain(model)}" if subject.comparison else "Tuning"
            lines = phrases.tuning(tuned, result)
            if subject.test and (final := subject.test.tuning) and model == subject.tested_name:
                lines.append(f"The fit for the test set chose {phrases.settings(final.params)}.")
            yield Section(title, lines, [drawn], [tables.tuning(tuned)])
    if curves or subject.permutation:
        yield _checks(subject, f"Further checks{of}", curves)


def _checks(subject: Subject, title: str, curves: Sequence["Curve"]) -> Section:
    pictures = [picture(phrases.curve_title(curve), searches.curve, curve) for curve in curves]
    notes = list(dict.fromkeys(note for curve in curves for note in curve.notes))
    if subject.permutation:
        pictures.append(picture("Against chance", searches.permutation, subject.permutation))
    if subject.result.plan.repeats > 1 and (subject.permutation or any(c.along == "rows" for c in curves)):
        notes.append(
            "A learning curve and a test against chance take the first repeat alone, "
            "so their scores can differ from those above."
        )
    return Section(title, pictures=pictures, notes=notes)


def _score_tables(subject: Subject) -> list[Table]:
    shown = tables.compared(subject.comparison) if subject.comparison else [tables.scores(subject.result)]
    if subject.test:
        heads, rows = tables.scores(subject.test)
        shown.append(Table([f"test set: {subject.tested_name}", *heads[1:]], rows))
    return shown


def _predictions(subject: Subject, title: str, kinds: list[str]) -> Section:
    names, lines = phrases.labels(subject.truth), []
    if subject.truth.task == "regression" and len(names) > 1:
        each = [kind for kind in kinds if kind in ("predicted", "residuals")]
        pictures = [
            _picture(replace(subject, output=at), kind, f": {plain(name)}")
            for at, name in enumerate(names[:_MOST_OUTPUTS])
            for kind in each
        ] + [_picture(subject, kind) for kind in kinds if kind not in each]
        if len(names) > _MOST_OUTPUTS:
            lines.append(f"Shown: the first {_MOST_OUTPUTS} of {len(names):,} outputs.")
    else:
        pictures = [_picture(subject, kind) for kind in kinds]
    if subject.result.plan.repeats > 1:
        lines.append("Pictures that draw or count rows use the first repeat, so each row is there once.")
    return Section(title, pictures=pictures, notes=lines)


def _picture(subject: Subject, kind: str, suffix: str = "") -> Picture:
    title = KINDS[kind].title.format(held_out=subject.held_out)
    return picture(title + suffix, KINDS[kind].draw, subject)


def _facts(subject: Subject, command: str | Sequence[str] | None) -> Iterator[tuple[str, str]]:
    made = {name: result.provenance for name, result in subject.models.items()}
    if subject.test:
        made.setdefault(subject.tested_name, subject.test.provenance)
    first = subject.result.provenance
    if command:
        yield "Command", command if isinstance(command, str) else shlex.join(command)
    for name, each in made.items():
        yield f"Model {quote(name)}" if len(made) > 1 else "Model", each.model
    if first.seed is not None:
        yield "Seed", str(first.seed)
    yield "Data fingerprint", first.data
    yield "Plan fingerprint", first.plan
    versions = {name: version for each in made.values() for name, version in each.versions.items()}
    yield "Versions", ", ".join(f"{name} {version}" for name, version in versions.items())
