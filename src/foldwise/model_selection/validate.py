"""`cross_validate` and `cross_val_score`."""

from typing import Any

import numpy as np

from foldwise.candidate import Candidate
from foldwise.model_selection.arguments.call import Call, answer
from foldwise.model_selection.arguments.handover import require
from foldwise.model_selection.arguments.scorers import SOLE
from foldwise.model_selection.nesting import run_nested
from foldwise.model_selection.scoring.evaluation import Evaluation
from foldwise.model_selection.scoring.table import ScoreTable
from foldwise.plan import Plan


def cross_validate(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    return_train_score: bool = False,
    return_estimator: bool = False,
    return_indices: bool = False,
    error_score: float | str = np.nan,
) -> Any:
    """A dictionary of each split's scores and times. See `sklearn.model_selection.cross_validate`."""
    return answer("cross_validate", _cross_validate, locals())


def cross_val_score(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    error_score: float | str = np.nan,
) -> Any:
    """An array of each split's score. See `sklearn.model_selection.cross_val_score`."""
    return answer("cross_val_score", _cross_val_score, locals())


def _cross_validate(call: Call) -> dict[str, Any]:
    given, plan = call.given, call.plan()
    table = _score(call, plan, given["return_train_score"], given["return_estimator"])
    results: dict[str, Any] = dict(zip(("fit_time", "score_time"), table.seconds[0].T.copy(), strict=True))
    if given["return_estimator"]:
        models = (table.model((0, split)) for split in range(len(plan)))
        results["estimator"] = [Candidate(call.estimator).build() if m is None else m for m in models]
    if given["return_indices"]:
        results["indices"] = dict(zip(("train", "test"), zip(*plan, strict=True), strict=True))
    for name, scores in table.scores().items():
        results.update(zip((f"test_{name}", f"train_{name}"), scores[0].T.copy(), strict=False))
    return results


def _cross_val_score(call: Call) -> Any:
    require(not call.scorers.several)
    return _score(call.without_dictionary_scores(), call.plan(), False, False).scores()[SOLE].ravel()


def _score(call: Call, plan: Plan, training: bool, keep_models: bool) -> ScoreTable:
    table = None if keep_models else run_nested(call, plan, training)
    table = table or Evaluation(call, [Candidate(call.estimator)], plan, training, keep_models).run()
    table.report_failures()
    return table
