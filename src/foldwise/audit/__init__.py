"""Finding the leak that nobody declared, splitting for it, and saying what it was worth."""

from foldwise.audit.judging import judge
from foldwise.audit.review import audit
from foldwise.audit.settling import Settled, settle

__all__ = ["Settled", "audit", "judge", "settle"]
