"""Models that need only the means and cross-products of their training rows.

`tall` and `wide` are the shortcuts. Each reads the features as a `table`, takes `sums` over its rows, turns
those into what the pipeline's `steps` would put out, fits the `models` on them, and writes the `answers`.
"""
