"""A spy at each step of a pipeline checks what it was fitted on against every row that it is scored on."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import foldwise as fw
from tests.samples import panel

TABLE = panel(shops=10, days=40)
LOG = []


class Spy(TransformerMixin, RegressorMixin, BaseEstimator):
    def __init__(self, knob=0):
        self.knob = knob

    def fit(self, X, y):
        self.rows_ = X["row"].to_numpy()
        return self

    def transform(self, X):
        # The rows that it was fitted on come back for the training score.
        LOG.append((self.rows_, np.setdiff1d(X["row"], self.rows_)))
        return X

    def predict(self, X):
        return self.transform(X)["x"].to_numpy() + self.knob


MODEL = make_pipeline(Spy(), Spy())
GRID = {"spy-2__knob": [0, 1, 2]}
PROCEDURES = {
    "run": lambda study: study.run(MODEL),
    "compare": lambda study: study.compare({"a": MODEL, "b": Spy(1)}),
    "tune": lambda study: study.run(fw.tune(MODEL, GRID)),
    "race": lambda study: study.run(fw.tune(MODEL, GRID, race=True)),
    "search": lambda study: study.run(GridSearchCV(MODEL, GRID, cv=2)),
    "test": lambda study: study.test(fw.tune(MODEL, GRID)),
    "learning_curve": lambda study: study.learning_curve(fw.tune(MODEL, GRID), sizes=[0.7]),
    "validation_curve": lambda study: study.validation_curve(MODEL, "spy-2__knob", [0, 1]),
    "permutation_test": lambda study: study.permutation_test(MODEL, n=2),
}


def leaks(procedure, roles, judged_by):
    LOG.clear()
    cv = None if "time" in roles else fw.kfold(4, repeats=1)
    study = fw.Study(TABLE, "y", test=0.2, cv=cv, infer=False, n_jobs=1, **roles)
    PROCEDURES[procedure](study)
    scored = [(TABLE.iloc[fitted], TABLE.iloc[held]) for fitted, held in LOG if len(held)]
    assert len(scored) >= 4
    found = set()
    for fitted, held in scored:
        touched = fitted["row"] if procedure == "test" else [*fitted["row"], *held["row"]]
        if np.isin(touched, study.test_rows).any():
            found.add("test")
        if "group" in judged_by and fitted["shop"].isin(held["shop"]).any():
            found.add("group")
        if "time" in judged_by and fitted["day"].max() + judged_by["horizon"] > held["day"].min():
            found.add("time")
    return found


@pytest.mark.parametrize("procedure", PROCEDURES)
@pytest.mark.parametrize(
    "roles",
    [{"group": "shop"}, {"time": "day", "horizon": 2}, {"group": "shop", "time": "day", "horizon": 2}],
)
def test_no_step_sees_a_group_or_a_later_time_of_the_rows_that_score_it(procedure, roles):
    assert leaks(procedure, roles, judged_by=roles) == set()


def test_the_spy_catches_plain_folds():
    assert leaks("run", {}, judged_by={"group": "shop", "time": "day", "horizon": 2}) == {"group", "time"}
