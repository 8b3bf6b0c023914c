"""Plans: which rows train and which validate, held as labels and never as data."""

from foldwise.plan.plan import Plan
from foldwise.plan.rounds import Blocks, Listed, Partition, Round
from foldwise.plan.segments import Segments

__all__ = ["Blocks", "Listed", "Partition", "Plan", "Round", "Segments"]
