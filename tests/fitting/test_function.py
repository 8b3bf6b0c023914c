from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

import foldwise as fw
from foldwise.fitting import Function
from tests.fitting.spies import LABELS, ROLES, VALUES, WEIGHT, X, ids, obeys, study

ONCE = {"cv": fw.kfold(3, repeats=1), "test": None}
WORDS = np.array(["b", "c", "a"])[np.arange(len(X)) % 3]


class Tensor:
    """As much of PyTorch's tensor as is needed to get its numbers out."""

    def __init__(self, values, attached=True):
        self.values, self.attached = values, attached

    def detach(self):
        return Tensor(self.values, attached=False)

    def numpy(self):
        assert not self.attached
        return self.values

    def is_floating_point(self):
        return True

    def cpu(self):
        return self

    double = cpu


def ridge(fold, alpha=1.0):
    return Ridge(alpha).fit(fold.X_train, fold.y_train, fold.weight_train).predict(fold.X_validation)


def logistic(fold):
    return LogisticRegression().fit(fold.X_train[:, 1:], fold.y_train).predict_proba(fold.X_validation[:, 1:])


@pytest.mark.parametrize("wrap", [np.array, list, pd.Series, pl.Series, Tensor, lambda v: v[:, None]])
def test_values_score_as_the_estimators_do(wrap):
    weighted = study(VALUES, weight=WEIGHT, **ONCE)
    result = weighted.run(lambda fold: wrap(ridge(fold)))
    assert result["rmse"].value == pytest.approx(weighted.run(Ridge())["rmse"].value)


@pytest.mark.parametrize(
    ("y", "wrap"),
    [
        (WORDS, np.array),
        (WORDS, lambda p: pd.DataFrame(p, columns=["a", "b", "c"])[["c", "a", "b"]]),
        (WORDS, lambda p: pl.DataFrame(p, schema=["a", "b", "c"])[["c", "a", "b"]]),
        (LABELS, lambda p: pd.DataFrame({"1": p[:, 1], "0": p[:, 0]})),
        (LABELS, lambda p: p[:, 1]),
        (LABELS == 1, lambda p: Tensor(p[:, 1:])),
    ],
)
def test_probabilities_imply_labels(y, wrap):
    metrics = ["log_loss", "accuracy"]
    ours = study(y, **ONCE).run(lambda fold: wrap(logistic(fold)), metrics)
    theirs = study(y, X[:, 1:], **ONCE).run(LogisticRegression(), metrics)
    assert [ours[name].value for name in metrics] == pytest.approx([theirs[name].value for name in metrics])


@pytest.mark.parametrize("y", [WORDS, LABELS, LABELS == 1, LABELS + 1.0])
def test_labels_alone(y):
    result = study(y, **ONCE).run(lambda fold: y[ids(fold.X_validation)].tolist())
    assert result["accuracy"].value == 1
    assert "log_loss" not in set(result.scores["metric"])


def test_several_labels():
    y = np.column_stack([LABELS, WORDS == "a"]).astype(int)
    result = study(y, **ONCE).run(lambda fold: 0.1 + 0.8 * y[ids(fold.X_validation)], ["accuracy", "roc_auc"])
    assert (result["accuracy"].value, result["roc_auc"].value) == (1, 1)


def test_a_series_is_matched_by_its_index():
    table = pd.DataFrame({"x": VALUES}, index=[f"row {i}" for i in range(len(X))])
    assert (
        study(VALUES, table, **ONCE).run(lambda fold: fold.X_validation["x"].sort_values())["rmse"].value == 0
    )


@pytest.mark.parametrize("roles", ROLES)
def test_what_a_fold_holds(roles):
    folds = []

    def model(fold):
        folds.append(fold)
        return np.full(len(fold.X_validation), "a")

    study(WORDS, seed=7, cv=3, test=None, **ROLES[roles]).run(model)
    assert len(folds) == 3
    for fold in folds:
        train, (kept, stop) = ids(fold.X_train), fold.stopping
        assert obeys(train, ids(fold.X_validation), ROLES[roles])
        assert obeys(train[kept], train[stop], ROLES[roles])
        assert (fold.seed, fold.classes.tolist(), fold.weight_train) == (7, ["a", "b", "c"], None)
        assert np.array_equal(fold.y_train, WORDS[train])
        assert len(fold._training.y) == len(fold._training.truth.values) == len(train)
        assert fold._training.table is None


def test_keyword_arguments_can_be_tuned():
    line = study(X[:, 1] * 3, **ONCE)
    tuned = line.run(fw.tune(Function(ridge), {"alpha": [1e4, 1e-3]}))
    assert tuned["rmse"].value == pytest.approx(line.run(partial(ridge, alpha=1e-3))["rmse"].value)


@pytest.mark.parametrize(
    ("y", "answer", "message"),
    [
        (VALUES, None, "returned None. Return a prediction for each row of fold.X_validation"),
        (VALUES, Ridge(), "returned a model. Return its predictions for fold.X_validation"),
        (VALUES, np.zeros(3), "returned 3 predictions for 80 rows. Return one array, with a prediction"),
        (VALUES, np.zeros((80, 2)), "returned the shape (80, 2). Return the shape (80,)"),
        (VALUES, [np.zeros(50), np.zeros(30)], "returned pieces of different lengths. Join them"),
        (VALUES, [np.nan] * 80, "returned missing values. Return a prediction for every row"),
        (VALUES, ["high"] * 80, 'returned "high". Return numbers'),
        (WORDS, [2] * 80, 'returned "2", where the classes are "a", "b" and "c". Return those labels, or'),
        (
            WORDS,
            np.ones((80, 2)),
            "(80, 2) for 3 classes. Return labels, or probabilities of the shape (80, 3)",
        ),
        (
            WORDS,
            np.full((80, 3), -2.5),
            "returned -2.5 as a probability. Turn scores into probabilities first",
        ),
        (WORDS, np.full((80, 3), 0.5), "probabilities that sum to 1.5 in a row. Make each row sum to 1"),
    ],
)
def test_a_wrong_answer_is_named(y, answer, message):
    with pytest.raises(fw.FitError) as error:
        study(y, **ONCE).run(lambda fold: answer)
    assert message in str(error.value)
