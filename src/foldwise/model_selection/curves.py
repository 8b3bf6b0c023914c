"""`learning_curve` and `validation_curve`."""

import warnings
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from foldwise.candidate import Candidate
from foldwise.data import Array
from foldwise.model_selection.arguments.call import Call, answer
from foldwise.model_selection.arguments.handover import require
from foldwise.model_selection.arguments.scorers import SOLE
from foldwise.model_selection.scoring.evaluation import Evaluation
from foldwise.plan import Listed, Plan

_SHARES = np.linspace(0.1, 1.0, 5)


def learning_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    train_sizes: Any = _SHARES,
    cv: Any = None,
    scoring: Any = None,
    exploit_incremental_learning: bool = False,
    n_jobs: int | None = None,
    pre_dispatch: int | str = "all",
    verbose: int = 0,
    shuffle: bool = False,
    random_state: Any = None,
    error_score: float | str = np.nan,
    return_times: bool = False,
    params: dict[str, Any] | None = None,
) -> Any:
    """The training sizes, then training and validation scores as sizes x splits.

    See `sklearn.model_selection.learning_curve`.
    """
    return answer("learning_curve", _learning_curve, locals())


def validation_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    param_name: str,
    param_range: Any,
    groups: Any = None,
    cv: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    pre_dispatch: int | str = "all",
    verbose: int = 0,
    error_score: float | str = np.nan,
    params: dict[str, Any] | None = None,
) -> Any:
    """Training and validation scores as values x splits. See `sklearn.model_selection.validation_curve`."""
    return answer("validation_curve", _validation_curve, locals())


def _learning_curve(call: Call) -> tuple[Array, ...]:
    given = call.given
    # An incremental curve is a chain of `partial_fit` calls, with no whole fit to share.
    require(not call.scorers.several and not given["exploit_incremental_learning"])
    plan = call.plan()
    require(len(plan))
    sizes = _sizes(np.asarray(given["train_sizes"]), len(plan.train(0)))
    if call.verbose:
        print(f"[learning_curve] Training set sizes: {sizes}")
    order = check_random_state(given["random_state"]).permutation if given["shuffle"] else np.asarray
    splits = [(order(train), test) for train, test in plan]
    growing = Listed(tuple((train[:size], test) for train, test in splits for size in sizes))
    table = Evaluation(call, [Candidate(call.estimator)], Plan((growing,), plan.rows), training=True).run()
    table.report_failures()
    test, train = table.scores()[SOLE].reshape(len(plan), len(sizes), 2).T
    times = table.seconds.reshape(len(plan), len(sizes), 2).T
    return sizes, train, test, *(times if given["return_times"] else ())


def _sizes(asked: Array, most: int) -> Array:
    """Distinct numbers of rows, from numbers or from shares of the first training set."""
    shares = asked.dtype.kind == "f"
    require(asked.ndim == 1 and asked.size and asked.min() > 0 and asked.max() <= (1 if shares else most))
    sizes = np.unique((asked * most).astype(int).clip(1, most) if shares else asked)
    if len(sizes) < len(asked):
        warnings.warn(
            "Removed duplicate entries from 'train_sizes'. Number of ticks will be less than the size of "
            f"'train_sizes': {len(sizes)} instead of {len(asked)}.",
            RuntimeWarning,
            stacklevel=2,
        )
    return sizes


def _validation_curve(call: Call) -> tuple[Array, Array]:
    require(not call.scorers.several)
    model = Candidate(call.estimator)
    candidates = [model.vary({call.given["param_name"]: value}) for value in call.given["param_range"]]
    scores = Evaluation(call, candidates, call.plan(), training=True).run().scores()[SOLE]
    return scores[..., 1], scores[..., 0]
