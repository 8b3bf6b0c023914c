"""Real estimators, splitters, scorers and containers, drawn at random and compared with scikit-learn."""

import os

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn import model_selection as theirs
from sklearn.datasets import make_classification, make_regression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.validation import has_fit_parameter

from foldwise.model_selection.arguments.splitters import splitter_plan
from tests.model_selection.compare import same

ROWS = 96
SEEDS = range(int(os.environ.get("FOLDWISE_SEEDS", "8")))
REGRESSORS = [
    (Ridge(), "alpha", [0.1, 30.0]),
    (LinearRegression(), "fit_intercept", [True, False]),
    (Lasso(), "alpha", [0.1, 5.0]),
    (KNeighborsRegressor(), "n_neighbors", [2, 5]),
    (DecisionTreeRegressor(random_state=0), "max_depth", [2, None]),
    (RandomForestRegressor(2, random_state=0), "n_estimators", [1, 3]),
]
CLASSIFIERS = [
    (LogisticRegression(), "C", [0.01, 1.0]),
    (GaussianNB(), "var_smoothing", [1e-9, 0.5]),
    (LinearDiscriminantAnalysis(), "tol", [1e-4, 1e-3]),
    (KNeighborsClassifier(), "n_neighbors", [1, 5]),
    (DecisionTreeClassifier(random_state=0), "max_depth", [1, 3]),
    (SVC(), "C", [0.1, 2.0]),
    (RidgeClassifier(), "alpha", [0.1, 100.0]),
]
DENSE_ONLY = (GaussianNB, LinearDiscriminantAnalysis, LinearRegression)


def first_prediction(model, X, y):
    return float(model.predict(X)[0] == np.asarray(y)[0])


FOR_NUMBERS = [
    None,
    "r2",
    "neg_mean_squared_error",
    "neg_root_mean_squared_error",
    "neg_median_absolute_error",
    "neg_max_error",
    metrics.make_scorer(metrics.mean_absolute_error, greater_is_better=False),
    metrics.make_scorer(metrics.mean_pinball_loss, alpha=0.3, greater_is_better=False),
    first_prediction,
]
FOR_LABELS = [
    None,
    "accuracy",
    "balanced_accuracy",
    "f1_macro",
    "precision_weighted",
    "matthews_corrcoef",
    metrics.make_scorer(metrics.fbeta_score, beta=2, average="macro", pos_label=None),
    first_prediction,
]


class Case:
    def __init__(self, seed, salt):
        self.random = random = np.random.default_rng([seed, salt])
        self.classifies = bool(seed % 2)
        model, name, self.values = self.pick(CLASSIFIERS if self.classifies else REGRESSORS)
        self.scorers = FOR_NUMBERS
        if self.classifies:
            count = self.pick([2, 3])
            X, y = make_classification(ROWS, 5, n_informative=3, n_classes=count, random_state=seed)
            y = self.pick(
                [np.arange(3), np.array([7, 1, -2]), np.array(["no", "yes", "maybe"]), np.arange(3.0)]
            )[y]
            self.scorers = FOR_LABELS + ["neg_log_loss", "roc_auc_ovr"] * hasattr(model, "predict_proba")
            self.scorers += ["roc_auc"] * (count == 2)
        else:
            X, y = make_regression(ROWS, 5, noise=10, random_state=seed)
        containers = [np.asarray, np.asfortranarray, np.ndarray.tolist, pd.DataFrame, pl.DataFrame]
        self.X = self.pick(containers + [sparse.csr_array] * (not isinstance(model, DENSE_ONLY)))(X)
        self.y = self.pick([np.asarray, np.ndarray.tolist, pd.Series, pl.Series])(y)
        piped = self.pick([True, False])
        scaler = StandardScaler(with_mean=not sparse.issparse(self.X))
        self.model = Pipeline([("scale", scaler), ("model", model)]) if piped else model
        self.name = "model__" * piped + name
        weighted = has_fit_parameter(model, "sample_weight") and random.random() < 0.4
        self.params = {"model__" * piped + "sample_weight": random.uniform(0.5, 2, ROWS)} if weighted else {}
        self.groups = random.integers(0, 6, ROWS)
        self.scoring = self.pick(self.scorers)

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def splitting(self, partition=False):
        options = [3, theirs.KFold(3, shuffle=True, random_state=1), theirs.GroupKFold(3)]
        options += [theirs.StratifiedKFold(2, shuffle=True, random_state=2)] * self.classifies
        if not partition:
            options += [theirs.ShuffleSplit(2, test_size=0.4, random_state=3), theirs.TimeSeriesSplit(2)]
            options += [theirs.RepeatedKFold(n_splits=2, n_repeats=2, random_state=4)]
        cv = self.pick(options)
        return cv, self.groups if isinstance(cv, theirs.GroupKFold) else None

    def common(self, partition=False):
        cv, groups = self.splitting(partition)
        return {
            "estimator": self.model,
            "X": self.X,
            "y": self.y,
            "cv": cv,
            "groups": groups,
            "params": self.params,
        }

    def several(self):
        return {name: self.pick(self.scorers[1:]) for name in "abc"}


@pytest.mark.parametrize("seed", SEEDS)
def test_cross_validate(seed):
    case = Case(seed, 0)
    flags = {f"return_{name}": case.pick([True, False]) for name in ("train_score", "estimator", "indices")}
    given = {**case.common(), **flags, "scoring": case.pick([case.scoring, case.several()])}
    same(lambda door: door.cross_validate(**given))


@pytest.mark.parametrize("seed", SEEDS)
def test_cross_val_score(seed):
    case = Case(seed, 1)
    given = case.common()
    same(lambda door: door.cross_val_score(**given, scoring=case.scoring))


@pytest.mark.parametrize("seed", SEEDS)
def test_cross_val_predict(seed):
    case = Case(seed, 2)
    methods = ("predict", "predict_proba", "predict_log_proba", "decision_function")
    given = {
        **case.common(partition=True),
        "method": case.pick([m for m in methods if hasattr(case.model, m)]),
    }
    same(lambda door: door.cross_val_predict(**given), rtol=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_searches(seed):
    case = Case(seed, 3)
    cv, groups = case.splitting()
    scoring, refit = case.pick([(case.scoring, True), (case.scoring, False), (case.several(), "b")])
    params = case.params | ({} if groups is None else {"groups": groups})
    if isinstance(scoring, dict) and "sample_weight" in params:  # scikit-learn cannot weigh functions there
        scoring = {name: None if each is first_prediction else each for name, each in scoring.items()}
    given = {"cv": cv, "scoring": scoring, "refit": refit, "return_train_score": case.pick([True, False])}
    name, extra = case.pick([("GridSearchCV", {}), ("RandomizedSearchCV", {"n_iter": 2, "random_state": 0})])
    grid = {case.name: case.values}
    same(lambda door: getattr(door, name)(case.model, grid, **given, **extra).fit(case.X, case.y, **params))


@pytest.mark.parametrize("seed", SEEDS)
def test_nested_searches(seed):
    case = Case(seed, 4)
    cv, groups = case.splitting(partition=True)
    given = {
        **case.common(partition=True),
        "scoring": case.pick([None, case.scoring]),
        "return_train_score": True,
    }
    given["params"] = case.params | ({} if groups is None else {"groups": groups})
    inner = {"param_grid": {case.name: case.values}, "cv": cv, "scoring": case.pick(case.scorers)}
    same(lambda door: door.cross_validate(**{**given, "estimator": door.GridSearchCV(case.model, **inner)}))


@pytest.mark.parametrize("seed", SEEDS)
def test_curves(seed):
    case = Case(seed, 5)
    given = {**case.common(), "scoring": case.scoring}
    shuffled = {"shuffle": case.pick([True, False]), "random_state": 0}
    same(lambda door: door.learning_curve(**given, train_sizes=[0.7, 1.0], **shuffled))
    same(lambda door: door.validation_curve(**given, param_name=case.name, param_range=case.values))


@pytest.mark.parametrize("seed", SEEDS)
def test_permutation_test_score(seed):
    case = Case(seed, 6)
    given = {**case.common(), "scoring": case.scoring}
    same(lambda door: door.permutation_test_score(**given, n_permutations=3, random_state=seed))


@pytest.mark.parametrize("seed", range(20))
def test_plans_hold_the_splitters_own_rows(seed):
    random = np.random.default_rng(seed)
    rows, count = int(random.integers(40, 300)), int(random.integers(2, 6))
    y = random.choice(random.permutation(9)[: random.integers(2, 5)], rows)
    y = [y, y.astype(str), y - 3.0, y.astype(str).astype(object)][seed % 4]
    seeded, groups = {"shuffle": True, "random_state": seed}, random.integers(0, 8, rows)
    repeated = {"n_splits": count, "n_repeats": 3, "random_state": seed}
    halves = np.arange(rows) < rows // 2
    for splitter in [
        theirs.KFold(count),
        theirs.KFold(rows - 1, **seeded),
        theirs.StratifiedKFold(count),
        theirs.StratifiedKFold(count, **seeded),
        theirs.RepeatedKFold(**repeated),
        theirs.RepeatedStratifiedKFold(**repeated),
        theirs.LeaveOneOut(),
        theirs.LeaveOneGroupOut(),
        theirs.LeavePGroupsOut(2),
        theirs.PredefinedSplit(groups - 1),
        theirs.ShuffleSplit(3, random_state=seed),
        theirs.check_cv([(halves, ~halves), (~halves, halves), ([-1, 0, 0], [1])]),
    ][: None if seed < 4 else 6]:
        params = {"groups": groups} if "Group" in type(splitter).__name__ else {}
        plan = splitter_plan(splitter, y, y, params)
        for found, expected in zip(plan, splitter.split(y, y, **params), strict=True):
            assert all(np.array_equal(a, np.arange(rows)[b]) for a, b in zip(found, expected, strict=True))
