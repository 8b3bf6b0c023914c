"""A model entered into a study: everything that is settled, or refused, before any fit."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from numbers import Real
from typing import Any

from sklearn.base import is_classifier, is_regressor

from foldwise import fitting
from foldwise.candidate import Candidate
from foldwise.data import Array, Data
from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.metrics import Batch, Metric, choose_metrics, require_direction
from foldwise.plan import Plan
from foldwise.predictions import Output, Predictions, Tile
from foldwise.procedures.tuning.grid import Tuned, predictors, untuned
from foldwise.request import Request
from foldwise.text import plain


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    data: Data  # with the task decided
    plan: Plan
    candidates: tuple[Candidate, ...]
    offered: tuple[Output, ...]
    asked: Any  # the user's `metrics`
    tuned: Tuned | None = None
    settings: tuple[dict[str, Any], ...] = ()  # each candidate's parameters, as the user gave them
    lead: str | None = None  # the metric to put first, where a rival cannot give the usual one
    tried: bool = False  # whether a function has shown what it gives

    @cached_property
    def chosen(self) -> tuple[tuple[Metric, ...], tuple[str, ...]]:
        """The metrics, and why any default one is left out."""
        metrics, notes = choose_metrics(self.asked, self.data, self.plan, self.offered)
        return tuple(sorted(metrics, key=lambda metric: metric.name != self.lead)), notes

    @property
    def primary(self) -> Metric:
        return self.chosen[0][0]

    @property
    def is_function(self) -> bool:
        return fitting.is_function(self.candidates[0].model)

    def request(self) -> Request:
        """For the labels or values, the probabilities if there are any, and what else the metrics read."""
        wanted = {"predict", "predict_proba", *(metric.output(self.offered) for metric in self.chosen[0])}
        outputs = tuple(output for output in self.offered if output in wanted)
        return Request(
            self.data, self.candidates, self.plan, outputs, "none" if self.is_function else "sample"
        )

    @property
    def primary_outputs(self) -> tuple[Output, ...]:
        """All that is needed where only the primary metric is scored."""
        return (self.primary.output(self.offered) or "predict",)

    def settled(self, engine: Engine, plan: Plan) -> "Entry":
        """Ready to be scored fold by fold. Whether a function gives probabilities shows only when it has
        run, so where the primary metric would read them it runs once, on the first split of `plan`.
        """
        if self.tried or not self.is_function or self.primary_outputs == ("predict",):
            return self
        request = Request(self.data, self.candidates, plan, self.offered)
        for candidate in request.whole.candidates[:, None]:
            given = engine.run(request.slice(Tile(candidate, request.whole.splits[:1])), tolerant=True)
            if not given.failures:
                return replace(self, offered=tuple(given.values), tried=True)
        return self

    def tally(self, request: Request, predictions: Predictions) -> Array:
        return self.primary.tally(Batch.of(request, predictions))


def enter(model: Any, data: Data, plan: Plan, metrics: Any, name: str | None = None) -> Entry:
    tuned = model if isinstance(model, Tuned) else None
    own = untuned(model)
    data = decided(data, model)
    # A grid may replace whatever would not suit the study, so there the candidates are judged instead.
    base = Candidate(
        fitting.seeded(own, data.seed)
        if tuned and not fitting.is_function(own)
        else fitting.prepare(own, data)
    )
    settings = tuple(tuned.settings(data.seed)) if tuned else ()
    candidates = tuple(base.vary(params) for params in _seeded(settings, data)) or (base,)
    if fitting.is_function(base.model):
        plan = plan.first_repeat()
    for scoring in fitting.scorings(base.model):
        require_direction(scoring, data, plan)
    offered = _offered(candidates, data)
    entry = Entry(name or _name(own), data, plan, candidates, offered, metrics, tuned, settings)
    _ = entry.chosen  # a metric that cannot be had is refused now
    return entry


def decided(data: Data, model: Any) -> Data:
    """Settle a task that was left to the model, and refuse a model that is made for another."""
    if data.truth is None:
        raise InputError("This study has no target, so it can split but not score. Name one with target=.")
    return reduce(_decided, predictors(model), data)


def _decided(data: Data, model: Any) -> Data:
    assert data.truth is not None
    if not hasattr(model, "__sklearn_tags__") or isinstance(model, type):
        return data
    regression = data.truth.task == "regression"
    if is_regressor(model) and data.undecided:
        return data.as_quantities()
    if is_classifier(model) if regression else is_regressor(model):
        has, needs = ("classifier", "regressor") if regression else ("regressor", "classifier")
        raise InputError(
            f"{_name(model)} is a {has}, and the target is for {data.truth.task}. "
            f'Use a {needs}, or task="{"classification" if regression else "regression"}".'
        )
    return data


def _seeded(settings: tuple[dict[str, Any], ...], data: Data) -> list[dict[str, Any]]:
    """Estimators among a grid's values are seeded once each, so that equal steps stay shared."""
    steps = {id(v): v for params in settings for v in params.values() if hasattr(v, "get_params")}
    seeded = {key: fitting.seeded(step, data.seed) for key, step in steps.items()}
    return [{name: seeded.get(id(value), value) for name, value in params.items()} for params in settings]


def _offered(candidates: tuple[Candidate, ...], data: Data) -> tuple[Output, ...]:
    """What every candidate can give. One that does not suit the study is refused."""
    assert data.truth is not None
    offers = []
    for candidate in {_kind(each): each for each in candidates}.values():
        try:
            model = candidate.build() if candidate.params else candidate.model
        except (AttributeError, ValueError) as error:
            raise InputError(
                f"The grid sets a parameter that a step lacks: {plain(error).partition('. Valid')[0]}. "
                "Pass a list of grids, with one for each step that is swapped in."
            ) from error
        fitting.require_suited(model, data)
        offers.append(fitting.offered(model, data.truth))
    return tuple(output for output in offers[0] if all(output in each for each in offers))


def _kind(candidate: Candidate) -> tuple[tuple[str, int], ...]:
    """Only a step, a loss or a switch among the parameters changes what a model takes and gives."""
    return tuple(
        (name, 0 if isinstance(value, Real) and not isinstance(value, bool) else id(value))
        for name, value in candidate.params.items()
    )


def _name(model: Any) -> str:
    last = model.steps[-1][1] if getattr(model, "steps", None) else model
    return (
        repr(last)
        if isinstance(last, fitting.Function)
        else str(getattr(last, "__name__", type(last).__name__))
    )
