"""One fit, one search or one kernel that serves many candidates."""

from foldwise.shortcuts.base import Shortcut
from foldwise.shortcuts.ladders.boosters import LightGBMSizes, XGBoostSizes
from foldwise.shortcuts.ladders.ensembles import BoostingSizes, ForestSizes
from foldwise.shortcuts.ladders.kernels import SharedKernel
from foldwise.shortcuts.ladders.neighbours import NeighbourCounts

SHORTCUTS: tuple[Shortcut, ...] = (
    ForestSizes(),
    BoostingSizes(),
    LightGBMSizes(),
    XGBoostSizes(),
    NeighbourCounts(),
    SharedKernel(),
)
