"""A stand-in estimator, through which a scikit-learn scorer reads stored predictions."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

from foldwise.data import Array, Truth
from foldwise.predictions import Output


class Replay:
    """Has just the methods in `outputs`, each of which returns its rows as the model itself gave them.

    `outputs` are one candidate's, for the rows to be scored. `seen` gives the positions of the classes
    that the model was trained on, where those are not all.
    """

    def __init__(self, truth: Truth, outputs: Mapping[Output, Array], seen: Array | None = None) -> None:
        self.truth, self.outputs, self.seen = truth, outputs, seen
        self.called: set[Output] = set()
        for output in outputs:
            setattr(self, output, self._method(output))
        if truth.task == "multilabel":
            # Of two labels, only a pair of classes for each tells the target from a binary one.
            self.classes_: Any = np.tile([0, 1], (truth.values.shape[1], 1))
        elif truth.classes is not None:
            self.classes_ = truth.classes if seen is None else truth.classes[seen]

    def scored_by(self, scorer: Callable[..., Any], y: Any, **params: Any) -> Any:
        """What the scorer makes of these predictions, given the user's own labels `y`."""
        return scorer(self, _NoFeatures(), y, **params)

    def __sklearn_tags__(self) -> Tags:
        if self.truth.task == "regression":
            return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())
        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _method(self, output: Output) -> Callable[[Any], Array]:
        def method(X: Any) -> Array:
            self.called.add(output)
            return self._as_given(output)

        method.__name__ = output  # by which scorers tell the methods apart
        return method

    def _as_given(self, output: Output) -> Array:
        values = self.outputs[output].copy()
        if output == "predict":
            return own_labels(self.truth, values)
        if self.seen is None or values.ndim == 1:
            return values
        return values[:, self.seen[1] if output == "decision_function" and len(self.seen) == 2 else self.seen]


class _NoFeatures:
    """Stands for the features, and fails on any use, so that a scorer cannot read made-up ones."""


def own_labels(truth: Truth, values: Array) -> Array:
    """The user's labels for positions among the classes; numbers and marks are already their own."""
    if truth.task != "classification":
        return values
    assert truth.classes is not None
    if (values < 0).any():
        raise ValueError("The model predicted a label that is not among the target's classes")
    return np.asarray(truth.classes[values])
