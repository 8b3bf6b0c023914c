"""Models that need only the means and cross-products of their training rows."""

from foldwise.shortcuts.base import Shortcut
from foldwise.shortcuts.moments.shortcut import FromMoments

SHORTCUTS: tuple[Shortcut, ...] = (FromMoments(),)
