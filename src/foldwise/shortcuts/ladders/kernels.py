"""Support vector machines. One kernel matrix a fold serves every C, epsilon, class weight and target."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import sklearn
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from foldwise import threads
from foldwise.data import Array, take
from foldwise.fitting import fit
from foldwise.request import Fold, Request
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.ladders.ladder import Ladder, Rung, models, names
from foldwise.shortcuts.spread import spread

_KNOWN = names("C cache_size coef0 degree gamma kernel max_iter shrinking tol verbose")
_LARGEST_EXPONENT = 1e5  # of gamma x a row's squared length, above which the kernel loses digits
_PROBE_ABOVE = 1_000  # training rows, up to which a whole kernel costs next to nothing
_PROBE_STEP = 10
_SUPPORT_NEEDED = 0.6  # the probe's share of support vectors, summed over the candidates


class SharedKernel(Ladder):
    name = "shared kernel"
    varied = ("C", "epsilon", "class_weight")
    shares_targets = False
    known: ClassVar = {
        "sklearn.SVC": _KNOWN
        | names("break_ties class_weight decision_function_shape probability random_state"),
        "sklearn.SVR": _KNOWN | {"epsilon"},
    }

    def admit(self, params: Mapping[str, Any], request: Request) -> None:
        if params["kernel"] not in ("rbf", "poly", "linear"):
            raise Declined("the kernel is not rbf, poly or linear")
        # Else the last digit of the kernel could lead to another answer altogether.
        if params["max_iter"] != -1 or (params["kernel"] == "poly" and params["coef0"] < 0):
            raise Declined("the solver may stop short of the one best solution")
        if params.get("probability", False) not in (False, "deprecated"):
            raise Declined("probability is set")

    def check(self, request: Request) -> None:
        super().check(request)
        trained = request.plan.train_sizes[request.splits].astype(float)
        if (
            8 * (trained * (trained + request.scored_sizes)).max()
            > sklearn.get_config()["working_memory"] * 2**20
        ):
            raise Declined("the kernel is larger than scikit-learn's working_memory")

    def climb(self, tile: Request, fold: Fold) -> Iterable[Rung]:
        if tile.data.weight is not None and not (tile.data.weight[fold.train] > 0).all():
            raise Declined("libsvm renumbers the rows around a weight of 0")
        if len(fold.train) > _PROBE_ABOVE:
            _require_support(tile, fold.train[::_PROBE_STEP])
        steps = models(tile)
        train, scored = (_numbers(take(tile.data.X, rows)) for rows in (fold.train, fold.rows))
        inner, outer = _kernels(steps[0].params, train, scored)
        unread = np.empty((len(tile.data), 1))

        def solve(position: int) -> Rung:
            # A kernel function, unlike kernel="precomputed", has its matrix neither copied nor checked again.
            model = steps[position].build()
            model.kernel = lambda *_: inner
            fitted = fit(model, replace(tile.data_for(tile.candidates[position]), X=unread), fold.train)
            model.kernel = lambda *_: outer
            return Rung(position, fitted.predict(unread, fold.rows, tile.outputs), fitted.notes)

        # With no grant, the caller has asked for one fit at a time.
        return spread(solve, range(len(steps)), inner.size * len(steps) if threads.granted() else 0)


def _require_support(tile: Request, sample: Array) -> None:
    """libsvm computes little more than the kernel's rows for its support vectors, which may be few."""
    candidate = tile.candidates[len(tile.candidates) // 2]
    probe = fit(candidate.steps[0].build(), tile.data_for(candidate), sample).model
    if len(probe.support_) / len(sample) * len(tile.candidates) < _SUPPORT_NEEDED:
        raise Declined("there are too few support vectors to repay a whole kernel")


def _numbers(X: Any) -> Any:
    return check_array(X, dtype=np.float64, order="C", accept_sparse="csr", accept_large_sparse=False)


def _kernels(params: Mapping[str, Any], train: Any, scored: Any) -> tuple[Array, Array]:
    """The kernel of the training rows with themselves, and of the scored rows with them."""
    gamma = _gamma(params["gamma"], train)
    inner, outer = (_kernel(params, gamma, rows, train) for rows in (train, scored))
    if params["kernel"] == "rbf":
        np.fill_diagonal(inner, 1)
    return inner, outer


def _kernel(params: Mapping[str, Any], gamma: float, rows: Any, train: Any) -> Array:
    if params["kernel"] == "linear":
        return _products(rows, train)
    if params["kernel"] == "poly":
        kernel = _products(gamma * rows, train)
        kernel += params["coef0"]
        kernel **= params["degree"]
        return kernel
    ours, theirs = (gamma * row_norms(each, squared=True) for each in (rows, train))
    if max(ours.max(), theirs.max()) > _LARGEST_EXPONENT:
        raise Declined("the rows are too far from the origin for an accurate kernel")
    kernel = _products(2 * gamma * rows, train)
    kernel -= ours[:, None]
    kernel -= theirs
    return np.exp(kernel, out=kernel)


def _products(rows: Any, train: Any) -> Array:
    return np.ascontiguousarray(safe_sparse_dot(rows, train.T, dense_output=True))


def _gamma(gamma: Any, X: Any) -> float:
    if not isinstance(gamma, str):
        return float(gamma)
    if gamma == "auto":
        return float(1 / X.shape[1])
    variance = X.multiply(X).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
    return float(1 / (X.shape[1] * variance)) if variance else 1.0
