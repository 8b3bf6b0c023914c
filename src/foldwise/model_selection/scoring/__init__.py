"""Scoring a call's candidates with scikit-learn's scorers. `evaluation` is the way in."""
