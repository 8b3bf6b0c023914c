"""Ways to answer a request. Each gives the numbers of plain refitting, or declines."""

from foldwise.shortcuts import ladders, logistic, moments, prefixes
from foldwise.shortcuts.base import Declined, Shortcut
from foldwise.shortcuts.refit import Refit
from foldwise.shortcuts.serve import Claim, Job, claims, serve, solve

# The first to claim a candidate gets it. Refit claims everything.
SHORTCUTS: tuple[Shortcut, ...] = (
    *moments.SHORTCUTS,
    *logistic.SHORTCUTS,
    *ladders.SHORTCUTS,
    *prefixes.SHORTCUTS,
    Refit(),
)

__all__ = ["SHORTCUTS", "Claim", "Declined", "Job", "Refit", "Shortcut", "claims", "serve", "solve"]
