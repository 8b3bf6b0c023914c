"""The user's features and the steps before the model, read as one table of numbers for all folds."""
