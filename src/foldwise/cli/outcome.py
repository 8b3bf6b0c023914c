"""What a scoring command found, as text or as JSON."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from foldwise.cli.options import Output
from foldwise.cli.remedies import as_options
from foldwise.cli.writing import require_csv, require_writable, write_csv
from foldwise.data import Data
from foldwise.data.columns import find_column
from foldwise.plan import Plan
from foldwise.report import terminal
from foldwise.results import Comparison, Curve, Finding, PermutationTest, Result
from foldwise.study import Study
from foldwise.text import plain


@dataclass(frozen=True)
class Outcome:
    best: Result  # which all but `comparison` is about
    comparison: Comparison | None = None
    curves: Sequence[Curve] = ()
    permutation: PermutationTest | None = None
    test: Result | None = None
    notes: Sequence[str] = ()


def check_output(output: Output, study: Study, inputs: list[str | None]) -> None:
    """Refuse before any fit what `show` could not do after them."""
    require_writable([output.predictions, output.report], inputs)
    require_csv(output.predictions)
    if output.report:
        from foldwise.report.markup import page_path

        page_path(output.report)
    if output.by:
        find_column(study.data.table, output.by, "--by")


def show(outcome: Outcome, output: Output) -> None:
    by = outcome.best.by(output.by) if output.by else None
    print(as_json(_fields(outcome, by)) if output.json else _text(outcome, by), flush=True)
    if output.predictions:
        write_csv(outcome.best.predictions, output.predictions)
    if output.report:
        from foldwise.report.page import write_report

        write_report(
            outcome.comparison or outcome.best,
            output.report,
            by=output.by,
            curves=outcome.curves,
            permutation=outcome.permutation,
            test=outcome.test,
            command=["foldwise", *sys.argv[1:]],
            notes=outcome.notes,
            reword=as_options,
        )


def as_json(fields: Mapping[str, Any]) -> str:
    return json.dumps(_plain_data({"format": 1, **fields}), allow_nan=False, default=str)


def study_fields(data: Data, plan: Plan, findings: Sequence[Finding]) -> dict[str, Any]:
    assert data.truth is not None
    truth, roles = data.truth, {"group": data.group, "time": data.time}
    return {
        "rows": len(data) - len(data.unlabelled),
        "task": truth.task,
        "positive": None
        if truth.classes is None or truth.positive is None
        else truth.classes[truth.positive],
        "split": {
            "kind": plan.kind,
            "folds": plan.folds,
            "repeats": plan.repeats,
            "stratified": plan.stratified,
            **{name: role and role.names for name, role in roles.items()},
            "inferred": [name for name, role in roles.items() if role and role.inferred],
            "test_rows": len(plan.test_rows),
            "description": plan.description,
        },
        "findings": [asdict(finding) | {"message": as_options(finding.message)} for finding in findings],
    }


def _text(outcome: Outcome, by: pd.DataFrame | None) -> str:
    return terminal.join(
        terminal.comparison(outcome.comparison, as_options)
        if outcome.comparison
        else terminal.result(outcome.best, as_options),
        terminal.paragraph(outcome.notes),
        *(f"{title}:\n{body}" for title, body in _sections(outcome, by)),
    )


def _sections(outcome: Outcome, by: pd.DataFrame | None) -> Iterator[tuple[str, object]]:
    name = plain(outcome.best.name)
    first = ", on the first repeat" if outcome.best.plan.repeats > 1 else ""
    if by is not None:
        yield f"{name}, by {plain(by.index.name)}", terminal.breakdown(by)
    for curve in outcome.curves:
        yield f"{name}, along {plain(curve.along)}{first if curve.along == 'rows' else ''}", curve
    if outcome.permutation:
        yield f"{name}, against chance{first}", outcome.permutation
    if outcome.test:
        yield f"{plain(outcome.test.name)}, on the test set", terminal.scores(outcome.test, as_options)


def _fields(outcome: Outcome, by: pd.DataFrame | None) -> dict[str, Any]:
    best, comparison, test, shuffled = outcome.best, outcome.comparison, outcome.test, outcome.permutation
    results = comparison.results if comparison else {outcome.best.name: best}
    notes = [*best.plan.notes, *(comparison or best).notes, *(test.notes if test else ()), *outcome.notes]
    return {
        **study_fields(best.data, best.plan, (comparison or best).findings),
        "models": {name: _scores(result) for name, result in results.items()},
        "comparison": comparison and _comparison(comparison),
        "test": test and {"model": test.name, "looks": test.looks, "scores": _scores(test)},
        "tuning": {name: _tuning(result) for name, result in results.items() if result.tuning},
        "served": {name: result.served for name, result in results.items()},
        "by": None if by is None else [{"level": level, **row} for level, row in by.to_dict("index").items()],
        "curves": [
            {"metric": c.metric, "along": c.along, "points": c.table.to_dict("records")}
            for c in outcome.curves
        ],
        "permutation": shuffled and {"metric": shuffled.metric, "value": shuffled.value, "p": shuffled.p},
        "notes": [as_options(note) for note in dict.fromkeys(notes)],
    }


def _scores(result: Result) -> dict[str, Any]:
    keys = "value", "low", "high", "mean", "sd", "train", "folds"
    return {name: {key: getattr(score, key) for key in keys} for name, score in result.estimates.items()}


def _comparison(comparison: Comparison) -> dict[str, Any]:
    pairs = combinations(comparison.ranking, 2)
    return {
        "metric": comparison.metric,
        "best": comparison.best,
        "tied": comparison.tied,
        "differences": [{"a": a, "b": b, **asdict(comparison.difference(a, b))} for a, b in pairs],
        "verdict": comparison.verdict,
    }


def _tuning(result: Result) -> dict[str, Any]:
    return {
        key: getattr(result.tuning, key)
        for key in ("metric", "chosen", "stability", "inner_score", "flattery")
    }


def _plain_data(value: Any) -> Any:
    """JSON has no NaN, so what is undefined becomes null."""
    if isinstance(value, Mapping):
        return {str(key): _plain_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain_data(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not isfinite(value) else value
