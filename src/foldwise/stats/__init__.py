"""How sure a score is, and whether two models differ. Reads predictions, and never fits anything."""

from foldwise.stats.compare import Difference, difference, holm, tied_with
from foldwise.stats.method import Interval, check_interval
from foldwise.stats.score import Score, estimate

__all__ = ["Difference", "Interval", "Score", "check_interval", "difference", "estimate", "holm", "tied_with"]
