"""Timing rivals side by side."""

import gc
import tracemalloc
from time import perf_counter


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


def peak_bytes(run):
    """The most memory that `run` adds in this process, NumPy's arrays included."""
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
