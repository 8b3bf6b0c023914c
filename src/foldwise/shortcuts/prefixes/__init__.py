"""Leading pipeline steps, fitted once a fold for all candidates that share them."""
