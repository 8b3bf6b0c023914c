"""Leading pipeline steps, fitted once a fold for all candidates that share them."""

from foldwise.shortcuts.base import Shortcut

SHORTCUTS: tuple[Shortcut, ...] = ()
