"""Cross-validation, tuning, curves and permutations, each lowered to the engine's requests."""
