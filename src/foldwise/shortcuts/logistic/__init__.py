"""Logistic regression, every fold and every C together."""
