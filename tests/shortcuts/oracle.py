"""Plain refitting, as the oracle that every shortcut is held to."""

from functools import cache

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import ParameterGrid
from sklearn.utils import all_estimators

from foldwise.candidate import Candidate
from foldwise.data import Data, Truth
from foldwise.engine import Engine
from foldwise.plan import Listed, Partition, Plan
from foldwise.request import Request
from foldwise.shortcuts import SHORTCUTS, Refit


@cache
def sklearn_class(label):
    return dict(all_estimators())[label.removeprefix("sklearn.")]


def make_request(model, X, y, *, grid=None, cv=5, outputs=None, training="sample", **roles):
    """`cv` is a count of shuffled folds, a round, a `Plan`, or a list of (train, validation) pairs."""
    y = np.asarray(y)
    if is_classifier(model):
        classes, codes = np.unique(y, return_inverse=True)
        truth = Truth("classification", codes, classes, 1 if len(classes) == 2 else None)
    else:
        truth = Truth("regression", y.astype(float))
    if isinstance(cv, int):
        cv = Partition(np.random.default_rng(0).permutation(len(y)) % cv, cv)
    elif isinstance(cv, list):
        cv = Listed(tuple(cv))
    plan = cv if isinstance(cv, Plan) else Plan((cv,), len(y))
    base = Candidate(model)
    candidates = tuple(base.vary(params) for params in ParameterGrid(grid or {}))
    offered = tuple(
        name for name in ("predict", "predict_proba", "decision_function") if hasattr(model, name)
    )
    return Request(Data(X, y, truth, seed=0, **roles), candidates, plan, outputs or offered, training)


def assert_like_refit(request, *, tolerance=1e-8, shortcuts=SHORTCUTS):
    """The shortcuts give the failures and the numbers of refitting. Returns their predictions."""
    fast = Engine(1, shortcuts).run(request, tolerant=True)
    plain = Engine(1, (Refit(),)).run(request, tolerant=True)
    assert fast.answered.all()
    assert fast.failures.keys() == plain.failures.keys()
    assert fast.values.keys() == plain.values.keys()
    for output, expected in plain.values.items():
        for ours, theirs in zip(fast.values[output], expected, strict=True):
            # A class that a fold never saw is marked by the lowest number, which is no measure of scale.
            scale = np.abs(theirs[np.abs(theirs) < 1e37]).max(initial=0)
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * scale, err_msg=output)
    return fast


def assert_exact(request, shortcut, **options):
    """As `assert_like_refit`, and the shortcut of this name really answered every cell."""
    fast = assert_like_refit(request, **options)
    assert fast.served[shortcut] == fast.answered.size, (fast.served, fast.declined)
    return fast
