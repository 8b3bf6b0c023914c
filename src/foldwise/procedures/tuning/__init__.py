"""Choosing among candidates inside each training fold."""
