"""A pytest plugin that puts our eight names in scikit-learn's place before its tests are collected."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest
import sklearn.model_selection
from threadpoolctl import threadpool_limits

import foldwise.model_selection
from foldwise.engine import Engine

NAMES = (
    "cross_validate",
    "cross_val_score",
    "cross_val_predict",
    "GridSearchCV",
    "RandomizedSearchCV",
    "learning_curve",
    "validation_curve",
    "permutation_test_score",
)

for name in NAMES:
    setattr(sklearn.model_selection, name, getattr(foldwise.model_selection, name))

tally = Counter()


def pytest_collection_modifyitems(items):
    for module in {item.module for item in items}:
        used = [name for name in NAMES if hasattr(module, name)]
        assert used and all(getattr(module, name) is getattr(foldwise.model_selection, name) for name in used)


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """scikit-learn's own conftest turns all cores on, which on these tiny tables only makes threads wait."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def count_tests_that_reach_the_engine(monkeypatch):
    run, requests = Engine.run, []
    monkeypatch.setattr(Engine, "run", lambda *args, **kwargs: requests.append(1) or run(*args, **kwargs))
    yield
    tally["on the engine"] += bool(requests)


def pytest_runtest_logreport(report):
    tally["passed"] += report.when == "call" and report.passed


def pytest_sessionfinish():
    if path := os.environ.get("FOLDWISE_TALLY"):
        Path(path).write_text(json.dumps(tally))
