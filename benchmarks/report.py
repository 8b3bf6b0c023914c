"""A report on 1M rows against one on 20k rows plus the time to score, and its size."""

import argparse
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB

import foldwise as fw

FEW_ROWS, MOST_BYTES = 20_000, 2_000_000


def table(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("x")
    return frame, frame["x0"] + frame["x1"] / 2 + random.normal(size=rows)


def regression(X, y):
    return fw.Study(X, y, infer=False).run(Ridge())


def two_classes(X, y):
    return fw.Study(X, y > 1, infer=False).run(LogisticRegression())


def many_classes(X, y):
    return fw.Study(X, pd.qcut(y, 10, labels=False), infer=False).run(GaussianNB())


def time(X, y):
    return fw.Study(X, y, time=pd.date_range("2020", periods=len(y), freq="min"), infer=False).run(Ridge())


def comparison(X, y):
    return fw.Study(X, y, infer=False).compare({"light": Ridge(), "heavy": Ridge(1e5)})


def measure(score, rows, path, clock):
    """The best times of three to score and to report, each report being its result's first; and the size."""
    X, y = table(rows)
    times = []
    for _ in range(3):
        began = clock()
        scored = score(X, y)
        between = clock()
        scored.report(path)
        times.append((between - began, clock() - between))
    return *np.min(times, axis=0), path.stat().st_size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    clock = process_time if options.cpu else perf_counter
    print(f"{'':14}{'report':>8}{'on 20k':>9}{'to score':>10}{'size':>9}   within the targets")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        for score in (regression, two_classes, many_classes, time, comparison):
            _, small, _ = measure(score, FEW_ROWS, path, clock)
            scoring, large, size = measure(score, options.rows, path, clock)
            times = f"{large:6.2f} s{small:7.2f} s{scoring:8.2f} s"
            met = large <= small + scoring and size < MOST_BYTES
            print(
                f"{score.__name__:14}{times}{size / 1e3:6.0f} kB   {met}",
                flush=True,
            )


if __name__ == "__main__":
    main()
