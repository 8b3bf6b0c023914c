"""Tuning, curves and the permutation test."""

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from foldwise.data.positions import spaced
from foldwise.report import phrases, tables
from foldwise.report.plots import style
from foldwise.report.subject import Subject

if TYPE_CHECKING:
    from foldwise.results import Curve, PermutationTest, Tuning

_MOST_DOTS = 50


def tuning(ax: Axes, subject: Subject) -> str:
    assert subject.result.tuning is not None
    return candidates(ax, subject.result.tuning)


def candidates(ax: Axes, tuned: "Tuning") -> str:
    shown, table = tables.contenders(tuned), tuned.table
    means, chosen = table["inner_score"].to_numpy()[shown], table["chosen"].to_numpy()[shown] > 0
    at, scores = (
        np.arange(len(shown)),
        tuned.inner_scores[spaced(len(tuned.winners), _MOST_DOTS)][:, shown],
    )
    if chosen.any():
        style.dots(ax, means[chosen], at[chosen], size=8, zorder=3, label="chosen")
    if not chosen.all():
        style.dots(ax, means[~chosen], at[~chosen], style.GREY, 6, marker="s", zorder=3, label="not chosen")
    if len(scores) > 1:
        style.dots(
            ax, scores.ravel(), np.tile(at, len(scores)), style.PALE, 7, marker="|", mew=1, label="one fold"
        )
    varied = tables.varied(tuned)
    if len(varied) == 1:
        style.rows(ax, [phrases.brief(tuned.candidates[each].get(varied[0], "default")) for each in shown])
        ax.set_ylabel(style.label(varied[0].rpartition("__")[2], 20))
    else:
        style.rows(ax, [f"no. {each}" for each in shown])
    style.numbers(ax.xaxis)
    style.legend(ax)
    ax.set_xlabel(f"Inner {style.label(tuned.metric, 30)}")
    return "Each candidate's mean score in the inner folds. The best is optimistic, as it made the choice."


def curve(ax: Axes, shown: "Curve") -> str:
    values, table = shown.table.iloc[:, 0].tolist(), shown.table.iloc[:, 1:]
    x = np.arange(len(values))
    if numeric := all(isinstance(value, Real) and np.isfinite(float(value)) for value in values):
        x, table = np.sort(np.array(values, float)), table.iloc[np.argsort(values)]
    look: dict[str, Any] = {"lw": 1.6 if numeric else 0, "ms": 5, "mew": 0}
    if table["train"].notna().any():
        ax.plot(x, table["train"], color=style.GREY, marker="s", label="training", **look)
    ax.plot(x, table["value"], color=style.BLUE, marker="o", label="validation", zorder=3, **look)
    spread = table["mean"] - table["sd"], table["mean"] + table["sd"]
    ax.vlines(x, *spread, color=style.BLUE, lw=3, alpha=0.3)
    style.numbers(ax.xaxis)
    if not numeric:
        at = spaced(len(x), 12)
        names = [style.label(phrases.brief(values[each]), 14) for each in at]
        ax.set_xticks(x[at], names, rotation=90 if max(map(len, names)) * len(at) > 30 else 0)
    elif x[0] > 0 and x[-1] >= 100 * x[0]:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(numticks=5))
        ax.xaxis.set_major_formatter("{x:,g}")
        ax.xaxis.set_minor_locator(NullLocator())
    style.numbers(ax.yaxis)
    style.legend(ax)
    ax.set_xlabel("Training rows" if shown.along == "rows" else style.label(shown.along))
    ax.set_ylabel(style.direction(shown.metric, shown.higher_is_better))
    bars = "Bars span the mean ± sd of the fold scores. " if table["sd"].notna().any() else ""
    return bars + (
        "If the validation score still improves at the right, more rows should help."
        if shown.along == "rows"
        else "The best of these scores is optimistic, since the same folds would choose it."
    )


def permutation(ax: Axes, shown: "PermutationTest") -> str:
    null = shown.null[np.isfinite(shown.null)]
    # Rounding keeps scores that differ in the last digit from asking for bins of no width.
    counts, edges = np.histogram(null.astype(np.float32).astype(float), min(25, len(null) // 4 + 1))
    ax.stairs(counts, edges, fill=True, color=style.GREY, label="shuffled target")
    ax.axvline(shown.value, color=style.BLUE, lw=2.2, label="real target")
    ax.set(xlabel=style.direction(shown.metric, shown.higher_is_better), ylabel="Runs")
    style.numbers(ax.xaxis)
    ax.locator_params(axis="y", integer=True, nbins=4)
    style.legend(ax)
    return " ".join(phrases.permutation(shown))
