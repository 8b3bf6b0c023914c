"""A split's predictions and failures are its own, whatever else is predicted by the same fit."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.decomposition import NMF
from sklearn.linear_model import HuberRegressor, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale

from foldwise.engine import Engine
from foldwise.shortcuts import SHORTCUTS, Refit
from foldwise.shortcuts.calls import calls
from tests.shortcuts.oracle import make_request

X = np.random.default_rng(0).random((60, 3))
Y = X @ [1, 2, 3]
TWINS = [(np.arange(40), np.arange(40, 50)), (np.arange(40), np.arange(50, 60))]
both_ways = pytest.mark.parametrize("shortcuts", [SHORTCUTS, (Refit(),)], ids=["shortcuts", "refit"])


class Ranker(RegressorMixin, BaseEstimator):
    def __init__(self, alpha=1):
        self.alpha = alpha

    def fit(self, X, y):
        self.fitted_ = True
        return self

    def predict(self, X):
        return self.alpha * X[:, 0].argsort().argsort() / len(X)


@both_ways
@pytest.mark.parametrize("training", ["none", "sample", "all"])
@pytest.mark.parametrize("cv", [2, TWINS], ids=["folds", "twins"])
@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(FunctionTransformer(scale), Ridge()),
        make_pipeline(NMF(2, random_state=0, tol=0.01), Ridge()),
        make_pipeline(StandardScaler(), Ranker()),
    ],
    ids=["function", "NMF", "last step"],
)
def test_a_model_that_looks_at_all_its_rows_gets_the_validation_rows_alone(model, cv, training, shortcuts):
    request = make_request(
        model, X, Y, grid={f"{model.steps[-1][0]}__alpha": [1, 2]}, cv=cv, training=training
    )
    found = Engine(1, shortcuts).run(request)
    assert found.served["prefixes"] == 4 * (shortcuts is SHORTCUTS)
    for split in range(2):
        train, rows = request.plan.train(split), request.plan.validation(split)
        expected = clone(model).fit(X[train], Y[train]).predict(X[rows])
        at = request.scored.positions(np.array([split]))
        np.testing.assert_allclose(found.values["predict"][0, at], expected, rtol=1e-10)


def test_a_model_that_goes_row_by_row_is_called_once():
    request = make_request(make_pipeline(FunctionTransformer(np.log1p), StandardScaler(), Ridge()), X, Y)
    assert calls(request, next(request.folds())) == [slice(0, 24)]


@both_ways
@pytest.mark.parametrize("last", [Ridge(), HuberRegressor()], ids=str)
def test_a_failure_belongs_to_its_own_split(last, shortcuts):
    spoilt, model = X.copy(), make_pipeline(FunctionTransformer(), last)
    spoilt[55, 0] = np.nan
    request = make_request(model, spoilt, Y, grid={f"{model.steps[-1][0]}__alpha": [1, 2]}, cv=TWINS)
    found = Engine(1, shortcuts).run(request, tolerant=True)
    assert found.failures.keys() == {(0, 1), (1, 1)}
    expected = clone(last).set_params(alpha=1).fit(X[:40], Y[:40]).predict(X[40:50])
    np.testing.assert_allclose(found.values["predict"][0, :10], expected)
