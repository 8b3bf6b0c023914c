"""Each feature through each door, beside the nearest scikit-learn code, on a small and a large table.

`Study` is timed whole, with inference, intervals and training scores. The command and its scikit-learn
script are timed as new processes, so start-up and reading count.
"""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import sklearn.model_selection
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise as fw
import foldwise.model_selection
from benchmarks.timing import race

LINEAR = make_pipeline(StandardScaler(), Ridge())
TREES = HistGradientBoostingRegressor(early_stopping=False, random_state=0)
ALPHAS = [0.1, 1, 10, 100]
SCORING = ["neg_root_mean_squared_error", "neg_mean_absolute_error", "r2"]
SHUFFLES = 10
SCRIPT = """
import sys
import pandas as pd
from sklearn import model_selection as ms
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.{} import {}
table = pd.read_csv(sys.argv[1])
X, y = table.filter(regex="^x"), table["y"]
print(ms.cross_validate({}, X, y, cv=ms.KFold(5, shuffle=True), scoring={}, return_train_score=True))
"""


def make_table(rows, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 12)).round(4)
    y = X @ random.normal(size=12) + np.sin(3 * X[:, 0]) + random.normal(size=rows)
    table = pd.DataFrame(X).add_prefix("x")
    return table.assign(y=y.round(4), shop=random.integers(rows // 10, size=rows), day=np.arange(rows) // 4)


def in_python(table):
    """By feature: the call on a study with its arguments, and the call on a model_selection module."""
    X, y = table.filter(regex="^x"), table["y"]
    folds = sklearn.model_selection.KFold(5, shuffle=True, random_state=0)
    grid = {"ridge__alpha": ALPHAS}

    def validate(model, ms, jobs, cv=folds, **more):
        return ms.cross_validate(
            model, X, y, cv=cv, scoring=SCORING, return_train_score=True, n_jobs=jobs, **more
        )

    def study(method, *arguments, **roles):
        roles = {role: table[name] for role, name in roles.items()}
        cv = None if "time" in roles else fw.kfold(5, repeats=1)
        return lambda: getattr(fw.Study(X, y, cv=cv, **roles), method)(*arguments)

    return {
        "Ridge": (study("run", LINEAR), partial(validate, LINEAR)),
        "Boosting": (study("run", TREES), partial(validate, TREES)),
        "By group": (
            study("run", LINEAR, group="shop"),
            lambda ms, jobs: validate(LINEAR, ms, jobs, ms.GroupKFold(5), groups=table["shop"]),
        ),
        "By time": (
            study("run", LINEAR, time="day"),
            lambda ms, jobs: validate(LINEAR, ms, jobs, ms.TimeSeriesSplit(5)),
        ),
        "Nested tuning": (
            study("run", fw.tune(LINEAR, grid)),
            lambda ms, jobs: validate(ms.GridSearchCV(LINEAR, grid, cv=4), ms, jobs),
        ),
        "Learning curve": (
            study("learning_curve", LINEAR),
            lambda ms, jobs: ms.learning_curve(LINEAR, X, y, cv=folds, n_jobs=jobs),
        ),
        "Validation curve": (
            study("validation_curve", LINEAR, "ridge__alpha", ALPHAS),
            lambda ms, jobs: ms.validation_curve(
                LINEAR, X, y, param_name="ridge__alpha", param_range=ALPHAS, cv=folds, n_jobs=jobs
            ),
        ),
        "Permutation test": (
            study("permutation_test", LINEAR, SHUFFLES),
            lambda ms, jobs: ms.permutation_test_score(
                LINEAR, X, y, cv=folds, n_permutations=SHUFFLES, n_jobs=jobs
            ),
        ),
    }


def time_python(table, rounds):
    for feature, (study, call) in in_python(table).items():
        modules = {"theirs": sklearn.model_selection, "drop-in": foldwise.model_selection}
        rivals = {(name, jobs): partial(call, ms, jobs) for name, ms in modules.items() for jobs in (None, 2)}
        seconds, _ = race({**rivals, "Study": study}, rounds=rounds, seconds=3)
        theirs, dropin = (min(seconds[name, None], seconds[name, 2]) for name in modules)
        yield feature, theirs, {"Study": seconds["Study"], "drop-in": dropin}


def time_command(table, rounds):
    scripts = {
        "linear": SCRIPT.format("linear_model", "Ridge", "make_pipeline(StandardScaler(), Ridge())", SCORING),
        "trees": SCRIPT.format("ensemble", type(TREES).__name__, repr(TREES), SCORING),
    }
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        table.drop(columns=["shop", "day"]).to_csv(path, index=False)
        for model, script in scripts.items():
            ours = ["-m", "foldwise", "run", path, "--target", "y", "--repeats", "1", "--model", model]
            lines = {
                "theirs": ["-c", script, path],
                "--no-infer": [*ours, "--no-infer"],
                "with the audit": ours,
                "and the report": [*ours, "--report", Path(folder, "report.html")],
            }
            start = partial(subprocess.run, check=True, capture_output=True)
            rivals = {name: partial(start, [sys.executable, *line]) for name, line in lines.items()}
            seconds, _ = race(rivals, rounds=min(rounds, 3), seconds=5)
            yield f"Command, {model}", seconds.pop("theirs"), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 1_000_000])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for rows in options.rows:
        table, rounds = make_table(rows, options.seed), 7 if rows < 10_000 else 2
        print(f"\n{rows:,} rows: scikit-learn's time, and how many times faster each door is")
        for timings in (time_python, time_command):
            for feature, theirs, ours in timings(table, rounds):
                ratios = "   ".join(f"{door} {theirs / seconds:.2f}x" for door, seconds in ours.items())
                print(f"{feature:18}{theirs:8.3f} s   {ratios}", flush=True)


if __name__ == "__main__":
    main()
