"""The user's rows: features, target and roles. The only place where rows are sliced."""

from foldwise.data.data import Data
from foldwise.data.roles import Groups, Timeline
from foldwise.data.rows import Array, count_rows, take
from foldwise.data.truth import Truth

__all__ = ["Array", "Data", "Groups", "Timeline", "Truth", "count_rows", "take"]
