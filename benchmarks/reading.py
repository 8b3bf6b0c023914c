"""Reading a clean CSV, against a direct `pandas.read_csv(engine="pyarrow")`.

python -m benchmarks.reading [MEGABYTES]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import race
from foldwise.tables import read_table

TARGET = 1.3


def mixed(random, rows):
    return pd.DataFrame(
        {
            "customer": [f"C{code:06}" for code in random.integers(0, 10**6, rows)],
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1500, rows), "D"),
            "town": random.choice(["Lyon", "Oslo", "Porto", "Graz", "Köln"], rows),
            **{f"count_{at}": random.integers(0, 10 ** (at + 1), rows) for at in range(4)},
            **{f"x_{at}": random.normal(size=rows).round(6) for at in range(12)},
            "gaps": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows).round(3)),
        }
    )


def numeric(random, rows):
    return pd.DataFrame(random.normal(size=(rows, 30))).add_prefix("x_")


def write(path, frame, megabytes):
    header, _, rows = frame.to_csv(index=False).encode().partition(b"\n")
    with path.open("wb") as file:
        file.write(header + b"\n")
        while file.tell() < megabytes * 10**6:
            file.write(rows)


def ratio(path):
    times, shapes = race(
        {
            "foldwise": lambda: read_table(path).shape,
            "pandas": lambda: pd.read_csv(path, engine="pyarrow").shape,
        },
        seconds=30,
    )
    assert shapes["foldwise"] == shapes["pandas"], shapes
    print(f"{path.stem:8} foldwise {times['foldwise']:.2f} s, pandas {times['pandas']:.2f} s: ", end="")
    return times["foldwise"] / times["pandas"]


def main(megabytes=500):
    ratios = []
    for table in (mixed, numeric):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"{table.__name__}.csv"
            write(path, table(np.random.default_rng(0), 20_000), int(megabytes))
            ratios.append(ratio(path))
            print(f"{ratios[-1]:.2f} times its time (target: at most {TARGET})")
    return max(ratios) > TARGET


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
