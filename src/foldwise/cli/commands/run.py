"""`foldwise run`."""

from ast import literal_eval
from collections.abc import Sequence
from typing import Any

from foldwise import models as builtins
from foldwise.cli.console import results_only
from foldwise.cli.models import choose_models
from foldwise.cli.opening import open_study
from foldwise.cli.options import Folds, Models, Output, Roles, Source
from foldwise.cli.outcome import Outcome, check_output, show
from foldwise.data import Data
from foldwise.engine.dask.cluster import connected
from foldwise.errors import InputError
from foldwise.procedures.tuning.grid import untuned
from foldwise.results import Curve
from foldwise.study import Study
from foldwise.text import listed, quote


def run(source: Source, roles: Roles, folding: Folds, models: Models, output: Output) -> None:
    with connected(models.scheduler) as client:
        _run(source, roles, folding, models, output, client)


def _run(source: Source, roles: Roles, folding: Folds, models: Models, output: Output, client: Any) -> None:
    curve = models.validation_curve and _parameter_values(models.validation_curve)
    if models.permutations is not None and models.permutations < 1:
        raise InputError(f"--permutations is {models.permutations}. Use 1 or more, such as 99.")
    study = open_study(
        source,
        roles,
        folding,
        interval=output.interval,
        n_jobs=models.jobs,
        store=models.store,
        executor=client,
    )
    if models.final and not len(study.test_rows):
        raise InputError("--final needs a test set. Set one aside, say with --test 20%.")
    check_output(output, study, [source.table, folding.cv])
    metrics = output.metric or None
    with results_only():
        chosen = choose_models(_names(models.model), study.data, models.tune)
        if not roles.no_infer:
            study.audit(quick=True)
        comparison = study.compare(chosen, metrics) if len(chosen) > 1 else None
        name = comparison.best if comparison else next(iter(chosen))
        best = comparison[name] if comparison else study.run(chosen[name], metrics, name=name)
        winner, primary = chosen[name], best.evidence.metrics[0]
        curves = [study.learning_curve(winner, metric=primary)] if models.learning_curve else []
        curves += [_validation_curve(study, winner, *curve, primary)] if curve else []
        shuffles = models.permutations
        outcome = Outcome(
            best=best,
            comparison=comparison,
            curves=curves,
            permutation=None if shuffles is None else study.permutation_test(winner, shuffles, primary),
            test=study.test(winner, metrics, name=name) if models.final else None,
            notes=_assumptions(best.data, chosen),
        )
    show(outcome, output)


def _names(asked: list[str] | None) -> list[str]:
    """Several models are always shown beside the baseline."""
    if not asked:
        return list(builtins.NAMES)
    return [*asked, "baseline"] if len(set(asked)) > 1 else asked


def _assumptions(data: Data, chosen: dict[str, Any]) -> list[str]:
    notes = []
    if data.undecided and chosen.keys() <= set(builtins.NAMES):
        notes.append(
            "The target's few whole numbers are taken as classes. For quantities, use --task regression."
        )
    if {"linear", "trees"} & chosen.keys() and (left_out := builtins.left_out(data)):
        notes.append(f"The built-in models leave out identifiers: {listed(map(quote, left_out))}.")
    return notes


def _parameter_values(text: str) -> tuple[str, list[Any]]:
    name, _, values = text.partition("=")
    if not name or not values:
        raise InputError(f"--validation-curve is {quote(text)}. Write it as NAME=VALUES, say alpha=0.1,1,10.")
    return name.strip(), [_value(value.strip()) for value in values.split(",")]


def _value(text: str) -> Any:
    try:
        return literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _validation_curve(study: Study, model: Any, name: str, values: Sequence[Any], metric: Any) -> Curve:
    """A pipeline's parameter may go by its last name, where that is unique."""
    model = untuned(model)
    known = [full for full in getattr(model, "get_params", dict)() if f"__{full}".endswith(f"__{name}")]
    return study.validation_curve(model, known[0] if len(known) == 1 else name, values, metric)
