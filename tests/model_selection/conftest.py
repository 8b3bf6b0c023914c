from collections import Counter

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_regression

from foldwise.engine import Engine


@pytest.fixture(scope="session")
def numbers():
    return make_regression(90, 4, noise=20, random_state=0)


@pytest.fixture(scope="session")
def classes():
    return make_classification(90, 5, n_informative=3, n_classes=3, random_state=0)


@pytest.fixture(scope="session")
def groups():
    return np.random.default_rng(0).integers(0, 9, 90)


@pytest.fixture
def served(monkeypatch):
    """For each request that reaches the engine, how many cells each shortcut answered."""
    run, requests = Engine.run, []

    def counted(*args, **kwargs):
        predictions = run(*args, **kwargs)
        requests.append(Counter(+predictions.served))
        return predictions

    monkeypatch.setattr(Engine, "run", counted)
    return requests
