import importlib
import json
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import psutil
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge

import foldwise as fw
from foldwise.engine import Engine
from foldwise.fitting import Function
from tests.samples import numbers
from tests.shortcuts.oracle import make_request

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def start(name, folder):
    (folder / "temporary").mkdir()
    return subprocess.Popen(
        [sys.executable, "-W", "error::UserWarning", "-m", "tests.engine.scripts", name, folder],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TMPDIR": str(folder / "temporary"), "OMP_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def outcome(name, folder):
    with start(name, folder) as process:
        printed = process.communicate()[0]
    assert process.returncode == 0
    return json.loads(printed)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_twenty_kills_each_cost_at_most_the_fit_in_flight(tmp_path):
    counts, total = outcome("kills", tmp_path)
    assert len(counts) == 20 and len({before for before, _ in counts}) > 5
    assert {before + after - total for before, after in counts} <= {0, 1}


def test_two_runs_share_a_store(tmp_path):
    assert outcome("sharing", tmp_path) == 0


def test_short_runs_share_one_starting_worker_which_does_not_hold_up_the_exit(tmp_path):
    *_, first, second, third = outcome("brief", tmp_path)
    assert len(first) == 1 and first == second == third and gone(first[0])


@pytest.mark.parametrize("sign", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_keeps_its_work_and_leaves_no_worker_and_no_parcel(tmp_path, sign):
    with start("endless", tmp_path) as process:
        try:
            wait_for(lambda: (tmp_path / "worker").exists() and (tmp_path / "worker").read_text())
            assert list(tmp_path.glob("temporary/foldwise-parcel-*"))
            if sign == "SIGINT":
                os.killpg(process.pid, signal.SIGINT)
                assert process.stdout.readline() == "interrupted\n"
            else:
                process.kill()
            wait_for(lambda: gone(int((tmp_path / "worker").read_text())))
            wait_for(lambda: not list(tmp_path.glob("temporary/foldwise-parcel-*")))
        finally:
            os.killpg(process.pid, signal.SIGTERM)
    assert "Done: 1 of 5 folds" in repr(fw.load(tmp_path / "store"))


class Deadly(RegressorMixin, BaseEstimator):
    """The first `deaths` fits in a worker kill it. At home, a fit waits until those are over."""

    def __init__(self, home=None, log=None, deaths=1):
        self.home, self.log, self.deaths = home, log, deaths

    def fit(self, X, y):
        if os.getpid() == self.home:
            wait_for(lambda: len(self.log.read_text()) >= self.deaths)
        elif len(self.log.read_text()) < self.deaths:
            self.log.write_text(self.log.read_text() + "x")
            os.kill(os.getpid(), signal.SIGKILL)
        self.mean_ = y.mean()
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


@pytest.mark.parametrize("deaths", [1, 2])
def test_a_job_is_tried_again_when_its_worker_dies_and_fails_alone_the_second_time(tmp_path, deaths):
    (log := tmp_path / "log").touch()
    request = make_request(Deadly(os.getpid(), log, deaths), *numbers(), cv=2, training="none")
    found, expected = (Engine(cores).run(request, tolerant=True) for cores in (2, 1))
    assert found.answered.all() and len(found.failures) == deaths - 1
    assert all("its worker process died twice" in str(each.error) for each in found.failures.values())
    kept = found.succeeded[0].repeat(30)
    assert np.array_equal(found.values["predict"][0, kept], expected.values["predict"][0, kept])


EDITED = """
import os, time
def model(fold, home=None, flag=None):
    if os.getpid() != home:
        flag.touch()
    deadline = time.monotonic() + 60
    while not flag.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return [{}] * len(fold.X_validation)
"""


def test_a_warm_worker_never_runs_the_code_from_before_a_reload(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for number in (1, 22):
        (tmp_path / "own_edited.py").write_text(EDITED.format(number))
        module = importlib.reload(importlib.import_module("own_edited"))
        model = Function(module.model, home=os.getpid(), flag=tmp_path / str(number))
        assert set(fw.Study(*numbers(), n_jobs=2).run(model).predictions["prediction"]) == {number}
        assert (tmp_path / str(number)).exists()
    del sys.modules["own_edited"]


def test_equal_warnings_from_the_search_and_from_its_winners_are_shown_once():
    class Wordy(Ridge):
        def fit(self, X, y):
            warnings.warn("careful", stacklevel=1)
            return super().fit(X, y)

    with warnings.catch_warnings(record=True) as caught:
        warnings.resetwarnings()
        fw.Study(*numbers(), cv=fw.kfold(5, repeats=1), n_jobs=1).run(fw.tune(Wordy(), {"alpha": [1]}))
    assert [str(each.message) for each in caught] == ["careful (15 times)"]
