import re

import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_squared_error, root_mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import foldwise as fw
from tests.samples import numbers, panel, subjects


@pytest.mark.parametrize("roles", [{}, {"group": "shop"}, {"time": "day"}, {"cv": 3}])
@pytest.mark.parametrize(
    ("model", "name", "values"),
    [
        (make_pipeline(StandardScaler(), Ridge()), "ridge__alpha", [0.1, 10, 40]),
        (DecisionTreeRegressor(random_state=0), "max_depth", [1, 2, 3]),
    ],
)
def test_nested_scores_equal_a_plain_double_loop(roles, model, name, values):
    table = panel(days=12)
    study = fw.Study(table, "y", drop="row", **{"cv": None if roles else fw.kfold(5, repeats=1), **roles})
    result = study.run(fw.tune(model, {name: values}))
    X, y = study.data.X.to_numpy(), table["y"].to_numpy()

    def errors(value, train, held):
        return clone(model).set_params(**{name: value}).fit(X[train], y[train]).predict(X[held]) - y[held]

    def inner_rmse(value, folds):
        each = [errors(value, *split) for split in folds]
        return np.mean(
            [np.sqrt(np.mean(e**2)) for e in (each if "time" in roles else [np.concatenate(each)])]
        )

    for split, (outer, folds) in enumerate(zip(study.plan, result.tuning.plan.rounds, strict=True)):
        winner = min(values, key=lambda value: inner_rmse(value, folds))
        assert result.tuning.chosen[split] == {name: winner}
        assert result["rmse"].folds[split] == pytest.approx(np.sqrt(np.mean(errors(winner, *outer) ** 2)))


def test_inner_folds_obey_the_groups():
    X, y, subject = subjects()
    tuned = fw.tune(KNeighborsClassifier(), {"n_neighbors": [1, 3]})
    assert fw.Study(X, y, group=subject).run(tuned, "accuracy").tuning.inner_score < 0.65


def test_the_best_inner_score_flatters_on_noise_and_the_nested_score_does_not():
    tuned = fw.tune(DecisionTreeClassifier(max_features=1, max_depth=2), {"random_state": range(15)})
    studies = (
        fw.Study(numbers(60, 20, seed)[0], np.arange(60) % 2, cv=fw.kfold(4, repeats=1)) for seed in range(5)
    )
    results = [study.run(tuned, "accuracy") for study in studies]
    assert np.mean([result["accuracy"].value for result in results]) == pytest.approx(0.5, abs=0.06)
    assert np.mean([result.tuning.flattery for result in results]) > 0.08
    assert "The winning inner accuracy" in str(results[0])


def test_one_se_takes_the_first_that_is_good_enough():
    study, grid = fw.Study(*numbers(200)), {"alpha": [1e5, 25, 1]}
    assert study.run(fw.tune(Ridge(), grid)).tuning.params == {"alpha": 1}
    assert study.run(fw.tune(Ridge(), grid, pick="one_se")).tuning.params == {"alpha": 25}


def test_random_draws_follow_the_seed():
    tuned = fw.tune(Ridge(), {"alpha": loguniform(0.1, 100), "fit_intercept": [True, False]}, trials=4)
    first, same, other = (fw.Study(*numbers(), seed=seed).run(tuned).tuning for seed in (0, 0, 1))
    assert first.candidates == same.candidates != other.candidates
    assert len(first.table) == 4 and first.table["chosen"].sum() == 15


def test_a_grid_may_swap_the_model():
    X, y = numbers(90)
    model = Pipeline([("model", LogisticRegression())])
    grid = [{"model__C": [1e-9]}, {"model": [LinearSVC()], "model__C": [1]}]
    result = fw.Study(X, y > 0).run(fw.tune(model, grid), "accuracy")
    assert isinstance(result.tuning.params["model"], LinearSVC)
    assert "p_True" not in result.predictions


def test_a_race_spends_half_the_fits_and_finds_the_same_winner():
    study = fw.Study(*numbers(300), cv=fw.kfold(5, repeats=1))
    grid = {"constant": np.linspace(-15, 14, 30)}
    full, raced = (
        study.run(fw.tune(DummyRegressor(strategy="constant"), grid, race=r)) for r in (False, True)
    )
    assert raced.tuning.chosen == full.tuning.chosen == [{"constant": 0}] * 5
    assert raced.served["refit"] <= full.served["refit"] / 2


def test_the_test_tunes_on_all_training_rows_and_hands_back_the_model():
    X, y = numbers(100)
    study = fw.Study(X, y, test=0.2)
    final, held = study.test(fw.tune(Ridge(), {"alpha": [1e6, 1]})), study.test_rows
    assert final.model.alpha == final.tuning.params["alpha"] == 1
    assert final["rmse"].value == pytest.approx(
        root_mean_squared_error(y[held], final.model.predict(X[held]))
    )
    validated = np.concatenate([rows for _, rows in final.tuning.plan])
    assert sorted([*validated, *held]) == list(range(100))


@pytest.mark.parametrize("race", [False, True])
def test_a_candidate_that_fails_is_out_and_the_result_says_so(race):
    study = fw.Study(*numbers())
    result = study.run(fw.tune(KNeighborsRegressor(), {"n_neighbors": [500, 3, 5, 7]}, race=race))
    assert "1 candidate failed and could not be chosen, such as n_neighbors=500" in str(result)
    with pytest.raises(fw.FitError, match=r"No candidate is left to choose\. The model with n_neighbors=500"):
        study.run(fw.tune(KNeighborsRegressor(), {"n_neighbors": [500, 600]}, race=race))


def test_a_search_with_no_score_has_no_winner():
    undefined = fw.metric(lambda truth, values: np.nan, needs="values", higher_is_better=True)
    with pytest.raises(fw.FoldwiseError, match="undefined"):
        fw.Study(*numbers()).run(fw.tune(Ridge(), {"alpha": [1, 2]}), undefined)


def test_a_scorer_that_points_the_wrong_way_stops_the_run():
    with pytest.raises(fw.InputError, match="greater_is_better=False"):
        fw.Study(*numbers()).run(fw.tune(Ridge(), {"alpha": [1, 2]}), make_scorer(mean_squared_error))


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"alpha": [1]}, 'Pipeline has no parameter "alpha". Did you mean "ridge__alpha"?'),
        ({"ridge__alpha": 1}, "Put it in a list."),
        ({"ridge__alpha": range(10**12)}, "and the limit is 100,000 candidates"),
        ({"ridge__alpha": []}, "is given no values"),
        ({"ridge__alpha": loguniform(1, 2)}, "Say how many draws to try, with trials=."),
        ({"ridge__alpha": range(1000), "ridge__tol": range(1000)}, "1,000,000 candidates, and the limit is"),
    ],
)
def test_bad_grids(grid, message):
    with pytest.raises(fw.InputError, match=re.escape(message)):
        fw.tune(make_pipeline(Ridge()), grid)


def test_a_functions_keyword_arguments_are_tuned():
    def rule(fold, slope=0):
        return slope * fold.X_validation[:, 0]

    result = fw.Study(*numbers()).run(fw.tune(rule, {"slope": [-1, 1, 5]}))
    assert result.name == "rule" and result.tuning.chosen == [{"slope": 1}] * 5


def slot(model="passthrough"):
    return Pipeline([("model", model)])


def test_swapped_steps_are_judged_as_the_model_itself_would_be():
    X, y = numbers()
    weighted = fw.Study(X, y, weight=np.arange(len(y)), infer=False)
    with pytest.raises(fw.InputError, match="KNeighborsRegressor cannot be fitted with them"):
        weighted.run(fw.tune(slot(Ridge()), {"model": [Ridge(), KNeighborsRegressor()]}))
    assert "rmse" in weighted.run(fw.tune(slot(KNeighborsRegressor()), {"model": [Ridge()]}))
    grades = fw.Study(X, np.digitize(y, [-1, 0, 1]), infer=False)
    assert "rmse" in grades.run(fw.tune(slot(), {"model": [Ridge(), KNeighborsRegressor()]}))
    with pytest.raises(fw.InputError, match="Ridge is a regressor, and the target is for classification"):
        fw.Study(X, y > 0, infer=False).run(fw.tune(slot(), {"model": [LogisticRegression(), Ridge()]}))


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"model": [Ridge(), KNeighborsRegressor()], "model__alpha": [1]}, "a parameter that a step lacks"),
        ({"model": [Ridge]}, "is given the class Ridge"),
        ({"model__solver": {"svd", "lsqr"}}, "is given a set"),
        ({1: [2]}, "Map names to values"),
    ],
)
def test_bad_grids_of_steps(grid, message):
    with pytest.raises(fw.InputError, match=message):
        fw.Study(*numbers(), infer=False).run(fw.tune(slot(Ridge()), grid))


def test_failures_that_differ_only_in_figures_make_one_note():
    tuned = fw.tune(KNeighborsRegressor(), {"n_neighbors": [1, 500, 600]})
    notes = fw.Study(*numbers(101), infer=False).run(tuned).notes
    assert [note[:19] for note in notes] == ["2 candidates failed"]


def test_the_result_says_where_inner_folds_let_the_groups_go():
    X, y = numbers()
    study = fw.Study(X, y, group=np.arange(len(y)) % 2, infer=False)
    assert "The tuning folds ignore the groups" in str(study.run(fw.tune(Ridge(), {"alpha": [1, 2]})).notes)


def test_a_class_that_appears_late_does_not_end_a_search():
    X, y = numbers(300)
    days = np.arange(300)
    study = fw.Study(X, (y > 0) & (days > 60) & (days // 50 != 3), time=days, test=0.2, infer=False)
    grid = {"C": [1e-3, 1]}
    assert study.test(fw.tune(LogisticRegression(), grid)).tuning.inner_score > 0.6
    assert study.test(GridSearchCV(LogisticRegression(), grid, scoring="roc_auc")).model.best_score_ > 0.6


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_a_users_own_search_with_no_score_has_no_winner():
    search = GridSearchCV(Ridge(), {"alpha": [1, 2]}, scoring=lambda *_: np.nan, cv=2)
    with pytest.raises(fw.FitError, match="Every candidate of GridSearchCV scored NaN"):
        fw.Study(*numbers(), infer=False).run(slot(search))


def test_a_function_that_gives_labels_is_scored_on_them_in_every_procedure():
    def above(fold, cut=0):
        return fold.X_validation[:, 0] > cut

    X = numbers()[0]
    study = fw.Study(X, X[:, 0] > 0, infer=False, n_jobs=1)
    tuning = study.run(fw.tune(above, {"cut": [1, 0]})).tuning
    assert (tuning.metric, tuning.params) == ("accuracy", {"cut": 0})
    assert study.validation_curve(above, "cut", [0]).table["value"].tolist() == [1]
    assert study.learning_curve(above, [1]).metric == "accuracy"
    assert study.permutation_test(above, n=4).p == 0.2
    with pytest.raises(fw.InputError, match='Cannot score "log_loss"'):
        study.learning_curve(above, metric="log_loss")


def test_a_scorer_that_points_the_wrong_way_inside_a_users_own_search():
    def run(**options):
        search = GridSearchCV(Ridge(), {"alpha": [1, 1e6]}, cv=2, **options)
        return fw.Study(*numbers(), cv=fw.holdout(), infer=False).run(slot(search))

    wrong, right = (make_scorer(mean_squared_error, greater_is_better=flag) for flag in (True, False))
    for options in {"scoring": wrong}, {"scoring": {"a": right, "b": wrong}, "refit": "b"}:
        with pytest.raises(fw.InputError, match="greater_is_better=False"):
            run(**options)
    assert run(scoring={"a": right, "b": wrong}, refit="a")["r2"].value > 0.2
