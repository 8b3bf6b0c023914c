"""The lockstep solver against SciPy's, point by point."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from foldwise.shortcuts.logistic.lbfgs import minimise


def convex(seed):
    """A small logistic loss, scaled so that first trials overshoot or fall short by any amount."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(25, 3)) * 10 ** rng.uniform(-2, 2) * rng.uniform(0.3, 3, 3) + rng.normal(size=3)
    offset, penalty = rng.normal(size=25) * rng.uniform(0, 8), 10 ** rng.uniform(-4, 0)

    def loss(w):
        scores = X @ w + offset
        return np.logaddexp(0, scores).mean() + penalty / 2 * w @ w, expit(scores) @ X / 25 + penalty * w

    return loss


def recorded(loss, points):
    return lambda w: (points.append(w.copy()), loss(w))[1]


def test_every_point_tried_is_the_one_that_scipy_tries():
    count = 300
    ours, theirs = [[] for _ in range(count)], [[] for _ in range(count)]
    losses = [recorded(convex(seed), ours[seed]) for seed in range(count)]

    def together(problems, points):
        values, gradients = zip(*(losses[p](w) for p, w in zip(problems, points, strict=True)), strict=True)
        return np.array(values), np.array(gradients)

    solutions, solved = minimise(together, 3, np.full(count, 1e-4), np.full(count, 75))
    assert solved.mean() > 0.95
    options = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxls": 50}
    for seed in np.flatnonzero(solved):
        loss = recorded(convex(seed), theirs[seed])
        found = minimize(loss, np.zeros(3), method="L-BFGS-B", jac=True, options=options)
        np.testing.assert_allclose(ours[seed], theirs[seed], rtol=1e-5, atol=1e-7, err_msg=str(seed))
        np.testing.assert_allclose(solutions[seed], found.x, rtol=1e-5, atol=1e-7)
