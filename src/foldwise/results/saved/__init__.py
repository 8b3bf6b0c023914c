"""Results as JSON and Parquet. Fields are named one by one, so the format outlives changes to classes."""

from foldwise.results.saved.folder import save
from foldwise.results.saved.stored import Unfinished, load

__all__ = ["Unfinished", "load", "save"]
