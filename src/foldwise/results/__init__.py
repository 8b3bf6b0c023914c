"""The values that users hold. They read predictions and never fit anything."""

from foldwise.results.comparison import Comparison
from foldwise.results.curves import Curve, PermutationTest
from foldwise.results.explanation import Explanation
from foldwise.results.finding import Finding
from foldwise.results.result import Result
from foldwise.results.tuning import Tuning

__all__ = ["Comparison", "Curve", "Explanation", "Finding", "PermutationTest", "Result", "Tuning"]
