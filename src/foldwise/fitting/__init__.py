"""One real fit of one model on one training set: the only place where a user's model is fitted."""

from foldwise.fitting.fit import fit, fit_as_given
from foldwise.fitting.fitted import Fitted, spread_classes
from foldwise.fitting.function import Fold, Function, is_function
from foldwise.fitting.parts import scorings
from foldwise.fitting.prepare import offered, prepare, require_suited, seeded
from foldwise.fitting.steering.needs import steers

__all__ = [
    "Fitted",
    "Fold",
    "Function",
    "fit",
    "fit_as_given",
    "is_function",
    "offered",
    "prepare",
    "require_suited",
    "scorings",
    "seeded",
    "spread_classes",
    "steers",
]
