"""How sure a score is, and whether two models differ. Reads predictions, and never fits anything."""

from foldwise.stats.compare import Difference, difference, holm, tied_with
from foldwise.stats.method import Interval, Method, check_interval
from foldwise.stats.sample import Sample
from foldwise.stats.score import Score, estimate

__all__ = [
    "Difference",
    "Interval",
    "Method",
    "Sample",
    "Score",
    "check_interval",
    "difference",
    "estimate",
    "holm",
    "tied_with",
]
