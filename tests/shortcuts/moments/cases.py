"""Small seeded tables and plans."""

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.naive_bayes import GaussianNB

from foldwise.plan import Blocks, Listed, Partition, Plan
from foldwise.shortcuts.moments.tall import FromMoments
from foldwise.shortcuts.moments.wide import WideRidge

SHORTCUTS = FromMoments(), WideRidge()
MODELS = {
    "ridge": Ridge(3.0),
    "least squares": LinearRegression(),
    "lasso": Lasso(0.05),
    "elastic net": ElasticNet(0.05),
    "pls": PLSRegression(3),
    "lda": LinearDiscriminantAnalysis(),
    "bayes": GaussianNB(),
}


def numbers(rows=90, columns=5, seed=0):
    rng = np.random.default_rng(seed)
    mixed = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    return mixed * rng.uniform(0.5, 4, columns) + rng.normal(size=columns) * 3


def target(model, X, *, outputs=None, classes=3):
    rng = np.random.default_rng(1)
    X = np.nan_to_num(np.asarray(X, float), posinf=0)
    X = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-3)
    y = X @ rng.normal(size=(X.shape[1], outputs or 1)) + rng.normal(size=(len(X), outputs or 1)) + 5
    if is_classifier(model):
        return y[:, 0].argsort().argsort() * classes // len(y)
    return y if outputs else y[:, 0]


def mixed_table(rows=120, levels=4):
    rng = np.random.default_rng(2)
    table = pd.DataFrame(numbers(rows, 3), columns=["a", "b", "c"])
    table["count"] = rng.integers(0, 9, rows)
    table["town"] = rng.choice([f"t{level}" for level in range(levels)], rows)
    table["kind"] = rng.choice(["yes", "no"], rows)
    for name in ("a", "c", "town"):
        table.loc[rng.random(rows) < 0.15, name] = np.nan
    return table


def plans(rows):
    rng = np.random.default_rng(3)
    everyone = np.arange(rows)
    outer, steps = rng.permutation(rows) % 3, np.arange(6)
    inner = (Partition(np.where(outer == fold, -1, rng.permutation(rows) % 2), 2) for fold in range(3))
    draws = [rng.integers(0, rows, rows) for _ in range(4)]
    rounds = {
        "groups": (Partition(rng.integers(0, 4, rows).astype(np.int8), 4),),
        "nested": tuple(inner),
        "windows": (Blocks(everyone * 6 // rows, steps <= steps[2:5, None], steps == steps[3:, None]),),
        "curve": (Listed(tuple((rng.permutation(rows - 9)[:size], everyone[-9:]) for size in (40, 60, 80))),),
        "repeated and overlapping": (Listed(tuple((draw, rng.integers(0, rows, 20)) for draw in draws)),),
    }
    return {name: Plan(each, rows) for name, each in rounds.items()}


def one_out(rows):
    return Partition(np.arange(rows), rows)
