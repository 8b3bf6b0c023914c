"""Long and large runs: the store's cost, a second Dask worker's gain, and memory from 1M to 10M rows."""

import argparse
import resource
import sys
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge

import foldwise as fw

ALPHAS = {"alpha": np.logspace(-3, 6, 100)}


def store(options):
    """Forests whose smallest fits take about 0.1 s, on one core, each time with a new store."""
    X, y = make_classification(2000, 20, random_state=0)
    forest = RandomForestClassifier(random_state=0)
    began = process_time()
    forest.fit(X[:1200], y[:1200])  # as many rows as an inner fit has
    forest.set_params(n_estimators=max(1, round(100 * 0.1 / (process_time() - began))))
    for name, model in {"5 folds": forest, "nested": fw.tune(forest, {"min_samples_leaf": [1, 2]})}.items():
        spent = {False: [], True: []}
        for kept in [False, True] * 5:
            with TemporaryDirectory() as folder:
                study = fw.Study(X, y, n_jobs=1, infer=False, store=folder if kept else None)
                began = options.clock()
                study.run(model)
                spent[kept].append(options.clock() - began)
        plain, stored = min(spent[False]), min(spent[True])
        added = f"{stored / plain - 1:+.1%} (target: 5%)"
        print(f"store, {name}: {plain:.3f} s without, {stored:.3f} s with: {added}")


def dask(options):
    """One cluster at a time, since even an idle one takes a tenth of a core."""
    X, y = make_classification(4000, 20, random_state=0)
    grid = {"min_samples_leaf": [1, 3], "max_features": [2, 4]}
    for trees in (100, 20):
        tuned = fw.tune(RandomForestClassifier(trees), grid)
        runs = [(workers, *_on_cluster(workers, X, y, tuned)) for workers in [1, 2] * 2]
        one, two = (min(seconds for workers, seconds, _ in runs if workers == n) for n in (1, 2))
        equal = all(predictions.equals(runs[0][2]) for *_, predictions in runs)
        print(
            f"dask, {trees} trees: {one:.1f} s on one worker, {two:.1f} s on two: "
            f"{one / two:.2f} times as fast (target: 1.7). Equal predictions: {equal}",
            flush=True,
        )


def _on_cluster(workers, X, y, model):
    from distributed import Client, LocalCluster

    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(n_workers=workers, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        study = fw.Study(X, y, infer=False, executor=client)
        study.run(RandomForestClassifier(2))  # the workers import scikit-learn
        began = perf_counter()
        result = study.run(model)
        return perf_counter() - began, result.predictions


def memory(options):
    """Nested tuning over 100 values of Ridge's alpha on 20 columns, with the defaults, in a new process."""
    measured = []
    for rows in (options.rows // 10, options.rows):
        with ProcessPoolExecutor(1) as pool:
            seconds, idle, peak = pool.submit(_ridge, rows, options.cpu).result()
        measured.append((seconds, peak - idle))
        print(
            f"memory, {rows:,} rows: {seconds:.1f} s, peak {peak / 1e9:.2f} GB with the data and Python, "
            f"{peak / (rows * 20 * 8):.2f} times the features",
            flush=True,
        )
    time, space = np.divide(*measured[::-1])
    print(f"Ten times the rows take {time:.1f} times the time and {space:.1f} times the memory (target: 10,")
    print("and a peak below 2 times the features at 10,000,000 rows).")


def _ridge(rows, cpu):
    def run(rows):
        random = np.random.default_rng(0)
        X = random.standard_normal((rows, 20))
        y = X[:, 0] + random.standard_normal(rows)
        began = clock()
        fw.Study(X, y, n_jobs=1 if cpu else None).run(fw.tune(Ridge(), ALPHAS))
        return clock() - began

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    clock = process_time if cpu else perf_counter
    run(2000)
    idle = peak()
    return run(rows), idle, peak()


def main():
    parts = {part.__name__: part for part in (store, dask, memory)}
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the larger table for memory")
    parser.add_argument("--cpu", action="store_true", help="CPU time for store and memory, on a busy machine")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"There is no part {min(unknown)}. Choose from {', '.join(parts)}.")
    options.clock = process_time if options.cpu else perf_counter
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
