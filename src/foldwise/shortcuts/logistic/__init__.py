"""Logistic regression, every fold and every C together."""

from foldwise.shortcuts.base import Shortcut
from foldwise.shortcuts.logistic.shortcut import Logistic

SHORTCUTS: tuple[Shortcut, ...] = (Logistic(),)
