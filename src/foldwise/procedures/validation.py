"""Cross-validation itself, and the look at the test set, which is the same on a plan of one split."""

from dataclasses import replace
from typing import Any

from foldwise.engine import Engine
from foldwise.errors import FitError
from foldwise.metrics import Batch
from foldwise.predictions import Predictions
from foldwise.procedures.entry import Entry
from foldwise.procedures.tuning.grid import Tuned
from foldwise.procedures.tuning.search import Search
from foldwise.request import Fit, Request
from foldwise.results import Result
from foldwise.results.evidence import Evidence
from foldwise.results.provenance import Origin
from foldwise.stats import Interval
from foldwise.text import plain


def validate(engine: Engine, entry: Entry, interval: Interval, *, keep_model: bool = False) -> Result:
    request = replace(entry.request(), watch=_model if keep_model else None)
    predictions, search = answer(engine, entry, request)
    if entry.is_function:  # only now is it known whether it gives probabilities
        _require_one_kind(entry, predictions)
        entry = replace(entry, offered=tuple(predictions.values))
    metrics, left_out = entry.chosen
    training = None if request.training == "none" else Batch.of(request, predictions, training=True)
    evidence = Evidence(entry.data, entry.plan, metrics, Batch.of(request, predictions), training, interval)
    result = Result.of(entry.name, evidence, left_out)
    return replace(
        result,
        notes=(*result.notes, *sorted(predictions.notes), *(search.notes() if search else ())),
        tuning=search.summary(result.primary.value) if search else None,
        served=dict(predictions.served + search.outcome.tried.served if search else +predictions.served),
        model=predictions.seen.get((0, 0)),
        origin=Origin(entry.candidates[0].model, entry.data, entry.plan, _search(entry.tuned)),
    )


def answer(engine: Engine, entry: Entry, request: Request) -> tuple[Predictions, Search | None]:
    """One prediction for each scored row: the model's own, or that of each fold's winner."""
    if entry.tuned is None:
        return engine.run(request), None
    search = Search(engine, entry, request)
    return search.outcome.predictions, search


def _require_one_kind(entry: Entry, predictions: Predictions) -> None:
    """Where a function gave labels, its rows of probabilities were left at zero."""
    probabilities = predictions.values.get("predict_proba")
    assert entry.data.truth is not None
    if (
        entry.data.truth.task == "classification"
        and probabilities is not None
        and not probabilities.any(-1).all()
    ):
        raise FitError(
            f"{plain(entry.name)} returned probabilities in some folds and labels in others. Return one kind."
        )


def _search(tuned: Tuned | None) -> dict[str, Any] | None:
    if tuned is None:
        return None
    grid = tuned.grids[0] if len(tuned.grids) == 1 else list(tuned.grids)
    return {"grid": grid, "trials": tuned.trials, "pick": tuned.pick, "race": tuned.race}


def _model(fit: Fit) -> Any:
    return fit.model
