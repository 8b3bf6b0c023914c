import re

import numpy as np
import polars as pl
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier

import foldwise as fw
from tests.samples import panel

TABLE = panel(days=10).drop(columns="row")
LABELS = np.array(["no way", "yes", "-"])[np.digitize(TABLE["y"], [0, 1])]


def same(one, other):
    assert list(one.estimates) == list(other.estimates)
    for name, score in one.estimates.items():
        assert (score.value, score.low, score.high, *score.folds) == pytest.approx(
            (other[name].value, other[name].low, other[name].high, *other[name].folds)
        )


@pytest.mark.parametrize(
    ("target", "model", "roles"),
    [
        (TABLE["y"], Ridge(), {"test": 0.2}),
        (TABLE["y"], Ridge(), {"time": "day"}),
        (TABLE["y"].round().to_numpy(), Ridge(), {"group": "shop"}),
        (LABELS, LogisticRegression(), {}),
        (TABLE["y"] > 0, LogisticRegression(), {"weight": np.arange(120)}),
        (np.c_[TABLE["y"] > 0, TABLE["y"] > 1], KNeighborsClassifier(), {}),
    ],
)
def test_a_results_own_predictions_score_the_same_in_any_order(target, model, roles):
    study = fw.Study(TABLE, target, drop="y", **roles)
    result = study.run(model)
    shuffled = result.predictions.sample(frac=1, random_state=0)
    same(result, study.score(shuffled))
    as_in_r = shuffled.rename(columns=lambda name: re.sub(r"\W", ".", name).upper())
    same(result, study.score(pl.from_pandas(as_in_r)))


def test_the_least_that_will_do():
    study = fw.Study(TABLE.assign(key=[f"k{i}" for i in range(120)]), TABLE["y"] > 0, drop=["y", "key"])
    first = study.run(LogisticRegression()).predictions.query("repeat == 0")
    whole = study.score(first)
    assert len(whole.plan) == 5
    same(whole, study.score(first[["row", "p_True"]]))
    same(whole, study.score(first[["p_False"]].assign(key="k" + first["row"].astype(str))[::-1]))
    assert study.score(first["prediction"].to_numpy())["accuracy"].folds == whole["accuracy"].folds


def test_outside_predictions_are_compared_like_any_other():
    study = fw.Study(TABLE, "y")
    inside = study.compare({"ridge": Ridge(), "mean": DummyRegressor()})
    outside = fw.Comparison.of({name: study.score(inside[name].predictions) for name in inside})
    assert outside.verdict == inside.verdict
    with pytest.raises(fw.InputError, match="not on the same folds"):
        fw.Comparison.of({"a": inside["ridge"], "b": fw.Study(TABLE, "y", seed=1).run(Ridge())})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: p.assign(fold=p["fold"] + 1), "are not in the plan, such as that for repeat 0, fold"),
        (lambda p: p.assign(row=p["row"] + 1), "of the test set, such as row"),
        (lambda p: p[1:], "1 of the predictions are missing"),
        (lambda p: p.drop(columns=["repeat", "fold"]), "are given twice"),
        (lambda p: p.drop(columns="row"), 'no column "row"'),
        (lambda p: p.drop(columns="prediction"), 'no column "prediction"'),
        (lambda p: p.assign(truth=p["truth"] + 1), "differs from the target in 288 places"),
        (lambda p: p.assign(prediction=np.nan), 'holds "nan"'),
    ],
)
def test_predictions_that_do_not_follow_the_plan(spoil, message):
    study = fw.Study(TABLE, "y", test=0.2)
    with pytest.raises(fw.InputError, match=re.escape(message)):
        study.score(spoil(study.run(Ridge()).predictions))


def test_arrays_follow_the_tables_order():
    study = fw.Study(TABLE, LABELS, drop="y", cv=fw.kfold(5, repeats=1), test=0.2, infer=False)
    table = study.run(LogisticRegression()).predictions
    by_row = table.set_index("row").reindex(TABLE.index)
    same(study.score(table), study.score(by_row.filter(like="p_").to_numpy()))
    same(study.score(by_row["prediction"]), study.score(by_row[["prediction"]].to_numpy()))
    with pytest.raises(fw.InputError, match="index of the array of predictions does not match"):
        study.score(by_row["prediction"][::-1])
    with pytest.raises(fw.InputError, match="a prediction for each of the 120 rows"):
        study.score(table["prediction"].to_numpy())


def test_on_one_repeat_the_interval_is_wider_by_at_most_the_root_of_two():
    study = fw.Study(TABLE, "y", cv=fw.kfold(5, repeats=1), infer=False)
    inside = study.run(Ridge(), "mse")
    ours, theirs = inside["mse"], study.score(inside.predictions, "mse")["mse"]
    assert 1 < np.log(theirs.low / theirs.value) / np.log(ours.low / ours.value) <= 2**0.5


def test_a_fold_file_keeps_its_groups_for_the_interval(tmp_path):
    study = fw.Study(TABLE, "y", group="shop")
    study.plan.save(tmp_path / "folds.csv")
    result = study.run(Ridge())
    same(result, fw.Study(TABLE, "y", cv=tmp_path / "folds.csv").score(result.predictions))


def test_one_repeat_from_outside_is_compared_with_the_first_of_three():
    study = fw.Study(TABLE, "y")
    ridge, mean = study.run(Ridge()), study.run(DummyRegressor()).predictions.query("repeat == 0")
    comparison = fw.Comparison.of({"ridge": ridge, "mean": study.score(mean)})
    assert comparison.best == "ridge" and comparison["ridge"]["rmse"].folds == ridge["rmse"].folds[:5]
    with pytest.raises(fw.InputError, match="Cannot compare 1 result"):
        fw.Comparison.of({"ridge": ridge})
