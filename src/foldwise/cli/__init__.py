"""The `foldwise` command."""

from foldwise.cli.app import main

__all__ = ["main"]
