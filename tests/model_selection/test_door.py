"""Names, signatures, errors, printing and parallel runs."""

import inspect
import os
import re
import subprocess
import sys
import threading

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn import model_selection as theirs
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, get_scorer, get_scorer_names
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from foldwise import model_selection as ours
from foldwise import threads
from foldwise.engine import Engine
from tests.model_selection.compare import assert_equal, same, same_error

EIGHT = {"cross_validate", "cross_val_score", "cross_val_predict", "permutation_test_score"}
EIGHT |= {"GridSearchCV", "RandomizedSearchCV", "learning_curve", "validation_curve"}
TREE = DecisionTreeClassifier(max_depth=2, random_state=0)


def test_every_public_name_is_there():
    for name in (name for name in theirs.__all__ if not name.startswith("Halving")):
        assert name in ours.__all__
        assert (getattr(ours, name) is getattr(theirs, name)) == (name not in EIGHT)


@pytest.mark.parametrize("name", sorted(EIGHT))
def test_signatures(name):
    def described(door):
        parameters = inspect.signature(getattr(door, name)).parameters.values()
        return [(each.name, each.kind, repr(each.default)) for each in parameters]

    assert described(ours) == described(theirs)


def test_importing_is_light_and_halving_stays_behind_its_switch():
    program = """
import sys, sklearn.model_selection
before = set(sys.modules)
import foldwise.model_selection as ours
added = {name.partition(".")[0] for name in set(sys.modules) - before}
assert not added & {"pandas", "matplotlib", "skrub", "rich", "jinja2", "polars", "pyarrow"}, added
assert "foldwise.study" not in sys.modules
try:
    from foldwise.model_selection import HalvingGridSearchCV
except ImportError as error:
    print(error)
import sklearn.experimental.enable_halving_search_cv
assert ours.HalvingGridSearchCV is sklearn.model_selection.HalvingGridSearchCV
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "HalvingGridSearchCV is experimental" in run.stdout


@pytest.mark.parametrize(
    "fault",
    [
        {"estimator": "ridge"},
        {"estimator": Ridge},
        {"estimator": StandardScaler()},
        {"estimator": Ridge(alpha=-1)},
        {"X": np.full((90, 2), "text"), "error_score": "raise"},
        {"scoring": ["r2", "roc_auc"]},
        {"X": 3},
        {"y": [1, 2]},
        {"y": np.full(90, np.nan)},
        {"X": np.full((90, 2), np.inf)},
        {"groups": [1, 2], "cv": theirs.GroupKFold(2)},
        {"cv": 1},
        {"cv": 91},
        {"cv": "five"},
        {"cv": [([0, 1], [90])]},
        {"scoring": "r3"},
        {"scoring": []},
        {"scoring": ["r2", "r2"]},
        {"scoring": {"r2"}},
        {"scoring": {"a": ["r2"]}},
        {"scoring": accuracy_score},
        {"scoring": lambda model, X, y: "good"},
        {"scoring": "accuracy", "error_score": "raise"},
        {"scoring": "neg_log_loss", "error_score": "raise"},
        {"n_jobs": 0},
        {"n_jobs": 1.5},
        {"verbose": -1},
        {"params": {"colour": 1}},
        {"error_score": "ignore"},
        {"return_train_score": 1},
    ],
    ids=lambda fault: "-".join(fault),
)
def test_a_wrong_argument_raises_scikit_learns_error(fault, numbers):
    same_error(
        lambda door: door.cross_validate(**{"estimator": Ridge(), "X": numbers[0], "y": numbers[1], **fault})
    )


@pytest.mark.parametrize("task", ["numbers", "two", "three", "labels"])
def test_every_named_scorer(task, numbers, classes):
    X, y = numbers if task == "numbers" else classes
    y = {
        "numbers": abs(y) + 1,
        "two": y == 1,
        "labels": np.column_stack([y == 0, y != 1, X[:, 0] > 0]) * 1,
    }.get(task, y)
    model = DecisionTreeRegressor(max_depth=2, random_state=0) if task == "numbers" else TREE
    names = [
        name for name in get_scorer_names() if task != "numbers" or "'predict'" in repr(get_scorer(name))
    ]
    same(lambda door: door.cross_validate(model, X, y, cv=2, scoring=names))


def test_undefined_scores_warn_as_they_do_there(classes, numbers):
    scoring = ["precision_macro", "f1_macro", "balanced_accuracy", "matthews_corrcoef"]
    same(lambda door: door.cross_validate(DummyClassifier(), *classes, scoring=scoring))
    same(lambda door: door.cross_val_score(Ridge(), numbers[0][:6], numbers[1][:6], cv=door.LeaveOneOut()))


class Odd(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.full(len(X), np.nan)


class Abstains(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.where(X[:, 0] > 0, 1, 99)


def test_odd_predictions_are_for_the_scorer_to_judge(numbers, classes):
    same(lambda door: door.cross_val_score(Odd(), *numbers, error_score=-1))
    same(lambda door: door.cross_val_predict(Odd(), *numbers))
    same(lambda door: door.cross_validate(Abstains(), *classes, scoring=["accuracy", "f1_macro"]))
    same(lambda door: door.cross_val_score(KNeighborsClassifier(80), *classes))


@pytest.mark.parametrize("model", [Ridge(), DecisionTreeRegressor(random_state=0)], ids=repr)
def test_a_step_that_looks_at_all_its_rows_sees_each_side_alone(model, numbers):
    model = make_pipeline(FunctionTransformer(scale), model)
    same(lambda door: door.cross_validate(model, *numbers, return_train_score=True))


@pytest.mark.parametrize("shape", [(90, 1), (90, 2)])
def test_targets_in_columns(shape, numbers):
    X, y = numbers[0], np.resize(numbers[1], shape)
    for model in (Ridge(), DecisionTreeRegressor(random_state=0)):
        same(lambda door, model=model: door.cross_validate(model, X, y, return_train_score=True))
        same(lambda door, model=model: door.cross_val_predict(model, X, y))


def test_no_target_and_clusters(classes):
    model = KMeans(3, n_init=1, random_state=0)
    same(lambda door: door.cross_val_score(model, classes[0], cv=2))
    same(
        lambda door: door.cross_validate(
            model, *classes, cv=2, scoring=["rand_score", "v_measure_score", "f1"]
        )
    )


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_precomputed_neighbours_and_kernels(container, classes):
    X, y = classes
    distances = container(np.linalg.norm(X[:, None] - X, axis=2) + 1)
    neighbours = KNeighborsClassifier(metric="precomputed")
    same(lambda door: door.cross_validate(neighbours, distances, y, cv=2, return_train_score=True))
    search = {"estimator": SVC(kernel="precomputed"), "param_grid": {"C": [0.01, 1]}, "cv": 2}
    same(lambda door: door.cross_val_score(door.GridSearchCV(**search), X @ X.T, y, cv=2))


def test_routed_weights_reach_just_those_that_ask(numbers):
    weights = {"fitting": np.linspace(1, 9, 90), "scoring": np.linspace(9, 1, 90)}
    with sklearn.config_context(enable_metadata_routing=True):
        model = Ridge(alpha=50).set_fit_request(sample_weight="fitting")
        scoring = {
            "weighted": get_scorer("r2").set_score_request(sample_weight="scoring"),
            "median": get_scorer("neg_median_absolute_error").set_score_request(sample_weight="fitting"),
            "plain": get_scorer("r2").set_score_request(sample_weight=False),
        }
        given = {"scoring": scoring, "params": weights, "return_train_score": True}
        same(lambda door: door.cross_validate(model, *numbers, **given))
        same_error(lambda door: door.cross_validate(Ridge(), *numbers, params=weights))


@pytest.mark.parametrize("level", [1, 2, 3, 10])
def test_verbose_prints_the_same_lines(level, classes, capsys):
    def printed(door):
        door.GridSearchCV(TREE, {"max_depth": [1, 2]}, cv=2, verbose=level).fit(*classes)
        scoring = {"b": "accuracy", "a": lambda model, X, y: 1}
        door.cross_validate(TREE, *classes, cv=2, verbose=level, scoring=scoring, return_train_score=True)
        door.cross_val_score(TREE, *classes, cv=2, verbose=level)
        out, err = capsys.readouterr()
        return re.sub(r"time= *\S+", "", out), "[Parallel(n_jobs=1)]" in err

    assert printed(ours) == printed(theirs)


def thread(model, X, y):
    return threading.get_ident()


def process(model, X, y):
    return os.getpid()


def test_a_chosen_backend_runs_the_fits(classes):
    with joblib.parallel_config(backend="threading", n_jobs=2):
        assert threading.get_ident() not in ours.cross_val_score(TREE, *classes, scoring=thread)
        same(lambda door: door.GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}).fit(*classes))
    with joblib.parallel_config(backend="sequential"):
        assert set(ours.cross_val_score(TREE, *classes, scoring=thread, n_jobs=2)) == {threading.get_ident()}


def test_a_backend_of_processes(classes):
    expected = theirs.validation_curve(SVC(), *classes, param_name="C", param_range=[1, 2], cv=2)
    with joblib.parallel_config(backend="multiprocessing", n_jobs=2):
        assert os.getpid() not in ours.cross_val_score(TREE, *classes, scoring=process)
        assert_equal(
            ours.validation_curve(SVC(), *classes, param_name="C", param_range=[1, 2], cv=2), expected
        )


def test_n_jobs_comes_from_the_configuration(classes, monkeypatch):
    run, cores = Engine.run, []
    monkeypatch.setattr(threads, "cores", lambda: 4)
    monkeypatch.setattr(Engine, "run", lambda self, *a, **k: cores.append(self.cores) or run(self, *a, **k))
    expected = ours.cross_val_score(TREE, *classes)
    with joblib.parallel_config(n_jobs=2):
        assert_equal(ours.cross_val_score(TREE, *classes), expected)
    assert cores == [None, 2]


@pytest.mark.parametrize("scoring", [None, "neg_mean_squared_error", get_scorer("r2")], ids=str)
def test_shortcuts_serve_names_and_plain_scorers(scoring, numbers, served):
    model = make_pipeline(StandardScaler(), Ridge())
    params = {"ridge__sample_weight": np.linspace(1, 2, 90)}
    same(lambda door: door.cross_val_score(model, *numbers, scoring=scoring, params=params))
    assert len(served) == 1
    assert "refit" not in served[0]


def test_a_score_method_of_the_users_own_is_called(numbers):
    class Strict(Ridge):
        def score(self, X, y):
            return -1.0

    assert ours.cross_val_score(make_pipeline(StandardScaler(), Strict()), *numbers).tolist() == [-1] * 5


def test_a_generator_of_splits_survives_a_handover(numbers):
    model, splits = sklearn.linear_model.SGDRegressor(random_state=0), theirs.KFold(2).split
    same(
        lambda door: door.learning_curve(
            model, *numbers, cv=splits(numbers[0]), exploit_incremental_learning=True
        )
    )


def test_the_fits_draw_from_a_seeded_global_generator_in_the_same_order(classes):
    def search(door):
        np.random.seed(0)  # noqa: NPY002
        cv = door.StratifiedKFold(3, shuffle=True)
        return door.GridSearchCV(DecisionTreeClassifier(max_features=1), {"max_depth": [2, 3]}, cv=cv).fit(
            *classes
        )

    same(search)


def test_shuffles_that_change_no_target_tie_with_the_true_score(numbers, groups):
    X, y = numbers[0], np.sqrt(groups)
    *_, p = same(
        lambda door: door.permutation_test_score(
            Ridge(), X, y, groups=groups, cv=door.GroupKFold(3), n_permutations=5
        )
    )
    assert p == 1


@pytest.mark.parametrize("dtype", ["Int64", "boolean"])
def test_predictions_of_a_nullable_target(classes, dtype):
    y = pd.Series(classes[1] == 0).astype(dtype)
    same(lambda door: door.cross_val_predict(LogisticRegression(), classes[0], y))


def test_splits_that_overlap_keep_their_place(numbers):
    apart, overlapping = (range(20), range(20, 40)), (range(30), range(10, 40))
    same(lambda door: door.cross_val_score(Ridge(), *numbers, cv=[apart, overlapping, apart, overlapping]))


def test_rows_in_two_dimensions_get_scikit_learns_error(numbers):
    first = np.arange(len(numbers[0])) < 20
    same_error(lambda door: door.cross_val_score(Ridge(), *numbers, cv=[(np.where(first), np.where(~first))]))
