"""The metrics that have a name, for each kind of target."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Literal, TypeAlias

from foldwise.data import Truth
from foldwise.metrics import counts, means
from foldwise.metrics.base import SHARE, Metric
from foldwise.metrics.counts import Counts
from foldwise.metrics.explained import Explained
from foldwise.metrics.means import Largest, Mean
from foldwise.metrics.ranking import Ranking
from foldwise.predictions import Output

Kind: TypeAlias = Literal["numbers", "two classes", "more than two classes", "several labels"]

# scikit-learn's names, without "neg_", for those that have a shorter one here.
_SHORT = {
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "mean_absolute_error": "mae",
    "mean_absolute_percentage_error": "mape",
    "mean_squared_log_error": "msle",
    "root_mean_squared_log_error": "rmsle",
    "mean_poisson_deviance": "poisson_deviance",
    "mean_gamma_deviance": "gamma_deviance",
    "brier_score": "brier",
    "matthews_corrcoef": "mcc",
    "roc_auc_ovr": "roc_auc",
    "auc": "roc_auc",
}
_FORMULAS = counts.precision, counts.recall, counts.f1, counts.jaccard
_CORRELATION = -1.0, 1.0


def plain_name(name: str) -> str:
    """The name under which a metric is shown: "mse" for "neg_mean_squared_error"."""
    name = name.strip().casefold().removeprefix("neg_")
    return _SHORT.get(name, name)


def kind_of(truth: Truth) -> Kind:
    if truth.task == "classification":
        assert truth.classes is not None
        return "two classes" if len(truth.classes) <= 2 else "more than two classes"
    return "numbers" if truth.task == "regression" else "several labels"


@cache
def catalogue(kind: Kind) -> Mapping[str, Metric]:
    return {metric.name: metric for metric in (_of_numbers() if kind == "numbers" else _of_classes(kind))}


def _of_numbers() -> Iterator[Metric]:
    yield Mean(name="rmse", term=means.squared_error, root=True)
    yield Mean(name="mae", term=means.absolute_error)
    yield Explained(name="r2")
    yield Mean(name="mse", term=means.squared_error)
    yield Mean(name="mape", term=means.relative_error)
    yield Mean(name="msle", term=means.squared_log_error)
    yield Mean(name="rmsle", term=means.squared_log_error, root=True)
    yield Mean(name="poisson_deviance", term=means.poisson_deviance)
    yield Mean(name="gamma_deviance", term=means.gamma_deviance)
    yield Explained(name="explained_variance", centred=True)
    yield Largest(name="max_error")


def _of_classes(kind: Kind) -> Iterator[Metric]:
    share = partial(Mean, higher_is_better=True, limits=SHARE, stepped=True)
    # Margins keep the order of rows whose probabilities round to 0 or 1, but only where each stands alone.
    scores: tuple[Output, ...] = ("decision_function", "predict_proba")
    scores = scores[::-1] if kind == "more than two classes" else scores
    yield share(name="accuracy", term=means.right)
    yield Ranking(name="roc_auc", reads=scores)
    yield Ranking(name="average_precision", reads=scores, precision=True)
    yield Mean(name="log_loss", term=means.log_loss, reads=("predict_proba",))
    yield Mean(name="brier", term=means.brier, reads=("predict_proba",))
    if kind == "two classes":
        yield from (Counts(name=each.__name__, formula=each, over="binary") for each in _FORMULAS)
        yield Counts(name="specificity", formula=counts.specificity, over="joint")
    if kind == "several labels":
        yield share(name="hamming_loss", term=means.share_wrong, higher_is_better=False)
        yield from (share(name=f"{f.__name__}_samples", term=partial(counts.by_row, f)) for f in _FORMULAS)
    else:
        yield Counts(name="balanced_accuracy", formula=counts.balanced_accuracy, over="joint")
        yield Counts(name="mcc", formula=counts.matthews, over="joint", limits=_CORRELATION)
        yield Counts(name="kappa", formula=counts.kappa, over="joint", limits=_CORRELATION)
    for each in _FORMULAS:
        yield Counts(name=f"{each.__name__}_macro", formula=each, over="macro")
        yield Counts(name=f"{each.__name__}_micro", formula=each, over="micro", by_class=False)
        yield Counts(name=f"{each.__name__}_weighted", formula=each, over="weighted", by_class=False)
