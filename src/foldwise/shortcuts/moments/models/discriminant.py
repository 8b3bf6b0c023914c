"""Linear discriminant analysis."""

from typing import ClassVar

import numpy as np

from foldwise.data import Array
from foldwise.shortcuts.moments.models.base import Classifier, Fitted, linear, worst_condition
from foldwise.shortcuts.moments.models.solvers import diagonal, equilibrated, solve_shifted
from foldwise.shortcuts.moments.steps.features import Features
from foldwise.shortcuts.moments.sums.moments import Moments
from foldwise.shortcuts.rules import Rules, among, amount, count, flag, optional, share, shares


class Discriminant(Classifier):
    kinds: ClassVar[dict[str, Rules]] = {
        "sklearn.LinearDiscriminantAnalysis": {
            "solver": among("svd", "lsqr", "eigen"),
            "shrinkage": optional(share),
            "priors": optional(shares),
            "n_components": optional(count),
            "store_covariance": flag,
            "tol": lambda value: amount(value) and value >= 1e-6,
            "covariance_estimator": among(None),
        }
    }
    varied = ("shrinkage",)
    outputs = ("predict", "predict_proba", "decision_function")
    weighs = False

    def fit(self, features: Features, moments: Moments) -> Fitted:
        priors, means = self.priors(moments), moments.mean.swapaxes(0, 1)
        if self.params["solver"] == "svd":
            centre = np.nan_to_num(priors)[:, None] @ means
            means = means - centre
            coef = np.repeat(self._whitened(features, moments, means, priors)[:, None], len(self.settings), 1)
            coef[:, ~np.isnan(self.each("shrinkage"))] = np.nan
        else:
            centre = -features.offset[:, None]
            means = means - centre
            coef = self._shrunk(features, moments, means, priors)
        intercept = np.log(priors)[:, None] - (coef * (means / 2 + centre)[:, None]).sum(axis=-1)
        classes = len(moments.weight)
        components = np.minimum(classes - 1, features.filling.kept.sum(axis=1))
        refused = (moments.weight.min(axis=0) < 2) | (components < (self.params["n_components"] or 1))
        coef[refused | features.filling.sparse | np.isnan(priors).any(axis=1)] = np.nan
        return linear(features, coef, intercept)

    def _whitened(self, features: Features, moments: Moments, means: Array, priors: Array) -> Array:
        """The "svd" solver drops the weak directions within the classes, and then those between them."""
        tol, table = self.params["tol"], features.table
        within = moments.cross.sum(axis=0) / features.rows[:, None, None]
        correlations, scale = equilibrated(within)
        values, vectors = np.linalg.eigh(correlations)
        there = values > np.maximum(2 * tol**2, values[:, -1:] / worst_condition(table))
        absent = values < (1e-14 if table.has_float32 else tol**2 / 2)
        whiten = vectors * np.where(there, values, np.inf)[:, None] ** -0.5 * scale[:, :, None]
        white = means @ whiten
        _, strengths, axes = np.linalg.svd(np.sqrt(np.nan_to_num(priors))[:, :, None] * white, False)
        axes *= (strengths > tol * strengths[:, :1])[:, :, None]
        coef = white @ axes.mT @ axes @ whiten.mT
        # A column that is constant within each class is divided by its own rounding errors.
        noise = (diagonal(within) < 1e-10 * features.variance * features.scale**2).any(axis=1)
        settled = (there | absent).all(axis=1) & there.any(axis=1)
        coef[noise | ~settled | ~features.exact_constants()] = np.nan
        return np.asarray(coef)

    def _shrunk(self, features: Features, moments: Moments, means: Array, priors: Array) -> Array:
        kept, worst = features.filling.kept, worst_condition(features.table)
        covariance = np.einsum("ks,ksij->sij", np.nan_to_num(priors.T / moments.weight), moments.cross)
        level = diagonal(covariance).sum(axis=1, keepdims=True) / kept.sum(axis=1, keepdims=True)
        coef = []
        for shrinkage in np.nan_to_num(self.each("shrinkage")):
            shrunk = (1 - shrinkage) * covariance
            diagonal(shrunk)[:] += np.where(kept, shrinkage, 1) * level
            coef.append(solve_shifted(shrunk, means.mT, np.zeros(1), worst / 10, worst / 10))
        return np.concatenate(coef, axis=1)
