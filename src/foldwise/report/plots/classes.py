"""Which classes a model gets right, which it confuses, and whether its probabilities come true."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from rich.cells import cell_len

from foldwise.data import Array
from foldwise.data.positions import sampled
from foldwise.metrics import Batch
from foldwise.metrics.base import ratio
from foldwise.report import phrases
from foldwise.report.plots import style
from foldwise.report.subject import Subject, weights
from foldwise.text import counted, listed, quote

_LARGEST_MATRIX, _MOST_MISTAKES = 10, 8
_LEAST_IN_BIN, _MOST_PROBABILITIES = 40, 2_000_000


def confusion(ax: Axes, subject: Subject) -> str:
    batch, names = subject.first_repeat, phrases.labels(subject.truth)
    if len(names) > _LARGEST_MATRIX:
        return _mistakes(ax, batch, names)
    # A last column takes the answers that are no class.
    count, y, said = len(names), batch.y[0].astype(np.intp), batch.outputs["predict"][0].astype(np.intp)
    counts = np.bincount(y * (count + 1) + said % (count + 1), batch.w, count * (count + 1)).reshape(
        count, -1
    )
    shares = ratio(counts, counts.sum(axis=1, keepdims=True), 0)[:, :count]
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * 0.48
    cells = [corners + cell[::-1] for cell in np.argwhere(shares >= 0)]
    shades = [to_rgba(style.BLUE, 0.04 + 0.5 * share) for share in shares.ravel()]
    ax.add_collection(PolyCollection(cells, facecolors=shades, linewidths=0))
    for (row, column), share in np.ndenumerate(shares):
        if count <= 4 or share >= 0.005:
            text = f"{100 * share:.0f}" if count > 4 else phrases.share(share)
            text += f"\n{counts[row, column]:,}" if count <= 4 and batch.w is None else ""
            ax.text(column, row, text, ha="center", va="center", size=8 if count > 6 else None)
    style.rows(ax, names, 12)
    room = 26 // count  # characters under a column
    upright = count > 3 and max(map(cell_len, names)) > room
    columns = [style.label(name, 14) if upright else style.label(name, room, 2) for name in names]
    ax.set_xticks(range(count), columns, rotation=90 if upright else 0)
    ax.set(xlim=(-0.5, count - 0.5), xlabel="Predicted", ylabel="Actual")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    below = " Below it is the number of rows." if count <= 4 and batch.w is None else ""
    return f"Of each actual class's {_noun(batch)}, the percentage that got each prediction.{below}"


def classes(ax: Axes, subject: Subject) -> str:
    batch, names = subject.first_repeat, phrases.labels(subject.truth)
    y, said = batch.y[0], batch.outputs["predict"][0]
    weight = weights(batch)
    if multilabel := y.ndim == 2:
        right, actual, claimed = weight @ ((y == 1) & (said == 1)), weight @ (y == 1), weight @ (said == 1)
    else:
        sides = (y, y == said), (y, True), (said.clip(min=0), said >= 0)
        right, actual, claimed = (
            np.bincount(at.astype(np.intp), weight * kept, len(names)) for at, kept in sides
        )
    recall, precision = ratio(right, actual), ratio(right, claimed)
    worst = np.argsort(recall, kind="stable")
    noun, nouns = ("label", "labels") if multilabel else ("class", "classes")
    caption = (
        f"Recall is the share of a {noun}'s {_noun(batch)} that the model finds. "
        f"Precision is how often it is right when it names that {noun}."
    )
    ax.set_xlim(-0.04, 1.04)
    style.shares(ax.xaxis)
    if len(names) > style.MOST_ROWS:
        style.dots(ax, recall, np.nan_to_num(precision), alpha=0.6)
        ax.set(ylim=(-0.04, 1.04), xlabel="Recall", ylabel="Precision")
        style.shares(ax.yaxis)
        lowest = listed(f"{quote(names[at])} ({phrases.share(recall[at])})" for at in worst[:3] if actual[at])
        return f"Each dot is one of {len(names):,} {nouns}. {caption} Recall is lowest for {lowest}."
    at = np.arange(len(names))
    ax.hlines(at, recall[worst], precision[worst], color=style.PALE, lw=2)
    style.dots(ax, precision[worst], at, style.ORANGE, 7, marker="s", label="precision")
    style.dots(ax, recall[worst], at, size=6, label="recall")
    style.rows(ax, [names[each] for each in worst])
    style.legend(ax)
    return caption


def calibration(ax: Axes, subject: Subject) -> str:
    said, happened, weight, what = _probabilities(subject)
    least = max(1, min(_LEAST_IN_BIN, len(said) // 4))
    x, y = style.binned_means(said, happened, weight, least)
    # A rare class keeps to one corner.
    top = min(1.0, max(1.25 * np.nanmax([*x, *y]), 0.001))
    ax.plot([0, top], [0, top], **style.DASHED)
    ax.plot(x, y, color=style.BLUE, lw=1.5, marker="o", ms=5, mew=0)
    limits = -0.02 * top, 1.02 * top
    ax.set(xlim=limits, ylim=limits, xlabel="Predicted probability", ylabel="Observed share")
    style.shares(ax.xaxis)
    style.shares(ax.yaxis)
    return (
        f"The probability of {what}, in bins of {counted(least, 'prediction')} or more. "
        "On the dashed line, it comes true just as often as predicted."
    )


def _probabilities(subject: Subject) -> tuple[Array, Array, Array, str]:
    """Probabilities, whether each came true, their weights, and what they are of."""
    batch, positive = subject.first_repeat, subject.truth.positive
    y, p = batch.y[0], batch.outputs["predict_proba"][0]
    weight = weights(batch)
    if y.ndim == 2:
        rows = sampled(len(y), _MOST_PROBABILITIES // y.shape[1])
        return p[rows].ravel(), y[rows].ravel() == 1, weight[rows].repeat(y.shape[1]), "every label"
    if positive is not None:
        return p[:, positive], y == positive, weight, quote(phrases.labels(subject.truth)[positive])
    likeliest = p.argmax(axis=1)
    return p[np.arange(len(y)), likeliest], y == likeliest, weight, "each row's likeliest class"


def _mistakes(ax: Axes, batch: Batch, names: list[str]) -> str:
    y, said = batch.y[0].astype(np.intp), batch.outputs["predict"][0].astype(np.intp)
    wrong, names = y != said, [*names, "no class"]
    pairs, at = np.unique(y[wrong] * len(names) + said[wrong] % len(names), return_inverse=True)
    counts = np.bincount(at, None if batch.w is None else batch.w[wrong])
    shown = np.argsort(-counts, kind="stable")[:_MOST_MISTAKES]
    ax.barh(range(len(shown)), counts[shown], height=0.6, color=style.BLUE)
    texts = [[style.label(names[each], 15) for each in divmod(pair, len(names))] for pair in pairs[shown]]
    style.rows(ax, [""] * len(texts) or ["no mistakes"])
    if texts:
        ax.set_yticklabels([(" → " if len(a + b) <= 14 else "\n→ ").join((a, b)) for a, b in texts])
    style.numbers(ax.xaxis)
    ax.locator_params(axis="x", integer=batch.w is None)
    ax.set_xlabel(_noun(batch).capitalize())
    return f"The commonest mistakes among {len(names) - 1:,} classes, as actual → predicted."


def _noun(batch: Batch) -> str:
    return "rows" if batch.w is None else "weight"
