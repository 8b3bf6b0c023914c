"""Each feature through each door, beside the nearest scikit-learn code, on a small and a large table.

`Study` is timed whole, with inference, intervals and training scores. The command, with its audit, and
the scikit-learn script are timed as new processes, so start-up and reading count.
"""

import argparse
import subprocess
import sys
from compileall import compile_dir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import sklearn.model_selection
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise as fw
import foldwise.model_selection
from benchmarks.timing import race, warm_pools

LINEAR = make_pipeline(StandardScaler(), Ridge())
SPARSE = make_pipeline(StandardScaler(), Lasso(0.01))
TREES = HistGradientBoostingRegressor(early_stopping=False, random_state=0)
ALPHAS = [0.1, 1, 10, 100]
SCORING = ["neg_root_mean_squared_error", "neg_mean_absolute_error", "r2"]
SHUFFLES = 10
OPENING = """
import sys
import pandas as pd
from sklearn import model_selection as ms
table = pd.read_csv(sys.argv[1])
X, y, folds = table.filter(regex="^x"), table["y"], ms.KFold(5, shuffle=True)
"""
RIDGE = """
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
model = make_pipeline(StandardScaler(), Ridge())
"""
BOOSTING = f"from sklearn.ensemble import {type(TREES).__name__}\nmodel = {TREES!r}\n"
SEARCH = 'model = ms.GridSearchCV(model, {"ridge__alpha": [10.0**n for n in range(-3, 5)]}, cv=4)\n'
VALIDATE = f"print(ms.cross_validate(model, X, y, scoring={SCORING}, return_train_score=True, %s))"
SPLIT = """
fold = pd.Series(0, table.index, name="fold")
for number, (_, rows) in enumerate(ms.GroupKFold(5).split(X, groups=table["shop"])):
    fold.iloc[rows] = number
fold.to_csv("folds.csv", index_label="row")
"""
RUN = "run --repeats 1 --model"
# By feature: the column that the table needs besides, the command's arguments, and the script's end.
COMMANDS = {
    "linear": (None, f"{RUN} linear", RIDGE + VALIDATE % "cv=folds"),
    "trees": (None, f"{RUN} trees", BOOSTING + VALIDATE % "cv=folds"),
    "by group": (
        "shop",
        f"{RUN} linear --group shop",
        RIDGE + VALIDATE % 'cv=ms.GroupKFold(5), groups=table["shop"]',
    ),
    "by time": ("day", "run --model linear --time day", RIDGE + VALIDATE % "cv=ms.TimeSeriesSplit(5)"),
    "tuned": (None, f"{RUN} linear --tune", RIDGE + SEARCH + VALIDATE % "cv=folds"),
    "split": ("shop", "split --repeats 1 --group shop -o folds.csv", SPLIT),
}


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

    def tune_and_test(ms, jobs):
        X_train, X_test, y_train, y_test = ms.train_test_split(X, y, test_size=0.2)
        return ms.GridSearchCV(LINEAR, grid, n_jobs=jobs).fit(X_train, y_train).score(X_test, y_test)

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
        "Comparison": (
            study("compare", {"ridge": LINEAR, "lasso": SPARSE}),
            lambda ms, jobs: [validate(model, ms, jobs) for model in (LINEAR, SPARSE)],
        ),
        "Test set": (lambda: fw.Study(X, y, test=0.2).test(fw.tune(LINEAR, grid)), tune_and_test),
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
    warm_pools(TREES, table.filter(regex="^x"), table["y"])
    for feature, (study, call) in in_python(table).items():
        modules = {"theirs": sklearn.model_selection, "drop-in": foldwise.model_selection}
        rivals = {(name, jobs): partial(call, ms, jobs) for name, ms in modules.items() for jobs in (None, 2)}
        seconds, _ = race({**rivals, "Study": study}, rounds=rounds, seconds=3)
        theirs, dropin = (min(seconds[name, None], seconds[name, 2]) for name in modules)
        yield feature, theirs, {"Study": seconds["Study"], "drop-in": dropin}


def time_command(table, rounds):
    compile_dir(Path(fw.__file__).parent, quiet=1)  # as in an installed copy
    with TemporaryDirectory() as folder:
        start = partial(subprocess.run, check=True, capture_output=True, cwd=folder)
        for feature, (column, arguments, script) in COMMANDS.items():
            table.drop(columns=list({"shop", "day"} - {column})).to_csv(Path(folder, "t.csv"), index=False)
            ours = ["-m", "foldwise", *arguments.split(), "t.csv", "--target", "y"]
            lines = {"theirs": ["-c", OPENING + script, "t.csv"], "command": ours}
            if feature == "linear":
                lines["with --report"] = [*ours, "--report", "report.html"]
            rivals = {name: partial(start, [sys.executable, *line]) for name, line in lines.items()}
            seconds, _ = race(rivals, rounds=rounds, seconds=10)
            yield f"Command, {feature}", seconds.pop("theirs"), seconds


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
