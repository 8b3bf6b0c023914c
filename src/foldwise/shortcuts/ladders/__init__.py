"""One fit or one search that serves many candidates."""

from foldwise.shortcuts.base import Shortcut

SHORTCUTS: tuple[Shortcut, ...] = ()
