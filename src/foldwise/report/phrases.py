"""Numbers and sentences that every way of showing a result shares."""

from collections.abc import Iterable, Mapping
from math import floor, isfinite, log10
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.data import Array, Data
from foldwise.plan import Plan
from foldwise.text import counted, listed, plain, quote

if TYPE_CHECKING:
    from foldwise.results import Comparison, Result, Tuning


def number(value: float | None, like: float | None = None) -> str:
    """Three decimals near 1 and four figures elsewhere, judged by `like` so that a row lines up."""
    if value is None or not isfinite(value):
        return "-"
    size = abs(like if like and isfinite(like) else value) or 1
    if not 1e-6 <= size < 1e12:
        return f"{value:.3g}"
    magnitude = floor(log10(size))
    return f"{value:z,.{3 if -2 <= magnitude <= 0 else max(0, (3 if magnitude > 0 else 2) - magnitude)}f}"


def span(low: float, high: float, like: float | None = None) -> str:
    return f"{number(low, like)} to {number(high, like)}" if isfinite(low) and isfinite(high) else "-"


def scale(values: Iterable[float | None]) -> float:
    """The size by which to round values that are shown together."""
    return max((abs(value) for value in values if value is not None and isfinite(value)), default=1)


def p_value(p: float) -> str:
    return "-" if not isfinite(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def settings(params: Mapping[str, Any]) -> str:
    shown = (
        f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())
        for value in params.values()
    )
    return plain(
        ", ".join(f"{name}={value}" for name, value in zip(params, shown, strict=True)) or "the defaults"
    )


def setting(data: Data, plan: Plan) -> list[str]:
    """What was measured: the rows, the task and the folds."""
    return [_rows(data, plan), task(data), plan.description]


def task(data: Data) -> str:
    truth = data.truth
    if truth is None:
        return "no target"
    of = f" of {listed(map(quote, truth.names), most=3)}" if truth.names else ""
    if truth.classes is None:
        return f"{'multilabel classification' if truth.task == 'multilabel' else 'regression'}{of}"
    if truth.positive is None:
        return f"classification{of}, {len(truth.classes)} classes"
    return f"classification{of}, positive class {quote(truth.classes[truth.positive])}"


def tuning(chosen: "Tuning", result: "Result") -> list[str]:
    folds, value = len(chosen.winners), result[chosen.metric].value
    among = f"Tuning over {counted(len(chosen.candidates), 'candidate')} chose {settings(chosen.params)}"
    if folds > 1:
        among += f" in {round(chosen.stability * folds):,} of {folds:,} outer folds"
    gap = number(abs(chosen.flattery), value)
    effect = f"flatters by {gap}" if chosen.flattery > 0 else f"does not flatter: it is {gap} worse"
    return [
        f"{among}.",
        f"The winning inner {plain(chosen.metric)}, {number(chosen.inner_score, value)}, {effect}.",
    ]


def verdict(comparison: "Comparison") -> str:
    """The best model against the next, in one sentence."""
    best, second, *_ = comparison.ranking
    score, difference = comparison[best][comparison.metric], comparison.difference(best, second)
    sign = 1 if score.higher_is_better else -1
    low, high = sorted((sign * difference.low, sign * difference.high))
    like = max(scale((low, high)), abs(score.value) / 100)
    lead = (
        f"{plain(best)} is ahead of {plain(second)} by {number(abs(difference.value), like)} in "
        f"{plain(comparison.metric)}, {span(low, high, like)}"
    )
    close = comparison.tied
    if not close:
        return f"{lead}: it is the {'better' if len(comparison.ranking) == 2 else 'best'} on these data."
    if close == [second]:
        return f"{lead}: these data cannot tell them apart."
    return f"{lead}: these data cannot tell it from {listed(close, last='or')}."


def _rows(data: Data, plan: Plan) -> str:
    rest = np.ones(len(data), bool)
    rest[plan.test_rows] = rest[data.unlabelled] = False
    groups = f", {_groups(data, rest)}" if data.group else ""
    line = f"{counted(int(rest.sum()), 'row')}{groups}"
    if len(plan.test_rows):
        groups = f" ({_groups(data, plan.test_rows)})" if data.group else ""
        line += f"; {counted(len(plan.test_rows), 'more row')}{groups} set aside for the test"
    if len(data.unlabelled):
        line += f"; {counted(len(data.unlabelled), 'row')} with no target left out"
    return line


def _groups(data: Data, rows: Array) -> str:
    assert data.group is not None
    count = counted(int(np.count_nonzero(np.bincount(data.group.codes[rows]))), "group")
    return f"{count} in {listed(map(quote, data.group.names))}" if data.group.names else count
