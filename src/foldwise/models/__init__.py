"""The built-in models: scikit-learn pipelines that are laid out to suit a table's columns."""

from foldwise.models.catalogue import NAMES, builtin, grid, left_out
from foldwise.models.kinds import identifiers

__all__ = ["NAMES", "builtin", "grid", "identifiers", "left_out"]
