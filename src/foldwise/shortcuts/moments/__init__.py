"""Models that need only the means and cross-products of their training rows."""

from foldwise.shortcuts.base import Shortcut
from foldwise.shortcuts.moments.tall import FromMoments
from foldwise.shortcuts.moments.wide import WideRidge

SHORTCUTS: tuple[Shortcut, ...] = (FromMoments(), WideRidge())
