"""The drop-in's eight functions against scikit-learn's, on models that no shortcut serves.

Run with `python -m benchmarks.dropin`. It exits with 1 if any function is the slower.
"""

import argparse
import sys
from functools import partial

import numpy as np
from sklearn import model_selection as theirs
from sklearn.datasets import load_iris, make_classification
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import race
from foldwise import model_selection as ours
from foldwise.engine import Engine


def own_scorer(model, X, y):
    return np.mean(model.predict(X) == y)


def calls(model, X, y, name, values):
    """For each function, a call that takes the door and returns the numbers to compare."""

    def searched(search):
        return search.fit(X, y).cv_results_["mean_test_score"]

    grid = {name: values}
    return {
        "cross_validate": lambda door: door.cross_validate(model, X, y)["test_score"],
        "cross_val_score": lambda door: door.cross_val_score(model, X, y),
        "cross_val_score, a callable": lambda door: door.cross_val_score(model, X, y, scoring=own_scorer),
        "cross_val_predict": lambda door: door.cross_val_predict(model, X, y),
        "GridSearchCV": lambda door: searched(door.GridSearchCV(model, grid)),
        "RandomizedSearchCV": lambda door: searched(
            door.RandomizedSearchCV(model, grid, n_iter=2, random_state=0)
        ),
        "learning_curve": lambda door: door.learning_curve(model, X, y, shuffle=True, random_state=0)[2],
        "validation_curve": lambda door: door.validation_curve(
            model, X, y, param_name=name, param_range=values
        ),
        "permutation_test_score": lambda door: door.permutation_test_score(model, X, y, n_permutations=5)[1],
    }


def workloads(rows):
    """Quick models, since the quicker the fit, the more any overhead shows."""
    iris = load_iris(return_X_y=True)
    X, y = make_classification(rows, 20, n_informative=5, n_classes=3, random_state=0)
    yield "iris", calls(DecisionTreeClassifier(random_state=0), *iris, "max_depth", [2, 3, 4]), 30
    yield f"{rows:,}", calls(MultinomialNB(), np.abs(X), y, "alpha", [0.1, 1.0, 10.0]), 5


def shortcuts_in(call):
    """The names of all that served a call's fits."""
    run, names = Engine.run, set()

    def noting(*args, **kwargs):
        predictions = run(*args, **kwargs)
        names.update(+predictions.served)
        return predictions

    Engine.run = noting
    try:
        call(ours)
    finally:
        Engine.run = run
    return names


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="of the large table")
    rows = parser.parse_args().rows
    print(f"{'table':<11}{'function':<29}{'scikit-learn':>13}{'foldwise':>13}{'ratio':>8}")
    least = np.inf
    for table, functions, rounds in workloads(rows):
        for name, call in functions.items():
            assert shortcuts_in(call) == {"refit"}, f"a shortcut serves {name} on {table}"
            times, found = race({"theirs": partial(call, theirs), "ours": partial(call, ours)}, rounds=rounds)
            np.testing.assert_allclose(found["ours"], found["theirs"], rtol=1e-12)
            ratio = times["theirs"] / times["ours"]
            least = min(least, ratio)
            shown = "".join(f"{seconds * 1e3:>10.1f} ms" for seconds in times.values())
            print(f"{table:<11}{name:<29}{shown}{ratio:>7.2f}x")
    return int(least < 1)


if __name__ == "__main__":
    sys.exit(main())
