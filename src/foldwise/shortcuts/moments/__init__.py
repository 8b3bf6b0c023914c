"""Models that need only the means and cross-products of their training rows."""
