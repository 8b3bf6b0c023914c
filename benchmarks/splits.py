"""Making plans, against scikit-learn's splitters: `python -m benchmarks.splits`.

A plan is labels, and lists a fold's rows only when asked. "listed" adds the listing of every fold, which
scikit-learn cannot leave out.
"""

import pickle
import sys
from collections import deque

import numpy as np
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

from benchmarks.timing import peak_bytes, race
from foldwise.data import Data, Groups, Truth
from foldwise.splits import kfold, leave_one_out, make_plan


def table(rows, target=None, groups=None):
    rng = np.random.default_rng(0)
    truth = None
    if target == "classes":
        truth = Truth("classification", rng.choice(3, rows, p=[0.7, 0.25, 0.05]), np.arange(3))
    elif target == "numbers":
        truth = Truth("regression", rng.normal(size=rows))
    group = groups and Groups(rng.integers(groups, size=rows))
    return Data(np.empty((rows, 0)), truth and truth.values, truth, group=group, seed=0)


def speed(name, data, rival, target):
    splitter, groups = kfold(5, repeats=1), data.group and data.group.codes
    times, outcomes = race(
        {
            "plan": lambda: make_plan(data, splitter),
            "listed": lambda: deque(make_plan(data, splitter), maxlen=0),
            "rival": lambda: deque(rival.split(data.X, data.y, groups), maxlen=0),
        }
    )
    ratio, stored = times["rival"] / times["plan"], len(pickle.dumps(outcomes["plan"])) / len(data)
    print(
        f"{name:<44}{times['plan']:7.3f} s, {type(rival).__name__} {times['rival']:.3f} s: {ratio:.1f}x "
        f"(target {target}x; listed {times['rival'] / times['listed']:.1f}x), {stored:.2f} bytes a row"
    )
    return ratio >= target and stored < 1.1


def leave_one_out_memory():
    sizes = (100_000, 1_000_000)
    small, large = (peak_bytes(lambda n=n: make_plan(table(n), leave_one_out())[n - 1]) / n for n in sizes)
    print(f"{'leave-one-out, peak bytes a row':<44}{small:.0f} at 100k rows, {large:.0f} at 1M")
    return large < 1.5 * small


def main():
    shuffled = {"shuffle": True, "random_state": 0}
    met = [
        speed(
            "stratified groups, 1M rows in 100k groups",
            table(10**6, "classes", 10**5),
            StratifiedGroupKFold(**shuffled),
            50,
        ),
        speed("k-fold, 10M rows", table(10**7), KFold(**shuffled), 2),
        speed("k-fold by class, 10M rows", table(10**7, "classes"), StratifiedKFold(**shuffled), 2),
        speed("k-fold by rank, 10M rows", table(10**7, "numbers"), KFold(**shuffled), 2),
        leave_one_out_memory(),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
