"""From what the user asked for to metrics that this study, plan and model can supply."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from foldwise.data import Array, Data, Truth
from foldwise.errors import InputError
from foldwise.metrics.base import Metric
from foldwise.metrics.catalogue import Kind, catalogue, kind_of, plain_name
from foldwise.metrics.functions import FunctionMetric, from_scorer
from foldwise.metrics.trial import tried
from foldwise.plan import Plan
from foldwise.predictions import Output
from foldwise.text import listed, quote, suggestion

_DEFAULTS: dict[Kind, tuple[str, ...]] = {
    "numbers": ("rmse", "mae", "r2"),
    "two classes": ("roc_auc", "log_loss", "accuracy"),
    "more than two classes": ("accuracy", "balanced_accuracy", "log_loss"),
    "several labels": ("f1_micro", "f1_macro", "hamming_loss", "accuracy", "roc_auc"),
}
_RARE = 0.2  # below this share of the rows, accuracy says little about a class


def choose_metrics(
    asked: Any, data: Data, plan: Plan, available: tuple[Output, ...]
) -> tuple[tuple[Metric, ...], tuple[str, ...]]:
    """The metrics, the primary one first, and notes on the defaults that had to be left out."""
    truth = data.truth
    assert truth is not None
    metrics, notes = [], []
    for metric in (
        _defaults(truth, np.r_[plan.test_rows, data.unlabelled]) if asked is None else _asked(asked, truth)
    ):
        if isinstance(metric, FunctionMetric):
            metric = tried(metric, data, plan, available)
        obstacle = _lacking(metric, available) or metric.obstacle(data, plan)
        if obstacle is None:
            metrics.append(metric)
        elif asked is None:
            notes.append(f"{metric.name} is left out: {obstacle}")
        else:
            raise InputError(f"Cannot score {quote(metric.name)}: {obstacle}")
    if not metrics:
        raise InputError(f"No default metric can score this model. {notes[0]}")
    return tuple(metrics), tuple(notes)


def _defaults(truth: Truth, unseen: Array) -> list[Metric]:
    """The `unseen` rows have no say in whether a class is rare."""
    kind = kind_of(truth)
    names = _DEFAULTS[kind]
    if kind == "two classes":
        share = np.delete(truth.values, unseen).mean()
        names += ("average_precision", "f1") if min(share, 1 - share) < _RARE else ()
    return [catalogue(kind)[name] for name in names]


def _asked(asked: Any, truth: Truth) -> list[Metric]:
    if isinstance(asked, Mapping):
        metrics = [replace(_one(each, truth), name=str(name)) for name, each in asked.items()]
    elif isinstance(asked, set | frozenset):
        raise InputError("metrics is a set, which has no first metric to be the primary one. Use a list.")
    else:
        several = asked if isinstance(asked, list | tuple | np.ndarray) else [asked]
        metrics = list(dict.fromkeys(_one(each, truth) for each in several))
    if not metrics:
        raise InputError("metrics is empty. Name at least one, or leave it out for the defaults.")
    name, count = Counter(metric.name for metric in metrics).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} metrics are called {quote(name)}. Pass a dict with a name for each.")
    return metrics


def _one(asked: Any, truth: Truth) -> Metric:
    if isinstance(asked, Metric):
        return asked
    if isinstance(asked, str):
        return _named(asked, kind_of(truth))
    if callable(asked):
        return from_scorer(asked)
    raise InputError(f"{quote(asked)} is not a metric. Pass a name, a scikit-learn scorer or a fw.metric.")


def _named(asked: str, kind: Kind) -> Metric:
    name, ours = plain_name(asked), catalogue(kind)
    if name in ours:
        return ours[name]
    if suited := [other for other in get_args(Kind) if name in catalogue(other)]:
        kin = [each for each in ours if each.startswith(f"{name.partition('_')[0]}_")] or _DEFAULTS[kind]
        raise InputError(
            f"The metric {quote(asked)} is for a target of {listed(suited, last='or')}, and this one has "
            f"{kind}. Use {listed(map(quote, kin), last='or')}."
        )
    theirs = dict(_scorer_names())
    if name not in theirs:
        raise InputError(f"There is no metric {quote(asked)}. {suggestion(name, [*ours, *theirs])}")
    from sklearn.metrics import get_scorer

    return replace(from_scorer(get_scorer(theirs[name])), name=name)


def _scorer_names() -> Iterator[tuple[str, str]]:
    from sklearn.metrics import get_scorer_names

    return ((plain_name(name), name) for name in get_scorer_names())


def _lacking(metric: Metric, available: tuple[Output, ...]) -> str | None:
    if metric.output(available):
        return None
    methods = listed(metric.reads, last="or")
    return f"the model has no {methods}. Use a model that has, or another metric."
