"""Timing rivals side by side."""

import gc
import tracemalloc
from time import perf_counter

import sklearn.model_selection
from sklearn.utils import resample

import foldwise.model_selection
from foldwise.engine.local.workers import Worker


def race(rivals, *, rounds=3, seconds=10.0):
    """Each rival's best time and last outcome, over interleaved rounds.

    A rival that has used `seconds` sits out the later rounds, so a slow one runs once.
    """
    times, outcomes = {name: [] for name in rivals}, {}
    for _ in range(rounds):
        for name, run in rivals.items():
            if sum(times[name]) < seconds:
                gc.collect()
                began = perf_counter()
                outcomes[name] = run()
                times[name].append(perf_counter() - began)
    return {name: min(each) for name, each in times.items()}, outcomes


def warm_pools(model, X, y):
    """Start the worker processes of both sides, and have each import the model's library."""
    X, y = resample(X, y, n_samples=100, random_state=0)
    with Worker.borrow() as worker:
        worker.warm_up()
    for door in (sklearn.model_selection, foldwise.model_selection):
        door.cross_validate(model, X, y, cv=8, n_jobs=2)


def peak_bytes(run):
    """The most memory that `run` adds in this process, NumPy's arrays included."""
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
