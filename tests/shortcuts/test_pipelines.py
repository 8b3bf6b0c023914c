"""A pipeline that is more than its steps in order is left to scikit-learn, by every shortcut."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.candidate import Candidate
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

X = np.random.default_rng(0).normal(size=(40, 3))
Y = X[:, 0] > 0
LAST = [
    (Ridge(), {"m__alpha": [1, 2]}),
    (LogisticRegression(), {"m__C": [1, 2]}),
    (KNeighborsRegressor(), {"m__n_neighbors": [1, 2]}),
]
UNUSUAL = {
    "verbose": lambda last: Pipeline([("m", last)], verbose=True),
    "transform_input": lambda last: Pipeline([("m", last)], transform_input=["X_val"]),
    "bad memory": lambda last: Pipeline([("m", last)], memory=3),
    "equal names": lambda last: Pipeline([("m", "passthrough"), ("m", last)]),
    "reserved name": lambda last: Pipeline([("memory", "passthrough"), ("m", last)]),
    "no fit": lambda last: Pipeline([("s", "scale"), ("m", last)]),
    "model not last": lambda last: Pipeline([("m", last), ("s", "passthrough")]),
}


@pytest.mark.parametrize(("last", "grid"), LAST, ids=["moments", "logistic", "ladder"])
@pytest.mark.parametrize("unusual", UNUSUAL)
def test_an_unusual_pipeline_is_refitted(unusual, last, grid):
    request = make_request(UNUSUAL[unusual](last), X, Y, grid=grid, cv=2, outputs=("predict",))
    assert assert_like_refit(request).served == {"refit": 4}


@pytest.mark.parametrize("grid", [{"s": [None, "scale"]}, {"verbose": [False, True]}], ids=str)
def test_a_search_can_make_a_pipeline_unusual(grid):
    request = make_request(Pipeline([("s", StandardScaler()), ("m", Ridge())]), X, Y, grid=grid, cv=2)
    assert assert_like_refit(request).served == {"moments": 2, "refit": 2}


def test_a_branch_may_end_in_passthrough():
    columns = make_column_transformer((make_pipeline(StandardScaler(), "passthrough"), [0, 1]))
    assert_exact(make_request(make_pipeline(columns, Ridge()), X, Y, cv=2), "moments")


def test_shuffles_share_their_origins_steps():
    origin = Candidate(make_pipeline(StandardScaler(), Ridge()))
    assert origin.vary({}, lambda: np.arange(40)).steps is origin.steps


@pytest.mark.parametrize("steps", [[Ridge()], [("m",)], [], None], ids=str)
def test_a_malformed_pipeline_is_one_step(steps):
    model = Pipeline(steps)
    assert [step.template for step in Candidate(model).steps] == [model]
