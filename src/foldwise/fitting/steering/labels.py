"""The user's own labels for XGBoost, which takes only 0 to k - 1 with none missing."""

from functools import cache
from typing import Any

import numpy as np

from foldwise.data import Array
from foldwise.fitting.parts import is_a


def allow_labels(part: Any, y: Any) -> None:
    """Let the part take these labels. Its class changes only if it would refuse them."""
    if is_a(part, "XGBClassifier") and not isinstance(part, _OwnLabels) and np.shape(y)[1:] in ((), (1,)):
        labels = np.unique(y)
        if labels.dtype.kind not in "iuf" or not np.array_equal(labels, np.arange(max(len(labels), 2))):
            part.__class__ = _labelled(part.__class__)


class _OwnLabels:
    """Mixed into a classifier, so that parameters, attributes and `isinstance` stay as they were."""

    _native: Any
    _labels: Array | None = None

    def fit(self, X: Any, y: Any, *, sample_weight: Any = None, **params: Any) -> Any:
        labels, codes = np.unique(np.ravel(y), return_inverse=True)
        if params.get("eval_set"):
            params["eval_set"] = [
                (rows, labels.searchsorted(np.ravel(own))) for rows, own in params["eval_set"]
            ]
        self._labels = None  # the fit checks its codes against `classes_`
        self._native.fit(self, X, codes, sample_weight=sample_weight, **params)
        self._labels = labels
        return self

    @property
    def classes_(self) -> Any:
        return self._native.classes_.fget(self) if self._labels is None else self._labels

    def predict(self, X: Any, **options: Any) -> Any:
        codes = self._native.predict(self, X, **options)
        return codes if options.get("output_margin") else self.classes_.take(codes.astype(int), mode="clip")

    def predict_proba(self, X: Any, **options: Any) -> Any:
        probabilities = self._native.predict_proba(self, X, **options)
        return probabilities if len(self.classes_) > 1 else np.ones_like(probabilities[:, :1])

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self._native,), vars(self)


@cache
def _labelled(native: type) -> type:
    return type(native.__name__, (_OwnLabels, native), {"_native": native, "__module__": native.__module__})


def _blank(native: type) -> Any:
    return object.__new__(_labelled(native))
