"""Small tables, and checks that the tests of all ladders use."""

import numpy as np

from tests.shortcuts.oracle import assert_like_refit


def table(classes=None, *, rows=90, columns=4, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    y = X[:, 0] - X[:, 1] * X[:, 2] + random.normal(size=rows)
    return X, y if classes is None else y.argsort().argsort() * classes // rows


def assert_declined(request, reason):
    """All is refitted, and the ladder says why."""
    found = assert_like_refit(request)
    assert found.served["refit"] == found.answered.size, found.served
    assert any(reason in each for each in found.declined), found.declined
    return found
