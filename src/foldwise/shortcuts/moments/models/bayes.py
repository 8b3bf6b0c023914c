"""Gaussian naive Bayes."""

from typing import ClassVar

import numpy as np

from foldwise.data import Array
from foldwise.shortcuts.moments.models.base import Classifier, Fitted
from foldwise.shortcuts.moments.steps.features import Features
from foldwise.shortcuts.moments.sums.moments import Moments
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.rules import Rules, amount, optional, shares


class Bayes(Classifier):
    kinds: ClassVar[dict[str, Rules]] = {
        "sklearn.GaussianNB": {"priors": optional(shares), "var_smoothing": amount}
    }
    varied = ("var_smoothing",)
    outputs = ("predict", "predict_proba")
    diagonal = True

    def fit(self, features: Features, moments: Moments) -> Fitted:
        """Arrays of sets x settings x classes (x columns), with the scale moved into the precisions."""
        filling, scale = features.filling, features.scale[:, None, None]
        widest = (features.variance * features.scale**2).max(axis=1)
        smoothing = np.outer(widest, self.each("var_smoothing"))[:, :, None, None]
        variance = (moments.squares / moments.weight[:, :, None]).swapaxes(0, 1)[:, None] + smoothing
        # Where a class hardly varies, its variance would be made of rounding errors.
        variance[variance <= 1e-14 * (features.variance * features.scale**2)[:, None, None]] = np.nan
        variance = np.where(filling.kept[:, None, None], variance, 1)
        constant = np.log(self.priors(moments))[:, None] - np.log(variance).sum(axis=-1) / 2
        constant[filling.sparse] = np.nan
        centre = np.where(scale == 0, 0, moments.mean.swapaxes(0, 1)[:, None] / scale)
        return constant, centre, -(scale**2) / variance / 2, filling.fills

    def scores(self, table: Table, rows: Array, fitted: Fitted) -> Array:
        constant, centre, precision, fill = fitted
        values = table.fill_in(table.read(rows), fill)
        scores, gaps = np.empty((*constant.shape, rows.shape[1])), np.empty_like(values)
        for position in range(constant.shape[2]):
            np.square(np.subtract(values, centre[:, :, position], out=gaps), out=gaps)
            scores[:, :, position] = precision[:, :, position] @ gaps.mT
        return np.asarray(scores + constant[..., None])
