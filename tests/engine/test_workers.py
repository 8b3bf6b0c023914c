"""A worker is warm from earlier runs, and must still do what a fresh one would."""

import multiprocessing
import os
import signal
import sys
import time
from pathlib import Path

import pytest

import foldwise as fw
from foldwise.candidate import Candidate
from foldwise.engine.local.parcel import Parcel
from foldwise.engine.local.workers import Died, Worker
from foldwise.fitting import Function
from foldwise.request import Request
from foldwise.shortcuts import Claim, Job, Refit
from tests.engine.test_faults import gone, wait_for
from tests.samples import numbers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def in_worker(worker, read, rows=60):
    """What `read` returns in each fit that the worker makes of one batch of five."""
    study = fw.Study(*numbers(rows), cv=fw.kfold(5, repeats=1), infer=False)
    model = Function(lambda fold: [float(read())] * len(fold.X_validation))
    request = Request(study.data, (Candidate(model),), study.plan)
    claim = Claim(Refit(), request.whole, ())
    jobs = [Job(claim, tile) for tile in claim.shortcut.tiles(request)]
    assert worker.warm_up()
    with Parcel(request) as parcel:
        return [part.values["predict"][0, 0] for part in worker.run(parcel, jobs, 1, 1)]


def test_it_follows_the_folder_the_environment_and_the_command_line(tmp_path, monkeypatch):
    def read():
        return Path("digit").read_text() + os.environ.get("OWN_DIGIT", "0") + sys.argv[-1]

    for digit, expected in ("1", 111), ("2", 222), ("3", 303):
        (tmp_path / digit).mkdir()
        monkeypatch.chdir(tmp_path / digit)
        Path("digit").write_text(digit)
        monkeypatch.setattr(sys, "argv", ["script", digit])
        monkeypatch.delenv("OWN_DIGIT") if digit == "3" else monkeypatch.setenv("OWN_DIGIT", digit)
        with Worker.borrow() as worker:
            assert set(in_worker(worker, read)) == {expected}


def test_a_batch_of_jobs_that_turn_out_slow_comes_back_early():
    with Worker.borrow() as worker:
        assert in_worker(worker, lambda: time.sleep(0.25) or 7) == [7]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the maps of a process")
def test_it_lets_go_of_the_data_after_a_run():
    with Worker.borrow() as worker:
        in_worker(worker, lambda: 1, rows=20_000)
        maps = Path(f"/proc/{worker.process.pid}/maps")
        assert "foldwise-parcel-" in maps.read_text()
    wait_for(lambda: "foldwise-parcel-" not in maps.read_text())


def test_one_that_ends_while_idle_is_replaced_by_one_that_is_deaf_to_ctrl_c_from_its_start():
    with Worker.borrow() as worker:
        worker.warm_up()
        os.kill(first := worker.process.pid, signal.SIGKILL)
        wait_for(worker.pipe.poll)
        while not worker.warm_up(0.01):
            os.kill(worker.process.pid, signal.SIGINT)
        assert in_worker(worker, os.getpid)[0] == worker.process.pid != first


def test_its_death_is_seen_though_a_child_of_the_model_holds_its_pipe(tmp_path):
    def die():
        (child := multiprocessing.get_context("fork").Process(target=time.sleep, args=(60,))).start()
        (tmp_path / "child").write_text(str(child.pid))
        os.kill(os.getpid(), signal.SIGKILL)

    with Worker.borrow() as worker, pytest.raises(Died):
        in_worker(worker, die)
    child = int((tmp_path / "child").read_text())
    assert not gone(child)
    os.kill(child, signal.SIGKILL)
