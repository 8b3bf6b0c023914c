"""A standard error, with what it takes to turn it into an interval."""

from math import nan, sqrt
from typing import NamedTuple

from scipy.special import stdtrit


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
