"""A long search that is killed, and resumed by the same call."""

import multiprocessing
import time
from pathlib import Path

from sklearn.datasets import make_friedman1
from sklearn.ensemble import GradientBoostingRegressor

import foldwise as fw

STORE = Path("search-store")


def search():
    study = fw.Study(*make_friedman1(300, random_state=0), cv=fw.kfold(5, repeats=1), store=STORE, n_jobs=1)
    return study.run(fw.tune(GradientBoostingRegressor(n_estimators=30), {"max_depth": [1, 2, 3]}))


if __name__ == "__main__":
    first = multiprocessing.get_context("spawn").Process(target=search)
    first.start()
    while first.is_alive() and sum(path.is_file() for path in STORE.rglob("*")) < 15:
        time.sleep(0.01)
    first.kill()
    first.join()

    result = search()
    print(result, f"Where the fits came from: {result.served}", sep="\n\n")
