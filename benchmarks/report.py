"""A report on 1M rows against one on 20k rows plus the time to score, and its size."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB

import foldwise as fw
from benchmarks.timing import race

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


def measure(score, rows, path):
    """The times to score and to report. Each report is its result's first, so it has nothing cached."""
    X, y = table(rows)
    fresh = []
    steps = {"score": lambda: fresh.append(score(X, y)), "report": lambda: fresh.pop().report(path)}
    seconds, _ = race(steps, seconds=np.inf)
    return seconds["score"], seconds["report"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    print(f"{'':14}{'report':>8}{'on 20k':>9}{'to score':>10}{'size':>9}   within the targets")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        for score in (regression, two_classes, many_classes, time, comparison):
            _, small = measure(score, FEW_ROWS, path)
            scoring, large = measure(score, rows, path)
            size = path.stat().st_size
            times = f"{large:6.2f} s{small:7.2f} s{scoring:8.2f} s"
            met = large <= small + scoring and size < MOST_BYTES
            print(f"{score.__name__:14}{times}{size / 1e3:6.0f} kB   {met}", flush=True)


if __name__ == "__main__":
    main()
