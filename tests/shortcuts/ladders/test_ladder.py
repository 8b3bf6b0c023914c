from dataclasses import replace

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import ensemble, neighbors, svm
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from foldwise.shortcuts import SHORTCUTS, claims
from foldwise.shortcuts.ladders.ladder import Ladder
from tests.shortcuts.ladders.tables import assert_declined, table
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

LADDERS = [shortcut for shortcut in SHORTCUTS if isinstance(shortcut, Ladder)]
KNOWN = {name: known for ladder in LADDERS for name, known in ladder.known.items()}
FOREST = RandomForestRegressor(random_state=0)


@pytest.mark.parametrize("path", KNOWN)
def test_every_parameter_of_a_claimed_class_is_known(path):
    name = path.partition(".")[2]
    (kind,) = (
        getattr(each, name) for each in (ensemble, neighbors, svm, lightgbm, xgboost) if hasattr(each, name)
    )
    assert kind().get_params().keys() <= KNOWN[path]


def test_each_setting_of_the_other_parameters_is_one_family():
    grid = {"n_estimators": [3, 1, 2], "max_features": [1, 1.0]}
    request = make_request(FOREST, *table(), grid=grid, cv=2)
    families = [claim.tile.candidates.tolist() for claim in claims(request, request.whole, LADDERS, set())]
    assert families == [[0, 1, 2], [3, 4, 5]]
    assert_exact(request, "forest sizes")


def test_a_grid_without_sizes_has_nothing_to_share():
    request = make_request(FOREST, *table(), grid={"n_estimators": [2], "max_depth": [1, 2]}, cv=2)
    assert_declined(request, "no other to share")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("bad", [0, -1, 2.0, "2", None])
@pytest.mark.parametrize(
    ("model", "name", "ladder"),
    [(FOREST, "n_estimators", "forest sizes"), (KNeighborsRegressor(), "n_neighbors", "neighbour counts")],
)
def test_a_bad_rung_gets_the_models_own_error(model, name, ladder, bad):
    found = assert_like_refit(make_request(model, *table(), grid={name: [bad, 1, 3]}, cv=2))
    assert set(found.failures) == {(0, 0), (0, 1)}
    assert found.served[ladder] == 4


@pytest.mark.parametrize(
    ("model", "grid", "ladder"),
    [
        (FOREST, {"n_estimators": [1, 3]}, "forest sizes"),
        (KNeighborsRegressor(), {"n_neighbors": [1, 3]}, "neighbour counts"),
        (SVR(tol=1e-6), {"C": [0.1, 1]}, "shared kernel"),
    ],
)
def test_permuted_targets(model, grid, ladder):
    request = make_request(model, *table(), grid=grid, cv=2)
    shuffles = [None, *(lambda seed=seed: np.random.default_rng(seed).permutation(90) for seed in (1, 2))]
    candidates = tuple(each.vary({}, shuffle) for shuffle in shuffles for each in request.candidates)
    assert_exact(replace(request, candidates=candidates), ladder, tolerance=1e-5)


def test_a_prefix_hands_its_rows_to_a_ladder(monkeypatch):
    searches, search = [], KNeighborsRegressor.kneighbors
    monkeypatch.setattr(
        KNeighborsRegressor, "kneighbors", lambda *a, **k: searches.append(1) or search(*a, **k)
    )
    model = make_pipeline(StandardScaler(), KNeighborsRegressor())
    assert_like_refit(
        make_request(model, *table(), grid={"kneighborsregressor__n_neighbors": [1, 2, 3]}, cv=2)
    )
    assert len(searches) == 2 + 3 * 2  # ours, and the oracle's
