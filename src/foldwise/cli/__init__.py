"""The `foldwise` command."""

from foldwise.cli.app import app, main

__all__ = ["app", "main"]
