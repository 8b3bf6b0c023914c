"""One result as fields for JSON and three tables, and back."""

from dataclasses import asdict, fields, replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from foldwise.data import Array, Data
from foldwise.errors import InputError
from foldwise.metrics import Batch
from foldwise.plan import Segments
from foldwise.predictions import Output
from foldwise.results.evidence import Evidence
from foldwise.results.finding import Finding
from foldwise.results.provenance import Provenance
from foldwise.results.result import Result
from foldwise.results.saved.metrics import Reopened, Scored, pack_metric, unpack_metric
from foldwise.results.saved.plans import pack_plan, unpack_plan
from foldwise.results.saved.rows import pack_rows, unpack_rows
from foldwise.results.saved.tables import Columns
from foldwise.results.saved.values import named
from foldwise.results.tuning import Tuning
from foldwise.stats import Score
from foldwise.text import quote

TABLES = "rows", "splits", "predictions"
_RESULT = "name", "notes", "served", "looks"
_SCORE = "value", "low", "high", "mean", "sd", "train", "higher_is_better", "defined", "folds"
_TUNING = "metric", "candidates", "winners", "inner_scores", "flattery"


class Loaded(Result):
    def by(self, column: Any) -> pd.DataFrame:
        if isinstance(column, str):
            raise InputError(
                f"A saved result has no columns, so none is called {quote(column)}. "
                "Pass the column itself, with a value for each row of the table."
            )
        return super().by(column)


def pack(result: Result) -> tuple[dict[str, Any], dict[str, Columns]]:
    evidence, tuning = result.evidence, result.tuning
    data, rows = pack_rows(evidence.data)
    lists: list[Array] = []
    packed = {
        **named(result, _RESULT),
        "scores": {name: named(score, _SCORE) for name, score in result.estimates.items()},
        "findings": tuple(map(asdict, result.findings)),
        "provenance": asdict(result.provenance),
        "interval": evidence.interval,
        "metrics": {m.name: pack_metric(m, evidence, result[m.name]) for m in evidence.metrics},
        "data": data,
        "plan": pack_plan(evidence.plan, lists),
        "tuning": tuning and named(tuning, _TUNING) | {"plan": pack_plan(tuning.plan, lists)},
        "training": evidence.training is not None,
    }
    return packed, {"rows": rows, "splits": {"numbers": lists}, "predictions": _predictions(evidence)}


def unpack(packed: dict[str, Any], tables: dict[str, dict[str, Any]]) -> Result:
    data, lists = unpack_rows(packed["data"], tables["rows"]), iter(tables["splits"]["numbers"])
    assert data.truth is not None
    plan, tuning = unpack_plan(packed["plan"], lists), packed["tuning"]
    plan = replace(plan, groups=tables["rows"].get("group"))  # for a study that takes the plan over
    metrics = tuple(unpack_metric(name, each, data.truth) for name, each in packed["metrics"].items())
    scores = {name: Score(name, **each) for name, each in packed["scores"].items()}
    on_validation = {name: (score.value, score.folds) for name, score in scores.items()}
    on_training = {name: each["training"] for name, each in packed["metrics"].items() if each.get("training")}
    batch = _batch(data, tables["predictions"], len(plan), False, on_validation)
    training = (
        _batch(data, tables["predictions"], len(plan), True, on_training) if packed["training"] else None
    )
    return Loaded(
        evidence=Reopened(data, plan, metrics, batch, training, packed["interval"]),
        estimates=scores,
        findings=tuple(_made(Finding, each) for each in packed["findings"]),
        tuning=tuning and Tuning(**tuning | {"plan": unpack_plan(tuning["plan"], lists)}),
        origin=_made(Provenance, packed["provenance"]),
        **{name: packed[name] for name in _RESULT},
    )


def _predictions(evidence: Evidence) -> Columns:
    sides = [side for side in (evidence.batch, evidence.training) if side]
    return {
        "row": np.concatenate([side.segments.rows for side in sides]),
        "split": np.concatenate([side.segments.owners for side in sides]),
        "training": np.concatenate([np.full(len(s.segments.rows), s is evidence.training) for s in sides]),
        **{
            name: np.concatenate([side.outputs[name][0] for side in sides]) for name in evidence.batch.outputs
        },
    }


def _batch(data: Data, columns: dict[str, Any], splits: int, training: bool, scores: Any) -> Batch:
    assert data.truth is not None
    side = columns["training"] == training
    segments = Segments.sized(columns["row"][side], np.bincount(columns["split"][side], minlength=splits))
    outputs = {name: columns[name][side][None] for name in get_args(Output) if name in columns}
    return Scored(data.truth, segments, outputs, data.weight, scores=scores)


def _made(kind: Any, saved: dict[str, Any]) -> Any:
    """These gain optional fields with no new format, so a field that is unknown here is passed over."""
    return kind(**{field.name: saved[field.name] for field in fields(kind) if field.name in saved})
