"""The errors that users meet. Each message gives the fact, the value and the remedy."""


class FoldwiseError(Exception):
    """The base of every error that foldwise raises on purpose."""


class InputError(FoldwiseError, ValueError):
    """The data or the arguments cannot be used as given."""


class FitError(FoldwiseError, RuntimeError):
    """A model failed to fit or to predict. `__cause__` is the model's own error."""


class StoreWarning(UserWarning):
    """The store could not keep or give back some work. The scores are not affected."""
