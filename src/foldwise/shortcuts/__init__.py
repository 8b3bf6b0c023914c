"""Ways to answer a request. Each gives the numbers of plain refitting, or declines."""

from foldwise.shortcuts.base import Declined, Shortcut
from foldwise.shortcuts.ladders.boosters import LightGBMSizes, XGBoostSizes
from foldwise.shortcuts.ladders.ensembles import BoostingSizes, ForestSizes
from foldwise.shortcuts.ladders.kernels import SharedKernel
from foldwise.shortcuts.ladders.neighbours import NeighbourCounts
from foldwise.shortcuts.logistic.shortcut import Logistic
from foldwise.shortcuts.moments.tall import FromMoments
from foldwise.shortcuts.moments.wide import WideRidge
from foldwise.shortcuts.prefixes.shortcut import Prefixes
from foldwise.shortcuts.refit import Refit
from foldwise.shortcuts.serve import Claim, Job, claims, serve, solve

_FOR_MODELS = (
    FromMoments(),
    WideRidge(),
    Logistic(),
    ForestSizes(),
    BoostingSizes(),
    LightGBMSizes(),
    XGBoostSizes(),
    NeighbourCounts(),
    SharedKernel(),
)
# The first to claim a candidate gets it. Prefixes offers its last steps to the others, and Refit claims all.
SHORTCUTS: tuple[Shortcut, ...] = (*_FOR_MODELS, Prefixes(_FOR_MODELS), Refit())

__all__ = ["SHORTCUTS", "Claim", "Declined", "Job", "Refit", "Shortcut", "claims", "serve", "solve"]
