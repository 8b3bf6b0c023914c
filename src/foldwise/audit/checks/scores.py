"""`overfit` and `no-signal`: what a result's own scores say, set against the baseline's."""

from math import isfinite

import numpy as np

from foldwise.audit import thresholds
from foldwise.metrics.catalogue import catalogue
from foldwise.report.phrases import number
from foldwise.results import Finding, Result
from foldwise.results.baseline import baseline
from foldwise.stats import Score
from foldwise.text import plain

_ENTRIES = 20_000  # that the baseline is reckoned from
_SIMPLER = "stronger regularisation, a simpler model or fewer features, or collect more rows"
_BASELINES = ("baseline", "DummyRegressor", "DummyClassifier")


def check_scores(result: Result) -> tuple[Finding, ...]:
    if result.name in _BASELINES:
        return ()
    baselines = _baselines(result)
    scores = [(result[name], level) for name, level in baselines.items() if name in result]
    scores = [(score, level) for score, level in scores if isfinite(_skill(score, score.value, level))]
    return tuple(filter(None, [_no_signal(result, scores), _overfit(result, *scores[0])])) if scores else ()


def _no_signal(result: Result, scores: list[tuple[Score, float]]) -> Finding | None:
    if any(_beats(*pair) for pair in scores):
        return None
    if result.data.structured and result.evidence.batch.truth.task == "regression":
        scores = _on_these_folds(result) or scores
        if any(_beats(*pair) for pair in scores):
            return None
    score, level = scores[0]
    return Finding(
        "no-signal",
        (),
        f"{plain(result.name)} is not shown to be better than a baseline that ignores the features: "
        f"{score.name} is {number(score.value)} against {number(level, score.value)}. "
        "Try other features, more rows or another model.",
        metric=score.name,
    )


def _overfit(result: Result, score: Score, level: float) -> Finding | None:
    """Fitting the training rows perfectly is how a forest works. The fault is to keep little of it."""
    if score.train is None:
        return None
    trained = _skill(score, score.train, level)
    if not _keeps_little(trained, _skill(score, score.value, level)):
        return None
    fault, remedy = _cause(result, trained)
    return Finding(
        "overfit",
        (),
        f"{plain(result.name)} {fault}: {score.name} is {number(score.train, score.value)} on the rows "
        f"that it was trained on but {number(score.value)} on validation rows, against "
        f"{number(level, score.value)} for a constant prediction. {remedy}",
        metric=score.name,
    )


def _keeps_little(trained: float, kept: float) -> bool:
    return trained - max(kept, 0) >= thresholds.OVERFIT_GAP and kept <= thresholds.OVERFIT_KEPT * trained


def _cause(result: Result, trained: float) -> tuple[str, str]:
    """The fault and its remedy. Where the folds follow time, drift opens the same gap as overfitting."""
    if not (result.data.time or result.plan.walks_forward):
        return "overfits", f"Use {_SIMPLER}."
    if result.evidence.batch.truth.task == "regression":
        explained = catalogue("numbers")["explained_variance"]
        shifted = float(explained.average(explained.tally(result.evidence.batch))[0])
        if isfinite(shifted) and not _keeps_little(trained, shifted):
            return "misses a drift in the target", (
                f"With each fold's mean error taken out, r2 is {number(shifted)}, so a simpler model would "
                "not help. Give the model the trend, or predict the change from a recent value."
            )
    return "overfits, or the rows drift in time", (
        f"If shuffled folds show the same gap, use {_SIMPLER}. If not, what it learns goes out of date: "
        "train on recent rows alone."
    )


def _beats(score: Score, level: float) -> bool:
    worst = score.low if score.higher_is_better else score.high
    sure = _skill(score, worst if isfinite(worst) else score.value, level) > 0
    return sure or _skill(score, score.value, level) > thresholds.SLIGHT_SKILL


def _skill(score: Score, value: float, level: float) -> float:
    """0 at the baseline and 1 for perfect predictions."""
    power = 2 if score.name in ("rmse", "mae") else 1  # so that errors are on the scale of R²
    room = 1 - level if score.higher_is_better else level
    if not room > 0:
        return float("nan")
    return float(1 - np.float64((1 - value if score.higher_is_better else value) / room) ** power)


def _baselines(result: Result) -> dict[str, float]:
    """What a constant prediction scores, the most telling metric first."""
    batch = result.evidence.batch
    if batch.truth.task == "regression" and "r2" in result:
        return {"r2": 0}
    rows = batch.segments.rows[:: 1 + len(batch.segments.rows) // _ENTRIES]
    y, weight = batch.truth.values[rows], np.ones(len(rows)) if batch.weight is None else batch.weight[rows]
    if not weight.any():
        return {}
    weight = weight / weight.sum()
    if batch.truth.task == "regression":
        errors = np.abs(y - weight @ y)
        squared = weight @ errors**2
        return {"rmse": np.sqrt(squared).mean(), "mse": squared.mean(), "mae": (weight @ errors).mean()}
    if batch.truth.task == "multilabel":
        return {"roc_auc": 0.5, "hamming_loss": np.minimum(weight @ y, 1 - weight @ y).mean()}
    shares = np.bincount(y, weight, minlength=2)
    seen = shares[shares > 0]
    rare = {} if batch.truth.positive is None else {"average_precision": shares[batch.truth.positive]}
    return {
        "roc_auc": 0.5,
        "balanced_accuracy": 1 / len(seen),
        "accuracy": seen.max(),
        **rare,
        "log_loss": -seen @ np.log(seen),
    }


def _on_these_folds(result: Result) -> list[tuple[Score, float]]:
    """The scores of each fold's training mean, which for new groups or later times is far from theirs."""
    constant = baseline(result.evidence)
    metric = next((each for each in constant.metrics if each.name in ("r2", "rmse", "mse", "mae")), None)
    if metric is None:
        return []
    return [(result[metric.name], float(metric.value(metric.tally(constant.batch), result.plan)[0]))]
