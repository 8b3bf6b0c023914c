"""Logistic regression, every fold and every C together."""

from foldwise.shortcuts.base import Shortcut

SHORTCUTS: tuple[Shortcut, ...] = ()
