"""One real fit of one model on one training set: the only place where a user's model is fitted."""

from foldwise.fitting.fit import fit
from foldwise.fitting.fitted import Fitted

__all__ = ["Fitted", "fit"]
