"""What every shortcut promises, checked on each in the same way. A new shortcut needs a case here."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from foldwise.engine import Engine
from foldwise.fitting import fit
from foldwise.plan import Blocks, Partition, Plan
from foldwise.shortcuts import SHORTCUTS, Declined, Refit, Shortcut
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

ROUNDING = 1e-8
SINGLE_PRECISION = 1e-4


def tall(X, random):
    return X * random.uniform(0.5, 3, X.shape[1]) + random.normal(size=X.shape[1])


def wide(X, random):
    return np.hstack([X, random.normal(size=(len(X), 4 * len(X)))])


def mixed(X, random):
    table = pd.DataFrame(np.where(random.random(X.shape) < 0.1, np.nan, X)).add_prefix("x")
    return table.assign(kind=random.choice(["a", "b", "c"], len(X)))


def texts(X, random):
    return [
        " ".join(f"word{round(value)}in{at}".replace("-", "") for at, value in enumerate(2 * row))
        for row in X
    ]


@dataclass(frozen=True)
class Case:
    shortcut: str
    model: Any
    grid: dict = field(default_factory=dict)
    table: Callable = tall
    weighs: bool = True
    serves_float32: bool = True  # or else may leave it to refitting, where rounding steers the real fit
    tolerance: float = ROUNDING  # more only for an iterative solver's own

    def __str__(self):
        return f"{self.shortcut}-{type(_last(self.model)).__name__}-{self.table.__name__}"


def _last(model):
    return model[-1] if isinstance(model, Pipeline) else model


def behind(prefix, model):
    return Pipeline([("prefix", prefix), ("model", model)])


def scaled(model):
    return behind(StandardScaler(), model)


COLUMNS = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore"), ["kind"]),
    remainder=make_pipeline(SimpleImputer(), StandardScaler()),
)
ALPHAS, SIZES = {"model__alpha": [0.03, 0.5]}, {"n_estimators": [1, 3]}
RIDGE = Case("moments", scaled(Ridge()), ALPHAS)
CASES = [
    RIDGE,
    Case("moments", behind(COLUMNS, Ridge()), table=mixed),
    Case("moments", LinearRegression()),
    Case("moments", scaled(ElasticNet()), ALPHAS, tolerance=1e-4),
    Case("moments", PLSRegression(), {"n_components": [1, 3]}, weighs=False),
    Case("moments", LinearDiscriminantAnalysis(), weighs=False),
    Case("moments", scaled(GaussianNB())),
    Case("wide ridge", scaled(Ridge()), ALPHAS, table=wide, serves_float32=False),
    Case("logistic", scaled(LogisticRegression()), {"model__C": [0.1, 1, 3]}, serves_float32=False),
    Case("forest sizes", ExtraTreesClassifier(random_state=0), SIZES),
    Case("boosting sizes", GradientBoostingRegressor(subsample=0.8, random_state=0), SIZES),
    Case("LightGBM sizes", LGBMClassifier(min_child_samples=3, verbose=-1), SIZES),
    Case("XGBoost sizes", XGBRegressor(subsample=0.8), SIZES),
    Case("neighbour counts", KNeighborsClassifier(weights="distance"), {"n_neighbors": [2, 5]}, weighs=False),
    Case("shared kernel", SVC(tol=1e-6), {"C": [0.3, 2]}, tolerance=1e-5),
    Case(
        "prefixes",
        behind(PolynomialFeatures(), DecisionTreeRegressor(random_state=0)),
        {"model__max_depth": [1, 2]},
    ),
    Case("prefixes", behind(TfidfVectorizer(), MultinomialNB()), ALPHAS, table=texts),
]


def folds(rows, random):
    return Partition(random.permutation(rows) % 3, 3)


def leave_one_out(rows, random):
    return Partition(np.arange(rows), rows)


def windows(rows, random):
    return Blocks(np.arange(rows) * 5 // rows, np.tri(3, 5, 1, dtype=bool), np.eye(3, 5, 2, dtype=bool))


def overlapping(rows, random):
    """Rows in any order and on both sides, with one training set that comes twice."""
    first, second = (random.permutation(rows)[: 2 * rows // 3] for _ in range(2))
    return [(train, random.permutation(rows)[:15]) for train in (first, second, first)]


def repeating(rows, random):
    return [(random.integers(rows, size=rows), random.integers(rows, size=15)) for _ in range(3)]


def repeats(rows, random):
    return Plan(tuple(Partition(random.permutation(rows) % 2, 2) for _ in range(2)), rows)


def request_for(case, plan=folds, *, weighted=False, dtype=np.float64, retarget=None):
    """Each case has a seed of its own for each plan, which draws the shape as well as the values."""
    random = np.random.default_rng(crc32(f"{case} {plan.__name__}".encode()))
    rows, columns = random.integers(70, 100), random.integers(3, 7)
    X = random.normal(size=(rows, columns))
    y = X @ random.normal(size=columns) + random.normal(size=rows)
    if is_classifier(case.model):
        y = y.argsort().argsort() * random.integers(2, 4) // rows
    X, cv = case.table(X, random), plan(rows, random)
    if dtype != np.float64:
        X = X.astype(dtype if isinstance(X, np.ndarray) else dict.fromkeys(X.select_dtypes(float), dtype))
    weight = random.uniform(0.2, 3, rows) if weighted else None
    request = make_request(
        case.model, X, retarget(y) if retarget else y, grid=case.grid, cv=cv, weight=weight
    )
    return replace(request, only=np.arange(0, rows, 20)) if plan is leave_one_out else request


def check_exact(case, shortcuts=SHORTCUTS, **options):
    request = request_for(case, **options)
    given = np.array(request.data.X, dtype=str)
    tolerance = max(case.tolerance, SINGLE_PRECISION if "dtype" in options else 0)
    assert_exact(request, case.shortcut, tolerance=tolerance, shortcuts=shortcuts)
    assert np.array_equal(np.array(request.data.X, dtype=str), given)


def check_no_leak(case, shortcuts=SHORTCUTS):
    honest = request_for(case)
    rows = honest.plan.validation(0)

    def retarget(y):
        y[rows] = (y[rows] + 1) % (y.max() + 1) if is_classifier(case.model) else 30 - 5 * y[rows]
        return y

    before, after = (
        Engine(1, shortcuts).run(each) for each in (honest, request_for(case, retarget=retarget))
    )
    assert before.served[case.shortcut] == after.served[case.shortcut] == before.answered.size
    own = next(honest.folds()).at
    for output, values in before.values.items():
        assert not np.array_equal(after.values[output], values)  # the other folds train on those rows
        np.testing.assert_allclose(after.values[output][:, own], values[:, own], rtol=ROUNDING, atol=ROUNDING)


def check_subclass(case, shortcuts=SHORTCUTS):
    """A subclass of the same name, whose `fit` must be the one that runs."""
    model, fits = clone(case.model), []
    part = model[0] if case.shortcut == "prefixes" else _last(model)
    method = "fit_transform" if hasattr(part, "vocabulary") else "fit"
    kind = type(part)

    def counted(self, *arguments, **options):
        fits.append(self)
        return getattr(kind, method)(self, *arguments, **options)

    part.__class__ = type(kind.__name__, (kind,), {method: counted})
    request = request_for(replace(case, model=model))
    Engine(1, shortcuts).run(request)
    # A leading step of any class may be fitted once for all candidates, but in each fold for real.
    assert len(fits) >= len(request.splits) * (1 if case.shortcut == "prefixes" else len(request.candidates))


def test_every_shortcut_has_a_case():
    assert {shortcut.name for shortcut in SHORTCUTS} - {Refit.name} == {case.shortcut for case in CASES}


@pytest.mark.parametrize("plan", [folds, leave_one_out, windows, overlapping, repeating, repeats])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_numbers_of_refitting(case, plan):
    check_exact(case, plan=plan)


@pytest.mark.parametrize("case", [case for case in CASES if case.weighs], ids=str)
def test_weights(case):
    check_exact(case, weighted=True)


@pytest.mark.parametrize("case", [case for case in CASES if case.table is not texts], ids=str)
def test_single_precision(case):
    if case.serves_float32:
        check_exact(case, dtype=np.float32)
    else:
        assert_like_refit(request_for(case, dtype=np.float32), tolerance=SINGLE_PRECISION)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_validation_targets_never_reach_their_own_predictions(case):
    check_no_leak(case)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_subclass_is_really_fitted(case):
    check_subclass(case)


@pytest.mark.parametrize("case", [case for case in CASES if case.shortcut != "prefixes"], ids=str)
def test_a_parameter_from_a_later_release_is_declined(case, monkeypatch):
    kind = type(_last(case.model))
    get_params = kind.get_params
    monkeypatch.setattr(kind, "get_params", lambda self, deep=True: {**get_params(self, deep), "novel": None})
    request = request_for(case)
    shortcut = next(each for each in SHORTCUTS if each.name == case.shortcut)
    with pytest.raises(Declined, match="novel"):
        shortcut.family(request.candidates[0], request)


@dataclass(frozen=True)
class Faulty(Shortcut):
    """Refitting, with one fault."""

    fault: str
    name = RIDGE.shortcut

    def family(self, candidate, request):
        return self.name

    def predict(self, state, tile):
        predictions = tile.blank()
        for fold in tile.folds():
            train = {"leaks": np.append(fold.train, fold.rows[0]), "drops repeats": np.unique(fold.train)}
            data = replace(tile.data, weight=None) if self.fault == "ignores weights" else tile.data
            for position, candidate in enumerate(tile.candidates):
                model = candidate.build()
                if self.fault == "takes subclasses":
                    model[-1].__class__ = Ridge
                fitted = fit(model, data, train.get(self.fault, fold.train))
                values = fitted.predict(data.X, fold.rows, tile.outputs)["predict"]
                predictions.write(
                    "predict", position, fold.at, values * (1 + 1e-7 * (self.fault == "is off"))
                )
        predictions.answered[:] = self.fault != "never answers"
        return predictions


@pytest.mark.parametrize(
    ("fault", "check", "options"),
    [
        ("is off", check_exact, {}),
        ("never answers", check_exact, {}),
        ("drops repeats", check_exact, {"plan": repeating}),
        ("ignores weights", check_exact, {"weighted": True}),
        ("leaks", check_no_leak, {}),
        ("takes subclasses", check_subclass, {}),
    ],
)
def test_the_checks_catch_a_wrong_shortcut(fault, check, options):
    check(RIDGE, (Faulty("none"), Refit()), **options)
    with pytest.raises(AssertionError):
        check(RIDGE, (Faulty(fault), Refit()), **options)
