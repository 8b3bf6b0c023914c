"""A standard error, with what it takes to turn it into an interval."""

from math import nan, sqrt
from typing import NamedTuple

from scipy.special import stdtrit


class Error(NamedTuple):
    variance: float
    freedom: float  # the degrees of freedom of that variance
    unseen: float = 0.0  # further variance on the high side, for losses larger than any in the sample

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.freedom, 0.975))

    @property
    def margin(self) -> float:
        return self.quantile * sqrt(self.variance)

    def with_unseen(self) -> "Error":
        return Error(self.variance + self.unseen, self.freedom)


UNKNOWN = Error(nan, nan)
