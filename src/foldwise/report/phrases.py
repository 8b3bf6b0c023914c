"""Numbers and sentences that every way of showing a result shares."""

from collections.abc import Iterable, Mapping
from math import floor, isfinite, isnan, log10
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.data import Array, Data, Truth
from foldwise.data.roles import COPIES
from foldwise.plan import Plan
from foldwise.text import counted, listed, plain, quote

if TYPE_CHECKING:
    from foldwise.results import Comparison, Curve, PermutationTest, Result, Tuning
    from foldwise.stats import Score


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


def scale_of(score: "Score") -> float:
    """A very wide interval must not round the score itself away."""
    return min(scale((score.value, score.low, score.high)), max(1, 10 * abs(score.value)))


def p_value(p: float) -> str:
    return "-" if not isfinite(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def share(value: float) -> str:
    """A percentage that reads 0% or 100% only where it is just that."""
    if 0 < value < 0.0095:
        return f"{100 * value:.2g}%" if value >= 1e-4 else "<0.01%"
    return ">99%" if 0.995 <= value < 1 else f"{value:.0%}"


def labels(truth: Truth) -> list[str]:
    """The names of the classes, or else of the target's columns."""
    if truth.classes is not None:
        return [str(label) for label in truth.classes]
    noun = "label" if truth.task == "multilabel" else "output"
    return list(truth.names) or [f"{noun} {at}" for at in range(truth.values[0].size)]


def brief(value: Any, digits: int = 6) -> str:
    """Any value on one line."""
    return f"{value:z.{digits}g}" if isinstance(value, float) else " ".join(str(value).split())


def settings(params: Mapping[str, Any]) -> str:
    return plain(", ".join(f"{name}={brief(value, 4)}" for name, value in params.items()) or "the defaults")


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


def described(plan: Plan) -> tuple[str, str]:
    """How the folds are made, and what they score, such as "a new customer". Given folds may not say."""
    how, _, scored = plain(plan.description).partition(": scores ")
    return how, scored


def answer(name: str, score: "Score", plan: Plan, reference: float | None = None) -> str:
    """One model's score in one sentence, with the baseline's where that is given."""
    where = "the test set" if plan.kind == "test" else described(plan)[1]
    opening = f"{f'On {where}, the' if where else 'The'} {plain(score.name)} of {plain(name)} is"
    if not isfinite(score.value):
        return f"{opening} {'undefined' if isnan(score.value) else 'infinite'}."
    like = scale_of(score)
    known = reference is not None and isfinite(reference) and name != "baseline"
    against = f", against {number(reference, scale((like, reference)))} for the baseline" if known else ""
    return f"{opening} {number(score.value, like)}{_interval(score.low, score.high, like)}{against}."


def baseline(truth: Truth) -> str:
    """What the baseline does, to follow its name."""
    known = {"regression": "mean", "classification": "class shares", "multilabel": "label shares"}[truth.task]
    return f"ignores the features and predicts from the {known} of the training rows"


def choice(chosen: "Tuning") -> str:
    folds = len(chosen.winners)
    among = f"Tuning over {counted(len(chosen.candidates), 'candidate')} chose {settings(chosen.params)}"
    return (
        f"{among} in {round(chosen.stability * folds):,} of {folds:,} outer folds."
        if folds > 1
        else f"{among}."
    )


def tuning(chosen: "Tuning", result: "Result") -> list[str]:
    value = result[chosen.metric].value
    inner = f"The winning inner {plain(chosen.metric)} is {number(chosen.inner_score, value)}"
    # On one split, the gap to the outer score is mostly that split's own noise.
    if len(chosen.winners) > 1:
        gap = number(chosen.flattery, value)
        better = chosen.flattery > 0 and gap != number(0, value)
        inner += f", which is {gap if better else 'no'} better than the nested score"
    return [choice(chosen), f"{inner}."]


def tunings(comparison: "Comparison") -> list[str]:
    results = ((name, comparison[name]) for name in comparison.ranking)
    return [f"{plain(name)}: {' '.join(tuning(each.tuning, each))}" for name, each in results if each.tuning]


def curve_title(curve: "Curve") -> str:
    return "Learning curve" if curve.along == "rows" else f"Score along {plain(curve.along)}"


def permutation(test: "PermutationTest") -> list[str]:
    null = test.null[np.isfinite(test.null)]
    low, high = np.quantile(null, [0.025, 0.975]) if len(null) else (np.nan, np.nan)
    return [
        f"{plain(test.metric)} {number(test.value)}, p = {test.p:.3g}.",
        f"With the target {test.shuffled}, 95% of {counted(len(test.null), 'run')} scored "
        f"{span(low, high, scale((low, high)))}.",
    ]


def verdict(comparison: "Comparison") -> str:
    """The best model against the next, in one sentence."""
    best, second, *_ = comparison.ranking
    score, difference = comparison[best][comparison.metric], comparison.difference(best, second)
    if not isfinite(difference.value):
        lacking = [name for name in (best, second) if not isfinite(comparison[name][comparison.metric].value)]
        return f"There is no verdict: {plain(comparison.metric)} is not finite for {listed(lacking)}."
    low, high = sorted((score.sign * difference.low, score.sign * difference.high))
    like = max(scale((low, high)), abs(score.value) / 100)
    lead = (
        f"{plain(best)} is ahead of {plain(second)} by {number(abs(difference.value), like)} in "
        f"{plain(comparison.metric)}{_interval(low, high, like)}"
    )
    if difference.value == 0:
        lead = f"{plain(best)} and {plain(second)} have the same {plain(comparison.metric)}"
    close = comparison.tied
    if not close:
        return f"{lead}: it is the {'better' if len(comparison.ranking) == 2 else 'best'} on these data."
    if close == [second]:
        return f"{lead}: these data cannot tell them apart."
    which = plain(best) if difference.value == 0 else "it"
    return f"{lead}: these data cannot tell {which} from {listed(close, last='or')}."


def _interval(low: float, high: float, like: float) -> str:
    return f" (95% interval {span(low, high, like)})" if isfinite(low) and isfinite(high) else ""


def _rows(data: Data, plan: Plan) -> str:
    rest = plan.final_rows(data.unlabelled)
    groups = f", {_groups(data, rest)}" if data.group else ""
    line = f"{counted(len(rest), 'row')}{groups}"
    if len(plan.test_rows):
        groups = f" ({_groups(data, plan.test_rows)})" if data.group else ""
        line += f"; {counted(len(plan.test_rows), 'more row')}{groups} set aside for the test"
    if len(plan.gap_rows) and plan.kind == "test":  # any other plan has a note on these
        line += f"; {counted(len(plan.gap_rows), 'row')} left out to keep the test set apart"
    if len(data.unlabelled):
        line += f"; {counted(len(data.unlabelled), 'row')} with no target left out"
    return line


def _groups(data: Data, rows: Array) -> str:
    assert data.group is not None
    count = counted(int(np.count_nonzero(np.bincount(data.group.codes[rows]))), "group")
    if data.group.noun == COPIES:
        return count.replace("group", COPIES)
    if data.group.inferred and data.group.names and data.group.noun not in data.group.names:  # its prefix
        return f"{count} by {data.group.noun}"
    return f"{count} in {listed(map(quote, data.group.names))}" if data.group.names else count
