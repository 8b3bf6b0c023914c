"""Finding the leak that nobody declared, splitting for it, and saying what it was worth."""

from foldwise.audit.checks.scores import check_scores
from foldwise.audit.inference.decision import Inferred, infer_plan
from foldwise.audit.run import audit

__all__ = ["Inferred", "audit", "check_scores", "infer_plan"]
