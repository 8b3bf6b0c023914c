"""Leading pipeline steps, fitted once a fold for all candidates that share them."""

from foldwise.shortcuts import ladders, logistic, moments
from foldwise.shortcuts.base import Shortcut
from foldwise.shortcuts.prefixes.shortcut import Prefixes

SHORTCUTS: tuple[Shortcut, ...] = (Prefixes((*moments.SHORTCUTS, *logistic.SHORTCUTS, *ladders.SHORTCUTS)),)
