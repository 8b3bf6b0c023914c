"""How sure a score is, and whether two models differ. Reads predictions, and never fits anything."""

from foldwise.stats.compare import Difference, difference, holm, tied_with
from foldwise.stats.score import Interval, Score, estimate

__all__ = ["Difference", "Interval", "Score", "difference", "estimate", "holm", "tied_with"]
