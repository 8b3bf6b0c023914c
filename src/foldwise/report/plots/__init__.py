"""Pictures on Matplotlib axes. Each drawing function returns the picture's caption."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from foldwise.errors import InputError
from foldwise.report import phrases
from foldwise.report.plots.kinds import KINDS, applying
from foldwise.report.subject import Subject
from foldwise.text import listed, quote, suggestion

if TYPE_CHECKING:
    from foldwise.results import Comparison, Result


def plot(
    shown: "Result | Comparison",
    kind: str | None,
    ax: Axes | None,
    *,
    metric: str | None,
    by: Any,
    output: Any,
) -> Axes:
    subject = Subject.of(shown, chosen_metric=metric, by=by)
    subject = replace(subject, output=_output(subject, output))
    kind, kinds = kind or ("scores" if by is None else "by"), applying(subject)
    if kind not in kinds:
        remedy = "Name the column with by=." if kind == "by" else ""
        choices = listed(map(quote, kinds), most=len(kinds), last="or")
        raise InputError(f"Cannot draw {quote(kind)} for this result. {remedy or f'Choose from {choices}.'}")
    return on_axes(ax, KINDS[kind].draw, subject)


def on_axes(ax: Axes | None, draw: Callable[[Axes, Any], str], shown: Any) -> Axes:
    """Draw on these axes, or on those of a new pyplot figure, which a notebook or `plt.show()` displays."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(5.6, 3.8), layout="constrained")[1]
        ax.spines[["top", "right"]].set_visible(False)
    elif not isinstance(ax, Axes):
        raise InputError(f"ax is a {type(ax).__name__}. Pass one Matplotlib Axes, or leave it out.")
    draw(ax, shown)
    return ax


def _output(subject: Subject, given: Any) -> int:
    _ = subject.score  # an unknown metric is refused before a figure is opened
    names = phrases.labels(subject.truth) if subject.truth.task == "regression" else []
    if given is None:
        return 0
    if str(given) in names:
        return names.index(str(given))
    if given in range(len(names)):
        return int(given)
    remedy = suggestion(given, names) if names else "Only a regression has outputs: leave it out."
    raise InputError(f"There is no output {quote(given)}. {remedy}")
