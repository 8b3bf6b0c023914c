"""The folder that keeps finished work, and the keys that tell one piece of work from another."""

from foldwise.store.keys import Keys
from foldwise.store.ledger import Ledger
from foldwise.store.store import Store

__all__ = ["Keys", "Ledger", "Store"]
