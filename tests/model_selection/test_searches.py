import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn import model_selection as theirs
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from foldwise import model_selection as ours
from tests.model_selection.compare import assert_equal, same, same_error

GRID = {"alpha": [0.01, 1, 30]}


class Recorder:
    """A callback that notes the tasks which end."""

    def __init__(self):
        self.tasks = []

    def setup(self, estimator, context): ...

    def teardown(self, estimator, context): ...

    def on_fit_task_begin(self, estimator, context): ...

    def on_fit_task_end(self, estimator, context):
        self.tasks.append(context.task_name)


def test_a_search_clones_pickles_and_sits_in_a_pipeline(numbers, served):
    search = ours.GridSearchCV(Ridge(), GRID)
    assert isinstance(search, theirs.GridSearchCV)
    assert isinstance(ours.RandomizedSearchCV(Ridge(), GRID), theirs.RandomizedSearchCV)
    model = pickle.loads(pickle.dumps(clone(make_pipeline(StandardScaler(), search)).fit(*numbers)))
    expected = make_pipeline(StandardScaler(), theirs.GridSearchCV(Ridge(), GRID)).fit(*numbers)
    assert (type(model[-1]), len(served)) == (ours.GridSearchCV, 1)
    assert_equal(model.predict(numbers[0]), expected.predict(numbers[0]))


def test_a_grid_of_models_that_answer_in_different_ways(classes):
    X, y = classes[0], classes[1] == 0
    model = Pipeline([("scale", StandardScaler()), ("model", "passthrough")])
    grid = [
        {"model": [SVC(), GaussianNB()], "scale": [StandardScaler(), None]},
        {"model": [LogisticRegression()], "model__C": [0.01, -1]},
    ]
    given = {"scoring": ["roc_auc", "f1"], "refit": "roc_auc", "cv": theirs.StratifiedKFold(2)}
    same(lambda door: door.GridSearchCV(model, grid, **given).fit(X, y))


def test_a_scorer_that_names_its_metrics_and_a_refit_that_chooses(numbers):
    def scoring(model, X, y):
        return {"rows": len(X), "r2": model.score(X, y)}

    given = {"scoring": scoring, "refit": lambda results: 1, "return_train_score": True, "error_score": 0}
    same(lambda door: door.GridSearchCV(Ridge(), {"alpha": [-1, 1, 2]}, **given).fit(*numbers))


@pytest.mark.parametrize(
    "fault",
    [
        {"param_grid": {"alpha": 1}},
        {"param_grid": {"beta": [1]}},
        {"param_grid": []},
        {"param_grid": "alpha"},
        {"param_grid": {"alpha": [-1]}},
        {"scoring": ["r2", "neg_max_error"]},
        {"scoring": lambda model, X, y: {"a": 1}},
        {"refit": lambda results: 3},
        {"refit": None},
    ],
    ids=lambda fault: "-".join(fault),
)
def test_a_wrong_argument_raises_scikit_learns_error(fault, numbers):
    same_error(
        lambda door: door.GridSearchCV(**{"estimator": Ridge(), "param_grid": GRID, **fault}).fit(*numbers)
    )


def test_a_subclass_that_changes_the_procedure_is_obeyed(numbers):
    class FirstOnly(ours.GridSearchCV):
        def _run_search(self, evaluate):
            evaluate([{"alpha": 7}])

    assert FirstOnly(Ridge(), GRID).fit(*numbers).cv_results_["params"] == [{"alpha": 7}]


def test_callbacks_hear_of_every_fit(classes):
    def heard(door):
        on_search, on_model = Recorder(), Recorder()
        search = door.GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2).set_callbacks(on_search)
        door.cross_val_score(search, *classes, cv=2)
        door.cross_val_score(
            make_pipeline(StandardScaler(), LogisticRegression().set_callbacks(on_model)), *classes
        )
        return on_search.tasks, on_model.tasks

    assert all(same(heard))


NESTED = {
    "grid": lambda door: door.GridSearchCV(Ridge(), GRID, cv=3),
    "repeated": lambda door: door.GridSearchCV(
        Ridge(), GRID, cv=theirs.RepeatedKFold(n_splits=2, n_repeats=2, random_state=np.random.RandomState(0))
    ),
    "metrics": lambda door: door.GridSearchCV(
        Ridge(), GRID, scoring=["r2", "neg_max_error"], refit="neg_max_error"
    ),
    "failing": lambda door: door.GridSearchCV(Ridge(), {"alpha": [-1, 1, 9]}, cv=2),
    "random": lambda door: door.RandomizedSearchCV(
        Ridge(), {"alpha": stats.expon()}, n_iter=3, random_state=0
    ),
}


@pytest.mark.parametrize("name", NESTED)
@pytest.mark.parametrize("inner", [ours, theirs], ids=["ours", "theirs"])
def test_a_cross_validated_search_is_two_requests(name, inner, numbers, served):
    same(lambda door: door.cross_val_score(NESTED[name](inner if door is ours else theirs), *numbers, cv=3))
    assert len(served) == 2


def test_searches_that_are_fitted_whole(numbers):
    unscorable = {"estimator": KNeighborsRegressor(), "param_grid": {"n_neighbors": [3, 50]}, "cv": 2}
    same(lambda door: door.cross_val_score(door.GridSearchCV(**unscorable), *numbers, cv=3))
    same(lambda door: door.cross_val_score(door.GridSearchCV(Ridge(), GRID, refit=False), *numbers, cv=2))
    same(
        lambda door: door.cross_validate(
            door.GridSearchCV(Ridge(), GRID), *numbers, cv=2, return_estimator=True
        )
    )
    same_error(lambda door: door.cross_val_score(door.GridSearchCV(Ridge(), {"alpha": [-1]}), *numbers))
    same_error(
        lambda door: door.cross_val_score(
            door.GridSearchCV(Ridge(), {"alpha": [1, -1]}, error_score="raise"), *numbers
        )
    )
