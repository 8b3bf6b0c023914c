"""Every workload, with its target: scikit-learn's time over ours."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, Ridge
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    TimeSeriesSplit,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from benchmarks.speed.jobs import CrossValidation, Nested, Permutations, Search


class Workload(NamedTuple):
    key: str  # what filters match
    title: str
    target: float
    make: Callable  # from `Tables` to a job
    specialists: tuple[str, ...] = ()
    most_fits: float = np.inf  # the job may take as long as this many fits on all rows


def _job(model, table, folds, *, kind=None, prefix=None, **grid):
    """`folds` shuffled folds, stratified for classes, of a model behind `prefix` or else a scaler."""
    X, y = table
    cv = (StratifiedKFold if y.dtype.kind == "i" else KFold)(folds, shuffle=True, random_state=0)
    pipeline = Pipeline([("prepare", prefix or StandardScaler()), ("model", model)])
    if not grid:
        return (kind or CrossValidation)(pipeline, X, y, cv)
    ((name, values),) = grid.items()
    return (kind or Search)(pipeline, X, y, cv, name=f"model__{name}", values=np.asarray(values).tolist())


def _ridge(table, cv, scoring=None):
    return CrossValidation(make_pipeline(StandardScaler(), Ridge()), *table, cv, scoring)


def _mixed(model, table, folds, **grid):
    columns = table[0].columns
    prefix = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), [c for c in columns if c.startswith("number")]),
        (OneHotEncoder(handle_unknown="ignore"), [c for c in columns if c.startswith("text")]),
    )
    return _job(model, table, folds, prefix=prefix, **grid)


def _iris(tables):
    scoring = ["accuracy", "balanced_accuracy", "f1_macro", "neg_log_loss", "roc_auc_ovr"]
    cv = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    return CrossValidation(make_pipeline(StandardScaler(), GaussianNB()), *tables.iris(), cv, scoring)


def _trees(path, size, rows, settings, tables, *, search):
    module, _, name = path.rpartition(".")
    model = getattr(import_module(module), name)(random_state=0, **settings)
    job = (model, *tables.classification(rows, 20), StratifiedKFold(5, shuffle=True, random_state=0))
    return Search(*job, name=size, values=[20, 40, 60, 80, 100]) if search else CrossValidation(*job)


_TREES = {
    "Forest": ("sklearn.ensemble.RandomForestClassifier", "n_estimators", 2_000, {}),
    "HistGradientBoosting": ("sklearn.ensemble.HistGradientBoostingClassifier", "max_iter", 10_000, {}),
    "LightGBM": ("lightgbm.LGBMClassifier", "n_estimators", 10_000, {"verbose": -1}),
    "XGBoost": ("xgboost.XGBClassifier", "n_estimators", 10_000, {}),
}

WORKLOADS = (
    Workload(
        "ridge-folds",
        "Ridge, 10 folds",
        12,
        lambda t: _job(Ridge(), t.regression(100_000, 100), 10),
        ("cvmatrix",),
        most_fits=1,
    ),
    Workload(
        "ridge-alphas",
        "Ridge, 30 alphas x 10 folds",
        200,
        lambda t: _job(Ridge(), t.regression(20_000, 100), 10, alpha=np.logspace(-2, 4, 30)),
        ("RidgeCV",),
    ),
    Workload(
        "ridge-nested",
        "Ridge, nested 5 x 5, 10 alphas",
        50,
        lambda t: _job(Ridge(), t.regression(20_000, 100), 5, kind=Nested, alpha=np.logspace(-2, 4, 10)),
    ),
    Workload(
        "ridge-loo",
        "Ridge, leave-one-out",
        300,
        lambda t: _ridge(t.regression(2_000, 20), LeaveOneOut(), "neg_mean_squared_error"),
    ),
    Workload(
        "ridge-windows",
        "Ridge, 20 expanding windows",
        15,
        lambda t: _ridge(t.regression(100_000, 100), TimeSeriesSplit(20)),
    ),
    Workload(
        "ridge-permutations",
        "Ridge, 200 permutations x 5 folds",
        75,
        lambda t: _job(Ridge(), t.regression(5_000, 50), 5, kind=partial(Permutations, count=200)),
    ),
    Workload(
        "ridge-wide",
        "Wide Ridge, 20 alphas x 10 folds",
        15,
        lambda t: _job(Ridge(), t.regression(300, 5_000), 10, alpha=np.logspace(-1, 5, 20)),
    ),
    Workload(
        "ridge-mixed",
        "Impute, scale, one-hot, Ridge, 10 folds",
        10,
        lambda t: _mixed(Ridge(), t.mixed(100_000), 10),
    ),
    Workload(
        "lasso",
        "Lasso, 20 alphas x 10 folds",
        80,
        lambda t: _job(Lasso(), t.regression(20_000, 100), 10, alpha=np.logspace(-3, -0.5, 20)),
        ("LassoCV",),
    ),
    Workload(
        "elastic-net",
        "ElasticNet, 20 alphas x 10 folds",
        80,
        lambda t: _job(ElasticNet(), t.regression(20_000, 100), 10, alpha=np.logspace(-3, -0.5, 20)),
        ("ElasticNetCV",),
    ),
    Workload(
        "pls",
        "PLS, 15 component counts x 10 folds",
        150,
        lambda t: _job(PLSRegression(), t.regression(10_000, 100), 10, n_components=range(1, 16)),
        ("ikpls",),
    ),
    Workload(
        "lda",
        "LDA, 10 folds",
        30,
        lambda t: _job(LinearDiscriminantAnalysis(), t.classification(100_000, 50), 10),
    ),
    Workload(
        "bayes", "GaussianNB, 10 folds", 10, lambda t: _job(GaussianNB(), t.classification(100_000, 50), 10)
    ),
    Workload(
        "logistic-folds",
        "Logistic, 10 folds",
        2.5,
        lambda t: _job(LogisticRegression(), t.classification(50_000, 50), 10),
    ),
    Workload(
        "logistic-grid",
        "Logistic, 10 values of C x 10 folds",
        4,
        lambda t: _job(LogisticRegression(), t.classification(50_000, 50), 10, C=np.logspace(-4, 2, 10)),
        ("LogisticRegressionCV",),
    ),
    Workload(
        "neighbours",
        "Neighbours, 15 values of k x 5 folds",
        8,
        lambda t: _job(KNeighborsClassifier(), t.classification(8_000, 20), 5, n_neighbors=range(1, 31, 2)),
    ),
    Workload(
        "svc",
        "SVC, 6 values of C x 5 folds",
        2.2,
        lambda t: _job(SVC(), t.classification(3_000, 50), 5, C=np.logspace(-1, 1.5, 6)),
    ),
    Workload(
        "columns-logistic",
        "ColumnTransformer, logistic, 8 values of C x 5 folds",
        4,
        lambda t: _mixed(LogisticRegression(), t.mixed(30_000, classes=True), 5, C=np.logspace(-3, 2, 8)),
        ("dask-ml", "memory="),
    ),
    Workload(
        "tfidf-logistic",
        "TF-IDF, logistic, 6 values of C x 5 folds",
        4,
        lambda t: _job(
            LogisticRegression(), t.texts(6_000), 5, prefix=TfidfVectorizer(), C=np.logspace(-1, 1.5, 6)
        ),
        ("dask-ml",),
    ),
    *(
        Workload(f"{name.lower()}-sizes", f"{name}, 5 sizes x 5 folds", 2.5, partial(_trees, *t, search=True))
        for name, t in _TREES.items()
    ),
    *(
        Workload(f"{name.lower()}-folds", f"{name}, 5 folds", 1, partial(_trees, *t, search=False))
        for name, t in _TREES.items()
    ),
    Workload("iris", "Iris, GaussianNB, 10 x 10 folds, 5 metrics", 10, _iris),
)
