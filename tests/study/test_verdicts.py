import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import root_mean_squared_error
from sklearn.tree import DecisionTreeRegressor

import foldwise as fw
from tests.samples import numbers


def test_the_verdict_and_the_tied_set():
    models = {"mean": DummyRegressor(), "ridge": Ridge(), "twin": Ridge(alpha=3)}
    comparison = fw.Study(*numbers(300)).compare(models)
    assert {comparison.best, *comparison.tied} == {"ridge", "twin"}
    assert comparison.verdict.endswith("these data cannot tell them apart.")
    difference = comparison.difference("mean", "ridge")
    assert difference.value == comparison["mean"]["rmse"].value - comparison["ridge"]["rmse"].value
    assert 0 < difference.low < difference.value < difference.high and difference.p < 0.001
    assert comparison.difference("ridge", "mean") == -difference
    assert difference.p == pytest.approx(3 * comparison.differences["mean", "ridge"].p, rel=0.5)
    assert comparison.difference("ridge", "mean", "r2").low > 0


def test_a_clear_winner():
    comparison = fw.Study(*numbers(300)).compare({"tree": DecisionTreeRegressor(), "ridge": Ridge()})
    assert (comparison.best, comparison.tied) == ("ridge", [])
    assert str(comparison).count("ridge is ahead of tree by 0.") == 1


def test_models_are_compared_by_a_metric_that_all_can_give():
    X, y = numbers(90)

    def labels_only(fold):
        return fold.X_validation[:, 0] > 0

    models = {"logistic": LogisticRegression(), "ridge": RidgeClassifier(), "rule": labels_only}
    comparison = fw.Study(X, y > 0).compare(models)
    assert comparison.metric == "accuracy"
    assert {len(comparison[name].plan) for name in comparison} == {5}
    assert "roc_auc" in str(comparison)


def test_the_test_set_is_scored_by_a_fit_on_all_other_rows():
    X, y = numbers(100)
    study = fw.Study(X, y, test=0.2)
    final, held = study.test(Ridge()), study.test_rows
    expected = Ridge().fit(np.delete(X, held, axis=0), np.delete(y, held))
    np.testing.assert_allclose(final.model.coef_, expected.coef_)
    assert final["rmse"].value == pytest.approx(root_mean_squared_error(y[held], expected.predict(X[held])))
    assert final.predictions["row"].tolist() == sorted(held) and len(held) == 20


def test_a_second_model_spends_the_test_set():
    study = fw.Study(*numbers(100), test=0.2)
    first, again, other = study.test(Ridge()), study.test(Ridge()), study.test(Ridge(alpha=5))
    assert [each.looks for each in (first, again, other)] == [1, 2, 3]
    assert ["no longer a clean" in str(each) for each in (first, again, other)] == [False, False, True]


def test_refusals():
    study = fw.Study(*numbers())
    with pytest.raises(fw.InputError, match="No rows were set aside for a test"):
        study.test(Ridge())
    with pytest.raises(fw.InputError, match="Cannot compare 1 model"):
        study.compare({"only": Ridge()})


def test_a_narrow_terminal_loses_nothing_and_names_stay_text(monkeypatch):
    comparison = fw.Study(*numbers()).compare({"\x1b[2Jridge": Ridge(), "mean": DummyRegressor()})
    wide = str(comparison)
    monkeypatch.setenv("COLUMNS", "44")
    narrow = str(comparison)
    assert max(map(len, narrow.splitlines())) <= 44 < max(map(len, wide.splitlines()))
    assert set(narrow.split()) == set(wide.split())
    assert "\x1b" not in wide


def test_equal_predictions_do_not_differ_at_all():
    difference = fw.Study(*numbers(), infer=False).compare({"a": Ridge(), "b": Ridge()}).difference("a", "b")
    assert (difference.value, difference.low, difference.high, difference.p) == (0, 0, 0, 1)


def test_results_for_different_targets_are_not_compared():
    X, y = numbers()
    cv = fw.kfold(3, shuffle=False, stratify=False)
    results = {
        name: fw.Study(X, each, cv=cv, infer=False).run(Ridge()) for name, each in [("a", y), ("b", y / 9)]
    }
    with pytest.raises(fw.InputError, match="different targets or weights"):
        fw.Comparison.of(results)


def test_a_score_that_predictions_spoil_says_so():
    X, y = numbers()
    result = fw.Study(X, np.exp(y), infer=False).run(Ridge(), "poisson_deviance")
    assert result.notes[0].startswith("poisson_deviance has no value, since it is undefined for some")


def test_scores_by_a_column_never_rank_across_folds():
    rows = np.arange(60)
    y = rows % 10 <= rows // 10
    study = fw.Study(numbers(60)[0], y, group=rows // 10, cv=fw.leave_one_out(), infer=False)
    assert study.run(DummyClassifier(), "roc_auc").by(rows * 0)["roc_auc"].tolist() == [0.5]


def test_a_model_with_no_score_gets_no_verdict():
    X, y = numbers()
    models = {"mean": DummyRegressor(), "negative": DummyRegressor(strategy="constant", constant=-1)}
    comparison = fw.Study(X, np.exp(y)).compare(models, "poisson_deviance")
    assert comparison.verdict == "There is no verdict: poisson_deviance is not finite for negative."
