"""The moments of every training set, as sums over blocks of rows."""
