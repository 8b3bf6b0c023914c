import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, ShuffleSplit

import foldwise as fw
from tests.samples import panel

TABLE = panel(shops=3, days=10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "yy"}, 'There is no column "yy" for target. Did you mean "y"?'),
        ({"drop": ["x", "dya"]}, 'There is no column "dya" for drop. Did you mean "day"?'),
        (
            {"target": np.arange(7.0)},
            "The target has 7 values and the data has 30 rows. Pass one value for each",
        ),
        ({"group": ["a", "b"] * 4}, "The group has 8 values and the data has 30 rows."),
        ({"target": np.ones(30)}, 'The target is "1.0" in every row, so there is nothing to predict.'),
        ({"target": np.full(30, np.nan)}, "The target is missing in every row."),
        ({"target": np.r_[np.inf, np.arange(29)]}, "The target is infinite at row positions 0."),
        ({"target": [f"t{i}" for i in range(30)]}, "30 different values in 30 rows"),
        ({"target": ["a", 1] * 15}, "Make it all numbers, all booleans or all text."),
        ({"target": TABLE["y"][::-1]}, 'at position 0 it has "29" where the table has "0"'),
        ({"group": "shop", "cv": 5}, 'Cannot make 5 folds from 3 groups in "shop". Use cv=3'),
        ({"cv": 31}, "Cannot make 31 folds from 30 rows."),
        ({"cv": fw.kfold(5, repeats=10**9)}, "Cannot make 1,000,000,000 repeats of 30 rows"),
        ({"cv": ShuffleSplit(10**9)}, "ShuffleSplit makes 1,000,000,000 splits, and the limit is"),
        ({"weight": "x"}, "Weights are finite numbers, 0 or more."),
        ({"horizon": 3}, 'horizon="3" needs an order in time.'),
        ({"drop": ["row", "shop", "day", "x"]}, "No features are left"),
        ({"task": "ranking"}, 'There is no task "ranking".'),
        ({"positive": 1}, "needs a target of exactly two classes"),
        (
            {"target": TABLE["y"] > 0, "positive": "yes"},
            'There is no class "yes" for positive. Use "False" or',
        ),
        ({"target": TABLE["y"] > 0, "positive": np.arange(2)}, 'There is no class "[0 1]" for positive.'),
        ({"target": []}, "The target is an empty list."),
        ({"target": dict(enumerate(range(30)))}, "The target is a dict. Pass a column's name, or an array."),
        ({"target": set(range(30))}, "The target is a set."),
        ({"target": [["a"], ["a", "b"]] * 15}, "for several labels, a column of 0 and 1 for each."),
        ({"target": np.zeros((30, 2, 2))}, "The rows of the target are not single values"),
        ({"target": np.c_[np.arange(30) % 2, np.zeros(30, int)]}, 'The target "1" is "0" in every row'),
        ({"target": TABLE["y"].set_axis(pd.array([None, *range(1, 30)]))}, 'at position 0 it has "<NA>"'),
        ({"drop": [["x"]]}, "drop is given a list. Give the name of a column."),
        ({"weight": pd.date_range("2024", periods=30)}, "Weights are finite numbers, 0 or more."),
        (
            {"weight": TABLE["shop"] == TABLE["shop"][0], "group": "shop"},
            "folds trains on has a weight of 0.",
        ),
        ({"weight": TABLE["day"] > 5, "time": "day"}, "folds trains on has a weight of 0."),
        ({"weight": TABLE["day"] < 5, "time": "day", "test": 0.2}, "of the test set has a weight of 0."),
        ({"cv": fw.spatial(TABLE["x"][::-1], "day", size=1)}, "The index of the x coordinate does not match"),
        (
            {"cv": PredefinedSplit([0, 1] * 9)},
            "PredefinedSplit has 18 fold numbers, and the data has 30 rows.",
        ),
        ({"cv": fw.Study(TABLE[::-1], "y", infer=False).plan}, "was made for these rows in another order"),
        ({"data": TABLE[[]], "target": TABLE["y"]}, "The data has no columns."),
        ({"seed": None}, "The seed is None."),
        ({"n_jobs": 0}, "Cannot work on 0 cores."),
        ({"data": TABLE[:0]}, "The data has 0 rows."),
        ({"data": "table.csv"}, "Read it with fw.read_table first."),
        ({"data": pl.LazyFrame({"y": [1, 2]})}, "The data is a LazyFrame."),
        ({"data": TABLE.to_numpy()}, 'target names the column "y", but a ndarray has no named columns.'),
        ({"data": TABLE[["x", "x", "y"]]}, 'Several columns are called "x".'),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(fw.InputError, match=re.escape(message)):
        fw.Study(**{"data": TABLE, "target": "y", **arguments})


def test_a_model_for_another_task():
    with pytest.raises(
        fw.InputError, match="LogisticRegression is a classifier, and the target is for regression"
    ):
        fw.Study(TABLE, "y").run(LogisticRegression())


def test_a_failed_fit_names_its_fold_and_its_cause():
    table = TABLE.assign(x=TABLE["x"].mask(TABLE["row"] == 0))
    study = fw.Study(
        table, "y", cv=[(np.arange(1, 20), np.arange(20, 30)), (np.arange(20), np.arange(25, 30))]
    )
    with pytest.raises(
        fw.FitError, match=r"failed to fit in fold \d.*: ValueError: Input X contains NaN"
    ) as caught:
        study.run(Ridge())
    assert isinstance(caught.value.__cause__, ValueError)


@pytest.mark.parametrize("table", [TABLE, pl.from_pandas(TABLE)])
@pytest.mark.parametrize(("names", "left"), [("y", ["x"]), (["y"], ["x"]), (["x", "y"], [])])
def test_a_tables_own_columns_as_the_target_are_no_features(table, names, left):
    assert list(fw.Study(table, table[names]).data.X.columns) == ["row", "shop", "day", *left]


def test_names_are_found_in_any_letter_case():
    assert list(fw.Study(TABLE, " Y", group="SHOP").data.X) == ["row", "day", "x"]


@pytest.mark.parametrize(
    ("labels", "positive"),
    [([0, 1, 1], 1), ([-1, 1, 1], 1), ([False, True, True], True), (["a", "b", "b"], "a"), ([2, 1, 1], 2)],
)
@pytest.mark.parametrize("dtype", [None, "category"])
def test_the_positive_class(labels, positive, dtype):
    truth = fw.Study(TABLE, pd.Series(labels * 10, dtype=dtype)).data.truth
    assert truth.classes[truth.positive] == positive


def test_a_function_must_give_one_kind_of_answer():
    def fickle(fold):
        rows = len(fold.X_validation)
        return np.full((rows, 2), 0.5) if 0 in fold.X_train["row"].to_numpy() else np.zeros(rows, bool)

    with pytest.raises(fw.FitError, match="probabilities in some folds and labels in others"):
        fw.Study(TABLE, TABLE["y"] > 0).run(fickle)


def test_a_text_column_that_a_model_cannot_take_is_named():
    with pytest.raises(
        fw.FitError, match='Encode "plan" in a pipeline, or leave text columns out with drop='
    ):
        fw.Study(TABLE.assign(plan=["basic", "plus"] * 15), "y").run(Ridge())


def test_a_failure_names_the_value_that_was_tried():
    with pytest.raises(fw.FitError, match="The model with alpha=-1 failed to fit"):
        fw.Study(TABLE, "y").validation_curve(Ridge(), "alpha", [1, -1])
