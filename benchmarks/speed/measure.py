"""Racing one workload."""

from dataclasses import dataclass
from functools import partial
from time import process_time

import numpy as np
from sklearn import model_selection
from threadpoolctl import threadpool_limits

import foldwise.model_selection
from benchmarks.speed.specialists import SPECIALISTS, WITHOUT_N_JOBS
from benchmarks.speed.tables import Tables
from benchmarks.speed.workloads import Workload
from benchmarks.timing import peak_bytes, race, warm_pools

THEIRS, OURS, STUDY, FIT = "scikit-learn", "foldwise", "Study", "one fit"
SPECIALIST_TARGET = 2
STUDY_LIMIT = 1.5


@dataclass
class Measured:
    workload: Workload
    shape: tuple[int, ...]
    seconds: dict[str, float]  # each rival's best
    absent: dict[str, str]  # why a rival has no time
    difference: float  # the largest, between our scores and scikit-learn's
    peak: int  # bytes
    table: int

    def ratio(self, slower, faster=OURS):
        return self.seconds.get(slower, np.nan) / self.seconds.get(faster, np.nan)

    @property
    def misses(self):
        """The rivals against which a target is missed, or could not be measured."""
        met = {
            THEIRS: self.ratio(THEIRS) >= self.workload.target,
            STUDY: self.ratio(STUDY) <= STUDY_LIMIT,
            FIT: not self.ratio(OURS, FIT) > self.workload.most_fits,
            **{name: self.ratio(name) >= SPECIALIST_TARGET for name in self.workload.specialists},
        }
        return [name for name, held in met.items() if not held]


def compare(workload, seed, scale, *, cpu):
    """Race scikit-learn, foldwise, Study and the specialists, each at its better `n_jobs`."""
    job = workload.make(Tables(seed, scale))
    rivals = {THEIRS: partial(job.call, model_selection), OURS: partial(_ours, job), STUDY: job.study}
    rivals[FIT] = lambda n_jobs: job.one_fit()
    rivals |= {name: partial(SPECIALISTS[name], job) for name in workload.specialists}
    if not cpu:
        warm_pools(job.model, job.X, job.y)
    seconds, outcomes, absent = _race(rivals, cpu)
    ours, theirs = ([found for (name, _), found in outcomes.items() if name == n] for n in (OURS, THEIRS))
    if not ours or not theirs:
        return Measured(workload, _shape(job.X), seconds, absent, np.nan, 0, _bytes(job.X))
    difference = np.abs(np.array(ours) - theirs[0]).max()
    peak = peak_bytes(partial(_ours, job, 1))
    return Measured(workload, _shape(job.X), seconds, absent, difference, peak, _bytes(job.X))


def growth(workload, seed, scale, *, cpu):
    """By how much our time and that of one fit grow, from the stated rows to `scale` times as many."""
    times = []
    for each in (1, scale):
        job = workload.make(Tables(seed, each))
        seconds, _, absent = _race({OURS: partial(_ours, job), FIT: partial(_fit_and_predict, job)}, cpu)
        if absent:
            raise RuntimeError(absent)
        times.append(seconds)
    return {name: times[1][name] / times[0][name] for name in (OURS, FIT)}


def _ours(job, n_jobs):
    return job.call(foldwise.model_selection, n_jobs)


def _fit_and_predict(job, n_jobs):
    """With a fold's share of predicting, since that is where a neighbours model does its work."""
    return job.one_fit().predict(job.X[: len(job.y) // 10])


def _race(rivals, cpu):
    entries = {}
    for name, run in rivals.items():
        counts = (1,) if cpu or name in {FIT, *WITHOUT_N_JOBS} else (1, 2)
        entries |= {(name, n_jobs): partial(run, n_jobs) for n_jobs in counts}
    used, absent = {key: [] for key in entries}, {}

    def attempt(key):
        began = process_time()
        try:
            return entries[key]()
        except ModuleNotFoundError as error:
            absent[key[0]] = f"not installed ({error})"
        except Exception as error:
            absent[key[0]] = f"does not run ({error!r:.200})"
        finally:
            used[key].append(process_time() - began)

    with threadpool_limits(1 if cpu else None):
        wall, outcomes = race({key: partial(attempt, key) for key in entries}, rounds=5, seconds=1.5)
    ran, seconds = [key for key in entries if key[0] not in absent], {}
    for key in ran:
        seconds[key[0]] = min(seconds.get(key[0], np.inf), min(used[key]) if cpu else wall[key])
    return seconds, {key: outcomes[key] for key in ran}, absent


def _shape(X):
    return getattr(X, "shape", (len(X),))


def _bytes(X):
    if isinstance(X, list):
        return sum(map(len, X))
    return int(X.memory_usage(deep=True).sum()) if hasattr(X, "memory_usage") else X.nbytes
