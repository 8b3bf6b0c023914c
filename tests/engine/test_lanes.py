import os
import threading
import time
import warnings
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_info

import foldwise as fw
from foldwise.candidate import Candidate
from foldwise.engine import Engine
from foldwise.engine.warned import without_crosstalk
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
