"""Every model, on every kind of plan, against refitting."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.shortcuts.moments.cases import MODELS, numbers, one_out, plans, target
from tests.shortcuts.oracle import assert_exact, make_request

every_model = pytest.mark.parametrize("model", MODELS.values(), ids=list(MODELS))


def scaled(model):
    return make_pipeline(StandardScaler(), model)


@every_model
@pytest.mark.parametrize("plan", plans(90).values(), ids=list(plans(90)))
def test_plans(model, plan):
    X = numbers()
    assert_exact(make_request(scaled(model), X, target(model, X), cv=plan), "moments")


@every_model
def test_leave_one_out(model):
    X = numbers(53)
    assert_exact(
        make_request(scaled(model), X, target(model, X), cv=one_out(53), outputs=("predict",)), "moments"
    )


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (Ridge(), {"alpha": [0, 0.01, 1, 10, 1e3, 1e6], "fit_intercept": [True, False]}),
        (Ridge(solver="svd"), {}),
        (LinearRegression(), {"fit_intercept": [True, False]}),
        (Lasso(), {"alpha": [0.01, 0.3, 100], "positive": [True, False]}),
        (ElasticNet(fit_intercept=False), {"alpha": [0.1, 1], "l1_ratio": [0.1, 1]}),
        (PLSRegression(), {"n_components": [1, 4, 12], "scale": [True, False]}),
    ],
)
@pytest.mark.parametrize("outputs", [None, 1, 3])
def test_regressors(model, grid, outputs):
    X = numbers(columns=12)
    assert_exact(make_request(model, X, target(model, X, outputs=outputs), grid=grid, cv=2), "moments")


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (LDA(), {"tol": [1e-4, 0.3]}),
        (LDA(), {"solver": ["lsqr", "eigen"], "shrinkage": [None, 0.2, 1]}),
        (GaussianNB(), {"var_smoothing": [0, 1e-9, 0.1]}),
    ],
)
@pytest.mark.parametrize("priors", [[0.3, 0.7], [0.1, 0.2, 0.3, 0.4]])
def test_classifiers(model, grid, priors):
    X = numbers()
    y = np.array(list("wxyz"))[target(model, X, classes=len(priors))]
    assert_exact(make_request(model, X, y, grid={**grid, "priors": [None, priors]}, cv=2), "moments")


@pytest.mark.parametrize("name", ["ridge", "least squares", "lasso", "elastic net", "bayes"])
def test_weights_reach_the_model_but_not_the_scaler(name):
    X, weight = numbers(), np.random.default_rng(0).integers(0, 5, 90) * 0.7
    request = make_request(scaled(MODELS[name]), X, target(MODELS[name], X), weight=weight, training="all")
    assert_exact(request, "moments")


@every_model
def test_permutations(model):
    X = numbers()
    request = make_request(scaled(model), X, target(model, X, outputs=2), cv=2)
    (base,) = request.candidates
    shuffles = (partial(lambda seed: np.random.default_rng(seed).permutation(90), seed) for seed in range(3))
    assert_exact(replace(request, candidates=(base, *(base.vary({}, each) for each in shuffles))), "moments")


@every_model
def test_float32(model):
    X = numbers().astype(np.float32)
    fast = assert_exact(make_request(scaled(model), X, target(model, X), cv=3), "moments", tolerance=1e-4)
    real = scaled(model).fit(X, target(model, X))
    assert all(values.dtype == getattr(real, output)(X).dtype for output, values in fast.values.items())
