"""Stepping in when a meta-estimator fits a part, or any clone that it makes of that part.

A hook is an attribute of one instance, and leaves as it is called. No class and no global is changed, the
part keeps its type and its parameter names, and a fitted model holds no trace.
"""

from collections.abc import Callable
from copy import copy
from inspect import Signature, signature
from typing import Any, TypeAlias

from sklearn.base import clone
from sklearn.utils.metadata_routing import MetadataRequest

# The argument of `fit` that tells a hooked part which of its parent's rows it was given.
ROWS = "foldwise_rows"
_FITS = ("fit", "fit_transform", "fit_resample")
# The part's other methods that a hook replaces, each with one of its own.
_OTHERS = {"__sklearn_clone__": "clone", "get_metadata_routing": "request"}

# Called in place of a fitting method, with the part, the method's name, X, y and the other arguments.
Handler: TypeAlias = Callable[[Any, str, Any, Any, dict[str, Any]], Any]


def hook(part: Any, handler: Handler, *, weighted: bool) -> None:
    for method in _FITS:
        if hasattr(part, method):
            vars(part)[method] = _Hook(part, method, handler, weighted)
    vars(part).update({name: getattr(part.fit, method) for name, method in _OTHERS.items()})


def release(part: Any) -> None:
    if isinstance(getattr(part, "__dict__", {}).get("fit"), _Hook):
        for name in (*_FITS, *_OTHERS):
            vars(part).pop(name, None)


class _Hook:
    def __init__(self, part: Any, method: str, handler: Handler, weighted: bool) -> None:
        self.part, self.method, self.handler, self.weighted = part, method, handler, weighted

    def __call__(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Any:
        release(self.part)
        if sample_weight is not None:
            params["sample_weight"] = sample_weight
        return self.handler(self.part, self.method, X, y, params)

    @property
    def __signature__(self) -> Signature:
        """Meta-estimators read this to learn whether to pass weights, or to resample in their place."""
        return signature(self.__call__ if self.weighted else getattr(self._bare(), self.method))

    def clone(self) -> Any:
        twin = clone(self._bare())
        hook(twin, self.handler, weighted=self.weighted)
        return twin

    def request(self) -> Any:
        request = MetadataRequest(owner=type(self.part).__name__)
        request.fit.add_request(param=ROWS, alias=True)
        return request

    def _bare(self) -> Any:
        bare = copy(self.part)
        release(bare)
        return bare
