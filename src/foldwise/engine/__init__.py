"""The one engine: it claims, cuts into tiles, executes and reduces."""

from foldwise.engine.engine import Engine, Progress
from foldwise.engine.scoring import Scorer

__all__ = ["Engine", "Progress", "Scorer"]
