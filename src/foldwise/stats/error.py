"""A standard error, with what it takes to turn it into an interval."""

from math import isnan, nan, sqrt
from typing import NamedTuple

from scipy.special import stdtrit

ROUNDING = 1e-10  # scores that agree to this share of their size differ by rounding alone


class Error(NamedTuple):
    variance: float
    freedom: float  # the degrees of freedom of that variance
    unseen: float = 0.0  # further variance on the high side, for losses larger than any in the sample
    trend: float = 0.0  # how far, and which way, the scores of later rows are headed

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.freedom, 0.975))

    @property
    def margin(self) -> float:
        return self.quantile * sqrt(self.variance)

    def towards(self, side: int, unseen: bool = False) -> "Error":
        """The error that sets the low end (-1) or the high end (1) of a score's interval."""
        variance = self.variance + (self.unseen if unseen and side > 0 else 0)
        return Error((sqrt(variance) + max(side * self.trend, 0) / self.quantile) ** 2, self.freedom)


UNKNOWN = Error(nan, nan)


def widest(*errors: Error) -> Error:
    known = [error for error in errors if not isnan(error.variance)]
    return max(known, key=lambda error: error.margin, default=UNKNOWN)


def of_exceptions(trials: float, reach: float) -> Error:
    """Trials that all agree leave room for a share of exceptions, up to Wilson's limit for a count of 0.

    `reach` is how far the score would move if all were exceptions.
    """
    freedom = max(trials - 1, 1)
    quantile = Error(0, freedom).quantile
    return Error((reach * quantile / (trials + quantile**2)) ** 2, freedom)


def is_rounding(amount: float, size: float) -> bool:
    return abs(amount) <= ROUNDING * abs(size)
