import os
import threading
import time
import warnings
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_info, threadpool_limits

import foldwise as fw
from foldwise import threads
from foldwise.candidate import Candidate
from foldwise.engine import Engine
from foldwise.engine.warned import merged_warnings, without_crosstalk
from foldwise.fitting import Function
from foldwise.shortcuts import Refit, Shortcut
from tests.samples import numbers
from tests.shortcuts.oracle import assert_like_refit, make_request


class Waiting(RegressorMixin, BaseEstimator):
    """In the process that made it, it waits until another has fitted it too. It predicts its process."""

    def __init__(self, home=None, flag=None):
        self.home, self.flag = home, flag

    def fit(self, X, y):
        if os.getpid() != self.home:
            self.flag.touch()
        deadline = time.monotonic() + 60
        while not self.flag.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        warnings.warn("careful", stacklevel=1)
        return self

    def predict(self, X):
        return np.full(len(X), os.getpid())


def test_slow_work_spreads_to_a_process_and_equal_warnings_come_back_once(tmp_path):
    request = make_request(Waiting(os.getpid(), tmp_path / "flag"), *numbers(20_000))
    with pytest.warns(UserWarning) as caught:
        predictions = Engine(2).run(request)
    assert len(set(predictions.values["predict"][0])) == 2
    assert [str(each.message) for each in caught] == ["careful (5 times)"]


def test_work_that_cannot_be_pickled_is_done_here():
    lock = threading.Lock()

    def model(fold):
        with lock:
            time.sleep(0.1)
        return fold.X_validation[:, 0]

    assert fw.Study(*numbers(), n_jobs=2).run(model)["r2"].value > 0.2


def test_folds_share_one_thread_budget():
    seen = []

    class Counting(Ridge):
        def fit(self, X, y):
            seen.extend(pool["num_threads"] for pool in threadpool_info())
            return super().fit(X, y)

    before = threadpool_info()
    fw.Study(*numbers(), cv=fw.kfold(4, repeats=1), n_jobs=2).run(Counting())
    assert set(seen) == {1} and threadpool_info() == before


def overlap(first, second):
    """As two threads go through them, when the one that began first also ends first."""
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)


def test_runs_that_overlap_leave_no_cap_and_swallow_no_later_warning():
    with threadpool_limits(2):
        before = threadpool_info()
        overlap(threads.limit("blas", 1), threads.limit("blas", 1))
        assert threadpool_info() == before
    with pytest.warns(UserWarning, match="later"):
        overlap(merged_warnings(), merged_warnings())
        warnings.warn("later", stacklevel=1)


def test_jobs_that_a_worker_has_no_time_for_are_all_made(tmp_path):
    home, flag = os.getpid(), tmp_path / "flag"

    class Uneven(DummyRegressor):
        def fit(self, X, y):
            if os.getpid() == home:
                time.sleep(0.02 if flag.exists() else 0.2)
            else:
                flag.touch()
                time.sleep(0.25 * (self.constant == 25))
            return super().fit(X, y)

    grid = {"constant": range(100)}
    request = make_request(Uneven(strategy="constant"), *numbers(), cv=2, grid=grid, training="none")
    predictions = Engine(2).run(request)
    assert predictions.served == {"refit": 200}
    assert (predictions.values["predict"] == np.arange(100)[:, None]).all()


class Hesitant(Shortcut):
    name = "hesitant"

    def family(self, candidate, request):
        return 0

    def predict(self, state, tile):
        if tile.splits[0] == 0:
            raise ZeroDivisionError
        predictions = Refit().predict(None, tile)
        predictions.answered[1:] = False
        predictions.values["predict"][1:] = np.nan
        return predictions


def test_what_a_shortcut_leaves_is_refitted():
    request = make_request(Ridge(), *numbers(), grid={"alpha": [1, 2, 3]})
    predictions = assert_like_refit(request, shortcuts=(Hesitant(), Refit()))
    assert predictions.served == {"hesitant": 4, "refit": 11}
    assert predictions.declined == {"hesitant: ZeroDivisionError()"}


def test_equal_training_sets_are_fitted_once():
    fits = []

    class Counting(Ridge):
        def fit(self, X, y):
            fits.append(len(X))
            return super().fit(X, y)

    fw.Study(*numbers(), cv=fw.kfold(5, repeats=1), n_jobs=1).run(fw.tune(Counting(), {"alpha": [1]}))
    assert sorted(fits) == [36] * 10 + [48] * 5


def test_progress_counts_up_to_every_fit():
    calls = []
    Engine(1, (Refit(),), lambda *call: calls.append(call)).run(make_request(Ridge(), *numbers(), cv=3))
    assert calls == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_a_plain_function_never_shares_a_process_with_itself():
    request = make_request(Ridge(), *numbers())
    function = replace(request, candidates=(Candidate(Function(lambda fold: 0)),))
    assert Refit().threadsafe(request) and not Refit().threadsafe(function)


def test_a_fit_that_meets_emptied_filters_in_another_thread_does_not_warn():
    with warnings.catch_warnings(record=True) as caught, without_crosstalk():
        warnings.resetwarnings()
        Parallel(n_jobs=1)(delayed(abs)(-1) for _ in range(1))
        warnings.warn("one's own", stacklevel=1)
    assert [str(each.message) for each in caught] == ["one's own"]
