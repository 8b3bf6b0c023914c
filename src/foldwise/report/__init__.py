"""Showing results: in a terminal, as plots and as a page."""
