"""A race against the full search, nested, on a boosting grid of 30 candidates."""

import argparse
from functools import partial

from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor

import foldwise as fw
from benchmarks.timing import race

GRID = {"learning_rate": [0.01, 0.03, 0.1, 0.3, 1.0], "max_depth": [2, 3, 5], "min_samples_leaf": [5, 50]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    study = fw.Study(*make_friedman1(3000, noise=1, random_state=seed), seed=seed)
    searches = {
        name: partial(study.run, fw.tune(HistGradientBoostingRegressor(), GRID, race=raced))
        for name, raced in {"full search": False, "race": True}.items()
    }
    seconds, results = race(searches, rounds=2)
    for name, result in results.items():
        score = result["rmse"]
        print(
            f"{name:12} {seconds[name]:5.1f} s   rmse {score.value:.3f} ({score.low:.3f} to {score.high:.3f})"
        )
    full, share = results["full search"]["rmse"], seconds["race"] / seconds["full search"]
    within = full.low <= results["race"]["rmse"].value <= full.high
    print(
        f"The race takes {share:.2f} of the time (target: 0.5). Its score is within the interval: {within}."
    )


if __name__ == "__main__":
    main()
