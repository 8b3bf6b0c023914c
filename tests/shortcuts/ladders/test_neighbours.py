import numpy as np
import pandas as pd
import pytest
import sklearn.model_selection
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import foldwise.model_selection
from foldwise.engine import Engine
from foldwise.shortcuts.ladders import neighbours
from tests.shortcuts.ladders.tables import assert_declined, table
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

GRID = {"n_neighbors": [9, 1, 2, 4], "weights": ["uniform", "distance"]}
SEARCHES = [
    {},
    {"algorithm": "ball_tree", "leaf_size": 3},
    {"algorithm": "brute"},
    {"algorithm": "brute", "p": 1},
    {"metric": "cosine"},
]


def counts(model, X, y, grid=GRID):
    return make_request(model, X, y, grid=grid, cv=2)


@pytest.mark.parametrize("settings", SEARCHES, ids=str)
@pytest.mark.parametrize("digits", [0, 1, 15])
@pytest.mark.parametrize(("kind", "classes"), [(KNeighborsClassifier, 3), (KNeighborsRegressor, None)])
def test_with_many_ties_a_few_and_none(kind, classes, digits, settings):
    X, y = table(classes, rows=160, columns=3)
    assert_exact(counts(kind(**settings), X.round(digits), y), "neighbour counts")


@pytest.mark.parametrize("container", [pd.DataFrame, sparse.csr_array, np.float32])
@pytest.mark.parametrize("columns", [15, 16])
def test_binary_features(container, columns):
    X, y = table(2, columns=columns)
    assert_exact(counts(KNeighborsClassifier(), container((X > 0) * 1.0), y), "neighbour counts")


def test_ties_would_change_the_answer_without_their_guard(monkeypatch):
    monkeypatch.setattr(neighbours, "_contested", lambda distances, *_: np.zeros(distances.shape, bool))
    X, y = table(2)
    with pytest.raises(AssertionError, match="Not equal"):
        assert_like_refit(counts(KNeighborsClassifier(), (X > 0) * 1.0, y))


def test_copies_with_one_target_need_no_second_search(monkeypatch):
    monkeypatch.setattr(KNeighborsRegressor, "predict", lambda *_: pytest.fail("searched again"))
    X, y = (np.repeat(each, 2, axis=0) for each in table())
    found = Engine(1).run(counts(KNeighborsRegressor(), X, y))
    assert found.served == {"neighbour counts": 16}


def test_several_outputs():
    X, y = table()
    assert_exact(counts(KNeighborsRegressor(), X.round(1), np.column_stack([y, X[:, 3]])), "neighbour counts")


def test_a_class_that_a_fold_never_saw():
    X, y = table(3)
    cv = [(np.flatnonzero(y != 0), np.flatnonzero(y == 0))]
    request = make_request(KNeighborsClassifier(), X, np.array(["a", "b", "c"])[y], grid=GRID, cv=cv)
    assert_exact(request, "neighbour counts")


def test_counts_from_half_of_the_rows_on_are_left_to_the_model():
    found = assert_like_refit(counts(KNeighborsRegressor(), *table(), {"n_neighbors": [1, 21, 22, 46]}))
    assert found.served == {"neighbour counts": 4, "refit": 4}
    assert set(found.failures) == {(3, 0), (3, 1)}


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"weights": np.exp}, "weights is neither"),
        ({"metric": "nan_euclidean"}, "the metric is"),
        ({"metric": "no such metric"}, "no such metric"),
    ],
)
def test_declined(settings, reason):
    assert_declined(counts(KNeighborsRegressor(**settings), *table(), {"n_neighbors": [1, 2]}), reason)


def test_training_scores_by_cosine_are_scikit_learns():
    X, y = np.random.default_rng(0).normal(size=(120, 3)).round(), np.arange(120.0)
    model, grid = KNeighborsRegressor(metric="cosine", weights="distance"), {"n_neighbors": [1, 3]}
    ours, theirs = (
        door.GridSearchCV(model, grid, cv=2, return_train_score=True)
        .fit(X, y)
        .cv_results_["mean_train_score"]
        for door in (foldwise.model_selection, sklearn.model_selection)
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-12)
