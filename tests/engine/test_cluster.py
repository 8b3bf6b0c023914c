import importlib
import json
import os
import signal
import socket
import sys
import threading
import time
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import foldwise as fw
from foldwise.engine import Engine
from foldwise.engine.dask import cluster
from foldwise.shortcuts.moments.tall import FromMoments
from tests.cli.runner import invoke
from tests.samples import numbers
from tests.shortcuts.oracle import make_request
from tests.store.models import Logged, assert_same, fits

distributed = pytest.importorskip("distributed")
X, Y = numbers()


@pytest.fixture(scope="module")
def client():
    import dask

    quiet = {"distributed.scheduler.allowed-failures": 0, "distributed.worker.profile.enabled": False}
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        dask.config.set(quiet),
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **options
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def study(y=Y, features=X, **options):
    return fw.Study(features, y, **{"cv": fw.kfold(4, repeats=1), "n_jobs": 1, "infer": False} | options)


@pytest.mark.parametrize(
    ("model", "grid", "y"),
    [
        (Ridge(), {"alpha": [0.1, 10]}, Y),
        (LogisticRegression(), {"C": [0.1, 10]}, Y > 0),
        (RandomForestClassifier(), {"n_estimators": [1, 3]}, Y > 0),
        (make_pipeline(PolynomialFeatures(), Ridge()), {"ridge__alpha": [0.1, 10]}, Y),
    ],
)
def test_shortcuts_run_on_the_workers_and_give_the_local_numbers(client, monkeypatch, model, grid, y):
    local = study(y).run(fw.tune(model, grid))
    monkeypatch.setattr(FromMoments, "prepare", pytest.fail)
    monkeypatch.setattr("foldwise.shortcuts.Job.run", pytest.fail)
    remote = study(y, executor=client).run(fw.tune(model, grid))
    assert_same(remote, local)
    assert remote.served == local.served


def test_the_store_progress_and_the_test_work_as_they_do_locally(client, tmp_path):
    log, calls = str(tmp_path / "log"), []
    tuned = fw.tune(Logged(log), {"alpha": [1, 5]})
    remote = study(executor=client, store=tmp_path / "store", test=0.2)
    first = remote.run(tuned)
    fits(log)
    assert_same(study(store=tmp_path / "store", test=0.2).run(tuned), first)
    assert not fits(log)
    assert remote.test(tuned).model.coef_.shape == (3,)
    engine = Engine(1, progress=lambda *call: calls.append(call), cluster=cluster.Cluster(client))
    engine.run(make_request(Logged(log), X, Y, cv=3))
    assert calls == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_the_features_are_sent_once_unless_they_change(client, monkeypatch):
    sent, scatter = [], client.scatter
    monkeypatch.setattr(
        client, "scatter", lambda values, **how: sent.extend(values) or scatter(values, **how)
    )
    table = pd.DataFrame(numbers(2000, 30)[0]).add_prefix("x").assign(y=numbers(2000, 30)[1])
    remote = study("y", table, executor=client)
    remote.compare({"tuned": fw.tune(Ridge(), {"alpha": [1, 2]}), "plain": Ridge()})
    assert sum(hasattr(each, "X") for each in sent) == 1
    assert max(len(getattr(each, "content", "")) for each in sent) < table.memory_usage().sum() / 4
    remote.data.X.iloc[0, 0] = 1e3
    assert_same(remote.run(Ridge()), study(remote.data.y, remote.data.X).run(Ridge()))


def test_own_code_travels_with_its_edits(client, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for number in (1, 22):
        (tmp_path / "own_remote.py").write_text(
            f"def model(fold): return [{number}] * len(fold.X_validation)"
        )
        module = importlib.reload(importlib.import_module("own_remote"))
        assert set(study(executor=client).run(module.model).predictions["prediction"]) == {number}
    del sys.modules["own_remote"]


def test_failures_and_warnings_come_back(client):
    def wordy(fold, fails=False):
        warnings.warn("careful", stacklevel=1)
        if fails:
            raise ValueError("no", threading.Lock())
        return fold.X_validation[:, 0]

    with pytest.warns(UserWarning, match=r"careful \(\d+ times\)") as caught:
        result = study(executor=client).run(fw.tune(wordy, {"fails": [False, True]}))
    assert len(caught) == 1 and "1 candidate failed" in result.notes[0] and "ValueError" in result.notes[0]
    lock = threading.Lock()
    with pytest.raises(fw.InputError, match="Cannot send the model to the Dask workers: cannot pickle"):
        study(executor=client).run(lambda fold: lock)


def test_a_batch_that_turns_out_slow_comes_back_early_and_its_rest_is_sent_again(client, monkeypatch):
    sent, submit = [], client.submit
    monkeypatch.setattr(client, "submit", lambda *call, **how: sent.extend(call[-1]) or submit(*call, **how))

    class Uneven(DummyRegressor):
        def fit(self, X, y):
            time.sleep(1.05 * (self.constant in (20, 21)))
            return super().fit(X, y)

    folds, grid = [(np.arange(40), np.arange(40, 60))], {"constant": range(60)}
    request = make_request(Uneven(strategy="constant"), X, Y, cv=folds, grid=grid, training="none")
    found = Engine(1, cluster=cluster.Cluster(client)).run(request)
    assert len(sent) > 60 and found.served == {"refit": 60}
    assert (found.values["predict"] == np.arange(60)[:, None]).all()


def test_the_command_takes_a_scheduler(client, tmp_path):
    pd.DataFrame(X).add_prefix("x").assign(y=Y).to_csv(tmp_path / "t.csv", index=False)
    words = ["run", str(tmp_path / "t.csv"), "--target", "y", "--model", "linear", "--json"]
    local, remote = (
        json.loads(invoke(words + more).stdout)
        for more in (["--jobs", "1"], ["--scheduler", client.scheduler.address])
    )
    assert remote["models"] == local["models"]


def test_a_worker_killed_in_mid_run_changes_no_number(client, tmp_path):
    home, log = os.getpid(), str(tmp_path / "log")

    class Mortal(Logged):
        def fit(self, X, y):
            if os.getpid() != home and self.alpha == 5 and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().fit(X, y)

    tuned = fw.tune(Mortal(log), {"alpha": [1, 5, 25]})
    assert_same(study(executor=client).run(tuned), study().run(tuned))
    assert (tmp_path / "killed").exists()


def test_a_fit_that_kills_every_worker_fails_alone(client, tmp_path):
    class Lethal(Logged):
        def fit(self, X, y):
            if self.alpha == 5:
                os.kill(os.getpid(), signal.SIGKILL)
            return super().fit(X, y)

    folds = [(np.arange(40), np.arange(40, 60))]
    request = make_request(Lethal(str(tmp_path / "log")), X, Y, cv=folds, grid={"alpha": [1, 5, 25]})
    found = Engine(1, cluster=cluster.Cluster(client)).run(request, tolerant=True)
    assert found.succeeded[:, 0].tolist() == [True, False, True]


def test_what_is_no_cluster_is_refused(monkeypatch):
    with pytest.raises(fw.InputError, match=r"executor is 'dask'\. Pass a Client from dask\.distributed\."):
        study(executor="dask")
    monkeypatch.setattr(cluster, "_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = invoke(["run", "t.csv", "--target", "y", "--scheduler", address])
    assert done.exit_code == 2 and f'Cannot reach a Dask scheduler at "{address}". Start one' in done.output
