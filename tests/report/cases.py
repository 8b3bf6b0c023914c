"""Made-up studies of every kind. Each case gives what to report, and the report's options."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import foldwise as fw

Study = partial(fw.Study, infer=False, n_jobs=1)
ODD = ["$5 to $10", "_private", "<b>&amp;</b>", "日本語のとても長いラベルの名前です", "W" * 90, "tab\there"]


def table(rows=400, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return frame.assign(y=frame.a + frame.b / 2 + random.normal(size=rows))


def classes(names, rows=400):
    frame = table(rows)
    return frame.assign(y=np.array(names, object)[pd.qcut(frame.y, len(names), labels=False)])


def customers(rows=600):
    frame = table(rows)
    frame = frame.assign(customer=np.arange(rows) % 40, region=np.arange(rows) % 7)
    return frame.assign(churn=np.where(frame.pop("y") > 1, "left", "stayed")).drop(
        columns="y", errors="ignore"
    )


def regression():
    frame = table()
    study = Study(frame.assign(y=200_000 + 50_000 * frame.y), "y")
    curves = study.learning_curve(Ridge()), study.validation_curve(Ridge(), "alpha", [0.1, 10, 100, 1000])
    return study.run(Ridge()), {"curves": curves, "permutation": study.permutation_test(Ridge(), 99)}


def two_classes():
    study = Study(customers(), "churn", group="customer", test=0.2)
    model = fw.tune(LogisticRegression(), {"C": [0.001, 0.1, 10]})
    return study.run(model), {"test": study.test(model), "by": "region"}


def many_classes():
    return Study(classes([f"species {at}" for at in range(50)], 2000), "y").run(GaussianNB()), {}


def time():
    frame = table(2000).assign(day=pd.date_range("2021-01-01", periods=2000))
    study = Study(frame.assign(y=frame.y + np.arange(2000) / 700), "y", time="day", horizon="60d", test=0.1)
    return study.run(Ridge()), {}


def comparison():
    study = Study(customers(), "churn", group="customer", test=0.2, cv=fw.kfold(repeats=1))
    tree = DecisionTreeClassifier()
    grid = {"max_depth": [2, 3, 5], "min_samples_leaf": [1, 20]}
    models = {
        "linear": LogisticRegression(),
        "tree": fw.tune(tree, grid),
        "neighbours": KNeighborsClassifier(),
    }
    command = ["foldwise", "run", "my table.csv", "--target", "churn"]
    return study.compare(models), {"test": study.test(LogisticRegression()), "command": command}


def odd_labels():
    target, frame = "<script>alert($1$)</script>", classes(ODD[:5])
    study = Study(frame.rename(columns={"y": target}), target, cv=fw.kfold(3, repeats=1))
    models = {ODD[4]: GaussianNB(), "_a $x^$": GaussianNB(var_smoothing=5)}
    results = study.compare(models)
    found = fw.Finding("target-leak", ("a",), '"<i>a</i>" gives the answer away.', leads=True)
    results = replace(results, results={name: replace(results[name], findings=(found,)) for name in results})
    return results, {"by": pd.Series(np.resize(ODD, len(frame)), name="$_$")}


def several_outputs():
    frame = table()
    return Study(frame.assign(z=(frame.y + frame.c) / 1e5), ["y", "z"]).run(Ridge()), {}


def multilabel():
    frame = table()
    frame = frame.assign(y=frame.y > 0, rock=frame.y + frame.c > 1, jazz=frame.y < -2).astype(float)
    return Study(frame, ["y", "rock", "jazz"], cv=3).run(KNeighborsClassifier()), {}


def long_numbers():
    frame, names = table(120), ["rmse", "mae", "r2", "mse", "mape", "max_error", "explained_variance"]
    study = Study(frame.assign(y=1e9 + frame.y), "y", cv=fw.kfold(3, repeats=1))
    curve = study.validation_curve(Ridge(), "alpha", [1e-4, 1, 2, 3, 1e4])
    return study.run(Ridge(), names), {"by": frame.a > 0, "curves": curve}


def one_out():
    return Study(classes(["no", "yes"], 60), "y", cv=fw.leave_one_out()).run(GaussianNB()), {}


def holdout():
    frame = classes(list("abcdefgh")).assign(w=np.arange(400) % 4)
    return Study(frame, "y", weight="w", cv=fw.holdout(0.4)).run(GaussianNB()), {}


def final():
    frame = table().assign(day=np.arange(400) // 4, shop=np.arange(400) % 10)
    return Study(frame, "y", time="day", group="shop", test=0.2).test(Ridge()), {}


def panel():
    frame = table(1200).assign(hour=pd.Timestamp("2024-03-01") + pd.to_timedelta(np.arange(1200) // 40, "h"))
    study = Study(frame.assign(shop=np.arange(1200) % 40), "y", time="hour", group="shop", test=0.1)
    return study.run(Ridge()), {}


def labels_only():
    def threshold(fold):
        return np.where(fold.X_validation.a > 0.8, "left", "stayed")

    return Study(customers(), "churn").run(threshold), {}


CASES = {
    each.__name__: cache(each)
    for each in (
        regression, two_classes, many_classes, time, comparison, odd_labels, several_outputs, multilabel,
        long_numbers, one_out, holdout, final, panel, labels_only,
    )
}  # fmt: skip
