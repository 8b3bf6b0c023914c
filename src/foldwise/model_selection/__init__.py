"""Every public name of `sklearn.model_selection`, with the eight that fit many models run on our engine.

Each of the eight reads its `arguments` into a call, has the engine fit its candidates, and lays out the
answer as scikit-learn does. `scoring` applies scikit-learn's scorers on the way.
"""

from typing import Any

from sklearn import model_selection as _sklearn
from sklearn.model_selection import (
    BaseCrossValidator,
    BaseShuffleSplit,
    FixedThresholdClassifier,
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    LearningCurveDisplay,
    LeaveOneGroupOut,
    LeaveOneOut,
    LeavePGroupsOut,
    LeavePOut,
    ParameterGrid,
    ParameterSampler,
    PredefinedSplit,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedGroupKFold,
    StratifiedKFold,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
    ValidationCurveDisplay,
    check_cv,
    train_test_split,
)

from foldwise.model_selection.curves import learning_curve, validation_curve
from foldwise.model_selection.permutation import permutation_test_score
from foldwise.model_selection.predict import cross_val_predict
from foldwise.model_selection.search import GridSearchCV, RandomizedSearchCV
from foldwise.model_selection.validate import cross_val_score, cross_validate

__all__ = [
    "BaseCrossValidator",
    "BaseShuffleSplit",
    "FixedThresholdClassifier",
    "GridSearchCV",
    "GroupKFold",
    "GroupShuffleSplit",
    "KFold",
    "LearningCurveDisplay",
    "LeaveOneGroupOut",
    "LeaveOneOut",
    "LeavePGroupsOut",
    "LeavePOut",
    "ParameterGrid",
    "ParameterSampler",
    "PredefinedSplit",
    "RandomizedSearchCV",
    "RepeatedKFold",
    "RepeatedStratifiedKFold",
    "ShuffleSplit",
    "StratifiedGroupKFold",
    "StratifiedKFold",
    "StratifiedShuffleSplit",
    "TimeSeriesSplit",
    "TunedThresholdClassifierCV",
    "ValidationCurveDisplay",
    "check_cv",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "learning_curve",
    "permutation_test_score",
    "train_test_split",
    "validation_curve",
]


def __getattr__(name: str) -> Any:
    """The halving searches, once their experimental switch is on, and any name that scikit-learn adds."""
    if name in _sklearn.__all__:
        return getattr(_sklearn, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
