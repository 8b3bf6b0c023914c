"""A standard error, with what it takes to turn it into an interval."""

from math import nan, sqrt
from typing import NamedTuple

from scipy.special import stdtrit


class Error(NamedTuple):
    variance: float
    freedom: float  # the degrees of freedom of that variance

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.freedom, 0.975))

    @property
    def margin(self) -> float:
        return self.quantile * sqrt(self.variance)


UNKNOWN = Error(nan, nan)
