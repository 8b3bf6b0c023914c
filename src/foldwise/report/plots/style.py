"""What all the pictures share: colours, labels and legends."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator
from rich.cells import cell_len, chop_cells

from foldwise.data import Array
from foldwise.data.positions import sampled
from foldwise.text import plain

# Told apart with any colour vision. A page swaps each for a variable, which has a twin for dark mode.
SERIES = "#2369b0", "#c75b12", "#1a8a6c", "#9b4f9e", "#8f7a00"
BLUE, ORANGE = SERIES[:2]
GREY, PALE = "#78818c", "#c3cad3"
DASHED: dict[str, Any] = {"color": GREY, "lw": 1, "ls": "--"}  # a line to hold the data against

MOST_ROWS = 15  # of a chart that reads downwards
_BREAK = re.compile(r"[ _/…-]|[a-z](?=[A-Z])")
_ROUND: dict[str, Any] = {"steps": [1, 2, 2.5, 5, 10], "min_n_ticks": 3}
_MOST_LETTERS = 36  # in the tick labels of an x axis


class _Uncrowded(MaxNLocator):
    """Fewer ticks where their numbers are long."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        ticks = [tick for tick in super().tick_values(vmin, vmax) if vmin <= tick <= vmax]
        letters = sum(len(_tick(tick, vmin, vmax)) + 2 for tick in ticks)
        return ticks[:: 1 + letters // (_MOST_LETTERS + 1)]


def label(value: object, width: int = 40, lines: int = 1) -> str:
    """Users' text, never read as mathematics. What is too long loses its middle: ends tell names apart."""
    text, room = " ".join(plain(value).split()), width * lines
    if cell_len(text) > room:
        half = (room - 1) // 2
        text = f"{chop_cells(text, half)[0]}…{chop_cells(text[::-1], half)[0][::-1]}"
    if lines > 1 and cell_len(text) > width:
        breaks = [found.end() for found in _BREAK.finditer(text)]
        pairs = ([text[:at].rstrip(), text[at:]] for at in reversed(breaks))
        parts = next((pair for pair in pairs if max(map(cell_len, pair)) <= width), None)
        text = "\n".join(parts or chop_cells(text, width))
    return text.replace("$", r"\$")


def rows(ax: Axes, names: Sequence[object], width: int = 15) -> None:
    """A row for each name, from the top down."""
    ax.set_yticks(range(len(names)), [label(name, width, lines=2) for name in names])
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(False, axis="y")


def numbers(axis: Any) -> None:
    """A few round ticks, each written out in full, with no offset or power to find in a corner."""
    axis.set_major_locator(_Uncrowded(4, **_ROUND) if axis.axis_name == "x" else MaxNLocator(5, **_ROUND))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value, *axis.get_view_interval())))


def shares(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(5, **_ROUND))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:z.4g}%"))


def legend(ax: Axes, columns: int = 3, **entries: Any) -> None:
    """Above the axes, where it hides nothing."""
    close = {
        "handlelength": 1.3,
        "handletextpad": 0.4,
        "columnspacing": 1,
        "borderpad": 0,
        "borderaxespad": 0.3,
    }
    ax.legend(**entries, **close, ncols=columns, loc="lower right", bbox_to_anchor=(1, 1), frameon=False)


def dots(ax: Axes, x: Any, y: Any, colour: str = BLUE, size: float = 5, **options: Any) -> Any:
    return ax.plot(x, y, **{"marker": "o", "mew": 0, **options}, ls="", color=colour, ms=size)[0]


def direction(metric: str, higher_is_better: bool) -> str:
    return f"{label(metric, 20)} ({'higher' if higher_is_better else 'lower'} is better)"


def binned_means(x: Array, y: Array, weight: Array, least: int) -> tuple[Array, Array]:
    """The means of both in bins of `x`, cut at its quintiles and at tenths of its range, so that a thin tail
    has bins too. Bins are joined until each holds `least` rows.
    """
    quintiles = np.quantile(x[sampled(len(x), 20_000)], [0.2, 0.4, 0.6, 0.8])
    fine = np.union1d(quintiles, np.linspace(x.min(), x.max(), 11)[1:-1]).searchsorted(x)
    ends = [0]  # the rows up to the end of each joined bin
    for below in (counts := np.bincount(fine).cumsum()):
        if min(below - ends[-1], len(x) - below) >= least:
            ends.append(below)
    bins = np.searchsorted(ends[1:], counts)[fine]
    totals = np.bincount(bins, weight)
    xs, ys = (np.bincount(bins, weight * each)[totals > 0] / totals[totals > 0] for each in (x, y))
    return xs, ys


def _tick(value: float, low: float, high: float) -> str:
    size, reach = max(abs(low), abs(high)), abs(high - low)
    value = 0 if abs(value) < reach * 1e-9 else value
    units = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
    unit, suffix = next(
        (each for each in units if 1e5 <= size < 1e15 and reach >= each[0] and value), (1, "")
    )
    return f"{value / unit:,.12g}{suffix}".replace("-", "−")
