"""Scores with their intervals, their differences, and the same fits on their training rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from foldwise.data import Array
from foldwise.data.positions import spaced
from foldwise.plan import Plan
from foldwise.report import phrases
from foldwise.report.plots import style
from foldwise.report.subject import Subject
from foldwise.stats import Score

_MOST_DOTS = 100
_BAR: dict[str, Any] = {"lw": 2.2, "solid_capstyle": "butt"}  # it ends where the interval does


class _Row(NamedTuple):
    name: str
    value: float
    low: float
    high: float
    folds: Array
    colour: str = style.BLUE


def scores(ax: Axes, subject: Subject) -> str:
    metric, reference, test = subject.score.name, subject.reference, subject.test
    rows = [_row(name, each[metric]) for name, each in subject.models.items() if metric in each]
    more, rows = _left_out(len(rows)), rows[: style.MOST_ROWS]
    caption = ""
    if np.isfinite(reference.value):
        ax.axvline(reference.value, **style.DASHED)
        caption = f"The dashed line is the baseline, which {phrases.baseline(subject.truth)}."
        if "baseline" not in subject.models:
            rows.append(_Row("baseline", reference.value, np.nan, np.nan, reference.folds, style.GREY))
    if test and metric in test:
        name = f"test set: {subject.tested_name}" if subject.comparison else "test set"
        rows.append(_row(name, test[metric])._replace(folds=np.empty(0), colour=style.ORANGE))
    _intervals(ax, rows, subject.result.plan, "score")
    ax.set_xlabel(style.direction(subject.score.name, subject.score.higher_is_better))
    return caption + more


def differences(ax: Axes, subject: Subject) -> str:
    assert subject.comparison is not None
    best, rows = subject.score, []
    others = [name for name, each in subject.models.items() if name != subject.name and best.name in each]
    for name in others[: style.MOST_ROWS]:
        lead = subject.comparison.difference(subject.name, name, best.name)
        with np.errstate(invalid="ignore"):
            folds = np.subtract(best.folds, subject.models[name][best.name].folds)
        lead = lead if best.higher_is_better else -lead
        rows.append(_Row(f"over {name}", lead.value, lead.low, lead.high, best.sign * folds))
    ax.axvline(0, **style.DASHED)
    _intervals(ax, rows, subject.result.plan, "lead")
    ax.set_xlabel(f"Lead of {style.label(subject.name, 14)} in {style.label(best.name, 18)}")
    holm = " The verdict and the p-values also allow for the number of pairs." if len(others) > 1 else ""
    return (
        "Models are scored on the same rows, so a lead can be clear where their own intervals overlap. "
        f"An interval that crosses 0 leaves open which is better.{holm}{_left_out(len(others))}"
    )


def training(ax: Axes, subject: Subject) -> str:
    metric, plan, trained = subject.metric, subject.result.plan, subject.result.evidence.training
    held = subject.held_out
    if subject.comparison:
        having = {name: each[metric.name] for name, each in subject.models.items() if metric.name in each}
        pairs = [(name, each.train, each.value) for name, each in having.items() if each.train is not None]
        names, train, validation = zip(*pairs[: style.MOST_ROWS], strict=True)
        at = np.arange(len(names))
        ax.hlines(at, train, validation, color=style.PALE, lw=2)
        style.dots(ax, train, at, style.GREY, 7, marker="s", label="training")
        style.dots(ax, validation, at, size=6.5, label=held)
        style.rows(ax, names)
        style.numbers(ax.xaxis)
        style.legend(ax)
    else:
        assert trained is not None and subject.score.train is not None
        folds = metric.folds(metric.tally(trained))[0]
        seen = _Row("training", subject.score.train, np.nan, np.nan, folds, style.GREY)
        _intervals(ax, [_row(held, subject.score), seen], plan, "score")
    ax.set_xlabel(style.direction(metric.name, metric.higher_is_better))
    return (
        "The training score comes from a sample of the rows that a model was fitted on. "
        "A wide gap means that much of what it learned does not carry over."
    )


def _row(name: str, score: Score) -> _Row:
    return _Row(name, score.value, score.low, score.high, np.array(score.folds))


def _intervals(ax: Axes, rows: Sequence[_Row], plan: Plan, noun: str) -> None:
    # The score of one row, or of the only fold, tells nothing more.
    spread = len(plan) > 1 and not plan.has_one_row_folds
    keys: dict[str, Any] = {}
    for at, row in enumerate(rows):
        keys.setdefault(noun, style.dots(ax, row.value, at - 0.12 * spread, row.colour, 8, zorder=3))
        if np.isfinite([row.low, row.high]).all():
            line = ax.plot([row.low, row.high], [at - 0.12 * spread] * 2, color=row.colour, **_BAR)[0]
            keys.setdefault("95% interval", line)
        if spread and len(folds := row.folds[spaced(len(row.folds), _MOST_DOTS)]):
            marks = style.dots(ax, folds, np.full(len(folds), at + 0.2), style.GREY, 6, marker="|", mew=1)
            keys.setdefault("one fold", marks)
    style.rows(ax, [row.name for row in rows])
    style.numbers(ax.xaxis)
    style.legend(ax, handles=list(keys.values()), labels=list(keys))


def _left_out(count: int) -> str:
    return f" Shown: the first {style.MOST_ROWS} of {count:,}." if count > style.MOST_ROWS else ""
