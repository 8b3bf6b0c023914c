"""The measurements as a table and as a chart."""

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import gmean

from benchmarks.speed.measure import FIT, OURS, STUDY, THEIRS

# Each column's heading and width. The lines are Markdown, so the terminal and the docs show one table.
COMPARISON = {
    "Workload": 52,
    "Table": 13,
    "scikit-learn": 12,
    "foldwise": 9,
    "Ratio": 6,
    "Target": 6,
    "In fits": 7,
    "Study": 5,
    "Specialist": 30,
    "Difference": 10,
    "Peak / table, MB": 16,
    "Misses": 12,
}
GROWTH = {"Workload": 52, "foldwise grows": 14, "One fit grows": 13, "Quotient": 8}


def heading(columns):
    return line(columns, columns) + "\n" + line(columns, ["-" * width for width in columns.values()])


def line(columns, cells):
    padded = (cell.ljust(width) for cell, width in zip(cells, columns.values(), strict=True))
    return f"| {' | '.join(padded)} |"


def comparison_line(found):
    cells = [
        found.workload.title,
        " x ".join(f"{size:,}" for size in found.shape),
        *(_figure(found.seconds.get(name, np.nan), " s") for name in (THEIRS, OURS)),
        _figure(found.ratio(THEIRS)),
        _figure(found.workload.target),
        _figure(found.ratio(OURS, FIT), ""),
        _figure(found.ratio(STUDY)),
        ", ".join(f"{name} {_figure(found.ratio(name))}" for name in found.workload.specialists),
        f"{found.difference:.0e}" if found.difference else "0",
        f"{found.peak / 1e6:,.1f} / {found.table / 1e6:,.1f}",
        ", ".join(found.misses),
    ]
    return line(COMPARISON, cells)


def growth_line(workload, grown):
    figures = grown[OURS], grown[FIT], grown[OURS] / grown[FIT]
    return line(GROWTH, [workload.title, *map(_figure, figures)])


def summary(measured):
    timed = _timed(measured)
    notes = [f"{m.workload.title}: {name} {why}." for m in measured for name, why in m.absent.items()]
    if timed:
        ratio, target = gmean([(found.ratio(THEIRS), found.workload.target) for found in timed])
        notes.append(f"Geometric mean of {len(timed)} ratios: {_figure(ratio)} (targets: {_figure(target)}).")
    return "\n\n".join(notes)


def chart(measured, path):
    ranked = sorted(_timed(measured), key=lambda found: found.ratio(THEIRS))
    titles, ratios = [m.workload.title for m in ranked], np.array([m.ratio(THEIRS) for m in ranked])
    figure = Figure(figsize=(9, 1 + 0.28 * len(ranked)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(titles, ratios - 1, left=1, height=0.65, color="#2b6cb0")
    axes.bar_label(bars, [_figure(ratio) for ratio in ratios], padding=4)
    axes.axvline(1, color="#333333", linewidth=1)
    axes.set(xscale="log", xlabel="Times as fast as scikit-learn (log scale)")
    axes.set_xlim(ratios.min(initial=1) / 2, ratios.max(initial=1) * 2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.tick_params(axis="y", length=0)
    axes.margins(y=0.01)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(path, dpi=150)


def _timed(measured):
    return [found for found in measured if np.isfinite(found.ratio(THEIRS))]


def _figure(value, unit="x"):
    return "none" if np.isnan(value) else f"{float(f'{value:.3g}'):,g}{unit}"
