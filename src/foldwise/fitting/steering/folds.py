"""Steps with folds of their own, and the folds that obey the study."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np

from foldwise.data import Array, Data
from foldwise.fitting.parts import is_a, is_frozen, name_of
from foldwise.splits import inner_round, stopping_split
from foldwise.splits.own import DEFAULT_FOLDS

_CHAINS = ("ClassifierChain", "RegressorChain")
_RIDGES = ("RidgeCV", "RidgeClassifierCV")
_PLAIN_KFOLDS = ("KFold", "StratifiedKFold", "RepeatedKFold", "RepeatedStratifiedKFold")
_PREDICT_EVERY_ROW = ("StackingClassifier", "StackingRegressor", "TargetEncoder", *_CHAINS)


class Folds:
    """Fixed folds, as a scikit-learn splitter. Halving searches take no plain list."""

    shuffle = False

    def __init__(self, pairs: list[tuple[Array, Array]]) -> None:
        self.pairs = pairs

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        return iter(self.pairs)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.pairs)


def has_folds(part: Any) -> bool:
    """Whether a fit of the part splits its rows by its `cv`."""
    cv = getattr(part, "__dict__", {}).get("cv", "")
    return not isinstance(cv, str | bool) and not (cv is None and is_a(part, *_CHAINS))


def wants_groups(cv: Any) -> bool:
    """Whether this is a splitter like GroupKFold."""
    return hasattr(cv, "get_metadata_routing") and bool(
        cv.get_metadata_routing().consumes("split", ["groups"])
    )


def is_plain_kfold(cv: Any) -> bool:
    """Whether this is one of scikit-learn's plain k-folds, which is how many write a number and a seed."""
    return name_of(cv) in _PLAIN_KFOLDS and type(cv).__module__.startswith("sklearn.")


def shuffles_unseeded(part: Any) -> bool:
    """TargetEncoder shuffles its folds, and only a splitter can give it a seed."""
    unset = is_a(part, "TargetEncoder") and part.random_state == "deprecated"
    return bool(unset and isinstance(part.cv, Integral) and part.shuffle)


def obstacle(part: Any, data: Data) -> str | None:
    """Why the part's folds cannot obey all of the study, if so."""
    if hasattr(part, "fit_resample"):
        return "it draws them itself"
    if part.cv is None:
        if is_a(part, *_RIDGES) and (part.store_cv_results or getattr(part, "alpha_per_target", False)):
            return "its settings need leave-one-out. Unset store_cv_results and alpha_per_target"
    elif not (
        isinstance(part.cv, Real) or is_plain_kfold(part.cv) or (wants_groups(part.cv) and not data.time)
    ):
        return "it was given folds of its own. Set its cv to a number"
    return None


def steered_folds(part: Any, data: Data, X: Any, y: Any, *, partition: bool) -> Folds | None:
    """The study's kind of folds on these rows, unless the part must keep its own."""
    if data.group is not None and wants_groups(part.cv):
        return Folds(list(part.cv.split(X, y, data.group.codes)))
    if obstacle(part, data):
        return None
    cv = part.cv.get_n_splits() // getattr(part.cv, "n_repeats", 1) if is_plain_kfold(part.cv) else part.cv
    if cv is not None and not isinstance(cv, Integral):
        return Folds([stopping_split(data, cv)])
    pairs = list(inner_round(data, int(cv or DEFAULT_FOLDS), partition=partition))
    if partition:
        return Folds([(_purged(data, *pair), pair[1]) for pair in pairs])
    # scikit-learn would give every candidate NaN for one fold on which AUC is undefined.
    ranks = str(getattr(part, "scoring", "")).startswith("roc_auc")
    return Folds(usable(data, pairs, ranks=ranks))


def usable(data: Data, pairs: list[tuple[Array, Array]], *, ranks: bool = False) -> list[tuple[Array, Array]]:
    """Without the folds that train on one class, as groups or time can make them, unless all do.
    A score that `ranks` rows needs two classes to validate on as well.
    """
    if data.truth is None or data.truth.task != "classification":
        return pairs
    labels = data.truth.values
    return [pair for pair in pairs if all(np.ptp(labels[rows]) for rows in pair[: 1 + ranks])] or pairs


def fold_settings(part: Any, folds: Folds) -> dict[str, Any]:
    # Given folds, RidgeCV would choose by R², and no longer by squared error.
    if is_a(part, "RidgeCV") and part.cv is None and part.scoring is None:
        return {"cv": folds, "scoring": "neg_mean_squared_error"}
    return {"cv": folds}


def needs_partition(part: Any) -> bool:
    if is_a(part, "CalibratedClassifierCV"):
        return is_frozen(part.estimator) if part.ensemble == "auto" else not part.ensemble
    return is_a(part, *_PREDICT_EVERY_ROW)


def seeded_folds(encoder: Any, y: Any, seed: int | None) -> Any:
    """The folds that a TargetEncoder would make, but with a seed."""
    from sklearn.model_selection import check_cv

    return check_cv(
        encoder.cv, y, classifier=encoder.target_type != "continuous", shuffle=True, random_state=seed
    )


def obeys(data: Data, train: Array, validation: Array, *, forward: bool = True) -> bool:
    """False where too few groups or moments have made a splitter let one of them go."""
    if data.group is not None and data.group.shared(validation, train).any():
        return False
    if data.time is None or not forward:
        return True
    last, first = data.time.ticks[train].max(keepdims=True), data.time.ticks[validation].min()
    return bool(last < first and data.time.known(last) <= first)


def _purged(data: Data, train: Array, block: Array) -> Array:
    """The training rows whose labels do not overlap those of a block of time, if there are any."""
    if data.time is None or data.time.horizon is None or data.group is not None:
        return train
    ticks, known = data.time.ticks, data.time.known(data.time.ticks)
    clear = train[(known[train] <= ticks[block].min()) | (ticks[train] >= known[block].max())]
    return clear if len(clear) else train
