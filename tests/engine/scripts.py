"""Runs to kill, forked from one warm process: `python -m tests.engine.scripts NAME FOLDER`."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import psutil

import foldwise as fw
from tests.samples import numbers
from tests.store.models import Logged, assert_same, fits


def forked(work):
    if (pid := os.fork()) == 0:
        try:
            work()
        finally:
            os._exit(0)
    return pid


def search(log, store, jobs=1):
    study = fw.Study(*numbers(), cv=fw.kfold(4, repeats=1), store=store, n_jobs=jobs, infer=False)
    return study.run(fw.tune(Logged(log, pause=0.001), {"alpha": [0.1, 10, 30]}))


def kills(folder):
    """For each kill: the fits begun before it, and those after it. Then the fits of an unbroken run."""
    log, random, counts = f"{folder}/log", np.random.default_rng(0), []
    unbroken = search(log, f"{folder}/unbroken")
    total = len(fits(log))
    for trial in range(20):
        store, moment = f"{folder}/{trial}", random.integers(total + 1)
        pid = forked(lambda store=store: search(log, store))
        deadline = time.monotonic() + 60
        while Path(log).read_text().count("\n") < moment and time.monotonic() < deadline:
            time.sleep(0.001)
        time.sleep(random.uniform(0, 0.004))
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        before = len(fits(log))
        if before:
            repr(fw.load(store))
        assert_same(search(log, store), unbroken)
        counts.append((before, len(fits(log))))
    return counts, total


def sharing(folder):
    """Two runs at once. Gives the fits that a third then needs."""
    log, store = f"{folder}/log", f"{folder}/store"
    alone = search(log, None)
    pid = forked(lambda: search(log, store).save(f"{folder}/other"))
    assert_same(search(log, store), alone)
    os.waitpid(pid, 0)
    assert_same(fw.load(f"{folder}/other"), alone)
    fits(log)
    assert_same(search(log, store), alone)
    return len(fits(log))


def endless(folder):
    """Keeps one fit, and then holds this process and a worker in a fit each."""
    home = os.getpid()

    def model(fold):
        if os.getpid() != home:
            Path(folder, "worker").write_text(str(os.getpid()))
        if os.getpid() != home or Path(folder, "first").exists():
            time.sleep(600)
        Path(folder, "first").touch()
        return fold.X_validation[:, 0]

    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        fw.Study(*numbers(), store=f"{folder}/store", n_jobs=2, infer=False).run(model)
    except KeyboardInterrupt:
        print("interrupted", flush=True)
        sys.stdin.read()  # like a notebook, the process lives on


def brief(folder):
    """Short runs that together repay a worker, which takes an hour to start. Gives the workers' processes."""
    Path(folder, "sitecustomize.py").write_text("import sys, time\ntime.sleep(3600 * ('-m' in sys.argv))")
    os.environ["PYTHONPATH"] = folder
    study, counts = fw.Study(*numbers(), cv=fw.kfold(5, repeats=1), n_jobs=2, infer=False), []
    while sum(map(len, counts)) < 3 and len(counts) < 50:
        study.run(lambda fold: time.sleep(0.05) or fold.X_validation[:, 0])
        children = psutil.Process().children()
        counts.append([each.pid for each in children if "--process-name" in each.cmdline()])
    return counts


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](sys.argv[2])))
