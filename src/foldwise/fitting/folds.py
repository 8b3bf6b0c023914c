"""Steps with folds of their own, and the folds that obey the study."""

from numbers import Integral, Real
from typing import Any

from foldwise.data import Array, Data
from foldwise.fitting.parts import is_a, is_frozen
from foldwise.fitting.stopping import stopping_rows

_DEFAULT_FOLDS = 5
_CHAINS = ("ClassifierChain", "RegressorChain")
_RIDGES = ("RidgeCV", "RidgeClassifierCV")
_PREDICT_EVERY_ROW = ("StackingClassifier", "StackingRegressor", "TargetEncoder", *_CHAINS)


def has_folds(part: Any) -> bool:
    """Whether a fit of the part splits its rows by its `cv`."""
    cv = getattr(part, "__dict__", {}).get("cv", "")
    return not isinstance(cv, str | bool) and not (cv is None and is_a(part, *_CHAINS))


def wants_groups(cv: Any) -> bool:
    """Whether this is a splitter like GroupKFold."""
    return hasattr(cv, "get_metadata_routing") and bool(
        cv.get_metadata_routing().consumes("split", ["groups"])
    )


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
    elif not isinstance(part.cv, Real) and not (wants_groups(part.cv) and data.time is None):
        return "it was given folds of its own. Set its cv to a number"
    return None


def fold_settings(part: Any, data: Data, X: Any, y: Any, *, partition: bool = False) -> dict[str, Any]:
    """The parameters that give the part the study's kind of folds on these rows."""
    if not data.structured:
        return {"cv": _seeded(part, data, y)} if shuffles_unseeded(part) else {}
    if data.group is not None and wants_groups(part.cv):
        return {"cv": Folds(list(part.cv.split(X, y, data.group.codes)))}
    if obstacle(part, data):
        return {}
    if part.cv is not None and not isinstance(part.cv, Integral):
        return {"cv": Folds([stopping_rows(data, part.cv)])}
    from foldwise import splits

    k = _DEFAULT_FOLDS if part.cv is None else int(part.cv)
    folds = splits.inner_round(data, k, partition=partition or _needs_partition(part))
    settings: dict[str, Any] = {
        "cv": Folds([(folds.train(i), folds.validation(i)) for i in range(len(folds))])
    }
    if (
        is_a(part, *_RIDGES)
        and part.cv is None
        and part.scoring is None
        and not is_a(part, "ClassifierMixin")
    ):
        settings["scoring"] = "neg_mean_squared_error"  # as under its default cv; with folds it would be R²
    return settings


class Folds:
    """Fixed folds, as a scikit-learn splitter. Halving searches take no plain list."""

    shuffle = False

    def __init__(self, pairs: list[tuple[Array, Array]]) -> None:
        self.pairs = pairs

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Any:
        return iter(self.pairs)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.pairs)


def _needs_partition(part: Any) -> bool:
    if is_a(part, "CalibratedClassifierCV"):
        return is_frozen(part.estimator) if part.ensemble == "auto" else not part.ensemble
    return is_a(part, *_PREDICT_EVERY_ROW)


def _seeded(encoder: Any, data: Data, y: Any) -> Any:
    from sklearn.model_selection import check_cv
    from sklearn.utils.multiclass import type_of_target

    kind = type_of_target(y) if encoder.target_type == "auto" else encoder.target_type
    return check_cv(encoder.cv, y, classifier=kind != "continuous", shuffle=True, random_state=data.seed)
