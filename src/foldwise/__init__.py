"""Cross-validation that gives the honest score by default, at a fraction of the cost."""
