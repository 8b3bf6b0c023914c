import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as sampling_pipeline
from scipy import sparse
from sklearn import metrics
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, ShuffleSplit, cross_val_predict, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import foldwise as fw
from tests.samples import numbers, panel, subjects

SCORERS = {
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "r2": "r2",
    "roc_auc": "roc_auc",
    "log_loss": "neg_log_loss",
    "accuracy": "accuracy",
}
MODELS = [
    make_pipeline(StandardScaler(), Ridge()),
    LinearRegression(),
    DecisionTreeRegressor(random_state=0),
    make_pipeline(StandardScaler(), LogisticRegression()),
    DecisionTreeClassifier(max_depth=2, random_state=0),
]
SPLITTERS = [fw.kfold(3, repeats=2), fw.holdout(0.3), ShuffleSplit(3, test_size=0.4, random_state=0)]


@given(st.integers(0, 99), st.integers(60, 90), st.sampled_from(MODELS), st.sampled_from(SPLITTERS))
def test_every_fold_score_is_scikit_learns(seed, rows, model, cv):
    X, y = numbers(rows, seed=seed)
    y = y > 0 if hasattr(model, "predict_proba") else y
    study = fw.Study(X, y, cv=cv, seed=seed, test=0.1)
    result = study.run(model)
    scoring = {name: SCORERS[name] for name in result.estimates}
    expected = cross_validate(model, X, y, cv=study.plan, scoring=scoring)
    assert len(scoring) == 3
    for name, scorer in scoring.items():
        folds = expected[f"test_{name}"] * (-1 if scorer.startswith("neg_") else 1)
        np.testing.assert_allclose(result[name].folds, folds, rtol=1e-7)
        assert result[name].mean == pytest.approx(folds.mean())


def test_predictions_are_out_of_fold_and_the_value_pools_them():
    X, y = numbers()
    study = fw.Study(X, y, cv=fw.kfold(4, repeats=1))
    result = study.run(Ridge())
    expected = cross_val_predict(Ridge(), X, y, cv=study.plan)
    table = result.predictions
    assert list(table) == ["row", "repeat", "fold", "truth", "prediction"]
    np.testing.assert_array_equal(table["truth"], y)
    np.testing.assert_allclose(table["prediction"], expected)
    assert result["r2"].value == pytest.approx(metrics.r2_score(y, expected))
    assert result.scores.query("metric == 'mae'")["score"].tolist() == list(result["mae"].folds)


def test_the_training_score_shows_overfitting():
    score = fw.Study(*numbers()).run(DecisionTreeRegressor())["r2"]
    assert score.train == 1 and score.value < 0.5


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_the_model_gets_the_users_kind_of_table_without_the_roles(kind):
    seen = set()

    class Spy(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            seen.add((type(X), tuple(getattr(X, "column_names", None) or X.columns)))
            return self

        def predict(self, X):
            return np.asarray(X["x"])

    frame = panel().assign(date=lambda t: pd.to_datetime(t["day"], unit="D"), w=1.0)
    table = kind({name: column.to_numpy() for name, column in frame.items()})
    study = fw.Study(table, "y", group="shop", time="date", drop=["row", "w"], n_jobs=1)
    expected = fw.Study(frame, "y", group="shop", time="date", drop=["row", "w"], n_jobs=1).plan
    assert study.run(Spy())["r2"].value > 0.2
    assert seen == {(type(table), ("day", "x"))}
    assert study.plan.fingerprint == expected.fingerprint


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array, np.asfortranarray, np.ndarray.tolist])
def test_other_containers_score_alike(kind):
    X, y = numbers()
    model = DecisionTreeRegressor(max_depth=2)
    expected = fw.Study(X, y).run(model)["mae"].folds
    assert fw.Study(kind(X), y).run(model)["mae"].folds == pytest.approx(expected, rel=1e-12)


def test_texts_with_text_labels():
    texts = [f"{word} film number{i}" for i, word in enumerate(["good", "bad", "bad"] * 12)]
    labels = ["yes" if "good" in text else "no" for text in texts]
    result = fw.Study(texts, labels).run(make_pipeline(TfidfVectorizer(), LogisticRegression(C=100)), "f1")
    assert result["f1"].value == 1
    assert list(result.predictions)[-2:] == ["p_no", "p_yes"]
    assert result.predictions["prediction"][:3].tolist() == ["yes", "no", "no"]
    assert 'positive class "yes"' in str(result)


def test_a_precomputed_kernel_is_cut_both_ways():
    X, y = numbers()
    folds = fw.Study(X, y > 0).run(SVC(kernel="linear"), "accuracy")["accuracy"].folds
    assert fw.Study(X @ X.T, y > 0).run(SVC(kernel="precomputed"), "accuracy")["accuracy"].folds == folds


def test_the_users_model_and_data_are_never_changed():
    X, y = numbers()
    model = make_pipeline(StandardScaler(copy=False), RandomForestRegressor(3))
    before = pickle.dumps((model, X, y))
    study = fw.Study(X, y, test=0.2)
    study.run(model), study.test(model)
    assert pickle.dumps((model, X, y)) == before


def test_the_seed_fixes_unseeded_models_on_any_number_of_cores():
    X, y = numbers(200)
    model = RandomForestRegressor(5, min_samples_leaf=3)
    one, two, other = (
        fw.Study(X, y, cv=fw.kfold(3, shuffle=False), seed=seed, n_jobs=jobs).run(model)["rmse"].folds
        for seed, jobs in [(0, 1), (0, 2), (1, 2)]
    )
    assert one == two != other


def test_groups_are_obeyed():
    X, y, subject = subjects()
    assert fw.Study(X, y, group=subject).run(KNeighborsClassifier(1))["accuracy"].value < 0.65


def test_feature_selection_is_refitted_in_each_fold():
    X, y = np.random.default_rng(0).normal(size=(60, 2000)), np.arange(60) % 2
    model = make_pipeline(SelectKBest(k=20), LogisticRegression())
    assert fw.Study(X, y).run(model)["accuracy"].value < 0.68


def test_samplers_are_refitted_in_each_fold():
    X, y = numbers(300)[0], np.arange(300) < 30
    model = sampling_pipeline(RandomOverSampler(), RandomForestClassifier(10))
    assert fw.Study(X, y, cv=fw.kfold(5, repeats=1)).run(model)["roc_auc"].value < 0.65


def test_weights_count_in_fitting_and_in_scoring():
    y, weight = [0, 0, 0, 1] * 2, [1, 1, 1, 9] * 2
    study = fw.Study(np.arange(8.0)[:, None], y, weight=weight, cv=fw.kfold(2, shuffle=False, stratify=False))
    assert study.run(DummyClassifier(), "accuracy")["accuracy"].value == 0.75


def test_the_model_decides_the_task_of_a_few_whole_numbers():
    X, y = numbers(90)
    study = fw.Study(X, y.round().clip(-1, 1).astype(int))
    assert study.run(Ridge()).primary.name == "rmse"
    assert study.run(LogisticRegression()).primary.name == "accuracy"


def test_several_targets():
    X, y = numbers(120, noise=0.1)
    table = pd.DataFrame(X).assign(a=y, b=-y, c=y > 0, d=y > 1)
    values = fw.Study(table, ["a", "b"], drop=["c", "d"]).run(Ridge())
    labels = fw.Study(table, ["c", "d"], drop=["a", "b"]).run(KNeighborsClassifier())
    assert values["r2"].value > 0.95 and "prediction_b" in values.predictions
    assert labels.data.truth.task == "multilabel" and "p_d" in labels.predictions


def test_rows_with_no_target_are_left_out_and_counted():
    table = panel().astype({"shop": float})
    table.loc[[3, 7], ["y", "shop"]] = np.nan
    study = fw.Study(table, "y", group="shop", drop="row", test=0.2)
    used = np.concatenate([study.test_rows, *(rows for split in study.plan for rows in split)])
    assert set(range(len(table))) - set(used) == {3, 7}
    assert "2 rows with no target left out" in str(study)
    kept = fw.Study(table.dropna(), "y", group="shop", drop="row", test=0.2)
    assert study.run(Ridge())["rmse"].folds == pytest.approx(kept.run(Ridge())["rmse"].folds)
    assert study.test(Ridge())["rmse"].value == pytest.approx(kept.test(Ridge())["rmse"].value)


def test_levels_of_the_index_serve_as_roles():
    table = panel().drop(columns="row")
    plain = fw.Study(table, "y", group="shop", time="day")
    indexed = fw.Study(table.set_index(["shop", "day"]), "y", group="shop", time="day")
    assert (indexed.plan.fingerprint, indexed.plan.description) == (
        plain.plan.fingerprint,
        plain.plan.description,
    )


def test_a_named_group_beside_an_array_is_no_feature_and_numbers_as_time_are():
    table = panel().astype({"day": "category"})
    study = fw.Study(table, "y", group=["shop", np.arange(len(table))], time="day", drop="row")
    assert list(study.data.X) == ["day", "x"]


def test_equal_index_labels_of_another_type_are_aligned():
    table = panel()
    study = fw.Study(table[["x"]].set_axis(table.index.astype("Int64")), table["y"])
    np.testing.assert_array_equal(study.data.y, table["y"])


def test_long_ids_beside_a_null_stay_apart():
    X, y = numbers(31)
    ids = pl.Series([*(2**62 + row // 3 for row in range(30)), None])
    assert len(set(fw.Study(X, np.r_[y[:30], np.nan], group=ids).data.group.codes)) == 10


@pytest.mark.parametrize(
    "spell",
    [
        lambda high: high + 0.5,
        lambda high: np.where(high, b"b", b"a"),
        lambda high: pd.cut(high * 1, 2),
        lambda high: pd.arrays.ArrowExtensionArray(pa.array(np.where(high, "b", "a")).dictionary_encode()),
    ],
)
def test_classes_come_in_many_kinds(spell):
    X, y = numbers()
    scores = (fw.Study(X, labels).run(LogisticRegression())["roc_auc"] for labels in (y > 0, spell(y > 0)))
    assert next(scores).folds == pytest.approx(next(scores).folds)


@pytest.mark.parametrize(
    "target",
    [
        ["", " ", *"ab" * 14],
        pd.Categorical(["", None, *"ab" * 14]),
        np.ma.masked_less(np.arange(30), 2),
        pl.Series([None, None, *range(28)]),
    ],
)
def test_blank_and_masked_targets_are_missing(target):
    assert fw.Study(numbers(30)[0], target).data.unlabelled.tolist() == [0, 1]


def test_rows_with_no_target_need_no_coordinates():
    table = panel()
    table.loc[3, ["x", "y"]] = np.nan
    plan = fw.Study(table, "y", cv=fw.spatial("x", "day", size=2, buffer=0.1)).plan
    assert set(range(len(table))) - {row for _, held in plan for row in held} == {3}


def test_fold_numbers_follow_their_rows_past_the_test_set_and_missing_targets():
    X, y = numbers(60)
    study = fw.Study(X, np.r_[np.nan, y[1:]], cv=PredefinedSplit(np.arange(60) % 3), test=0.2)
    assert [set(held % 3) for _, held in study.plan] == [{0}, {1}, {2}]
    assert study.plan.validation_sizes.sum() == 59 - len(study.test_rows)


def test_a_plan_serves_other_features_of_the_same_rows():
    table = panel()
    plan = fw.Study(table, "y", group="shop").plan
    for other in (table.assign(x=table["x"].to_numpy()[::-1]), table[["x"]] * 2, table[["x"]].to_numpy()):
        assert fw.Study(other, table["y"], cv=plan).plan.fingerprint == plan.fingerprint


def test_probability_columns_are_matched_by_label():
    X, group = np.array([[0, 0, 0, 1, 1, 2, 2, 2]]).T, [0, 0, 1, 0, 1, 0, 1, 1]
    study = fw.Study(X, list("aabbccdd"), group=group, cv=2)
    result = study.run(DecisionTreeClassifier(), ["accuracy", "roc_auc", "log_loss"])
    assert result["accuracy"].value == 0 and result["roc_auc"].value < 0.5 and result["log_loss"].value > 30


def test_a_fold_that_lacks_a_class_has_a_log_loss():
    study = fw.Study(
        np.zeros((9, 1)), [0, 1, 2, 0, 1, 2, 0, 1, 0], cv=fw.kfold(3, shuffle=False, stratify=False)
    )
    assert study.run(DummyClassifier(), "log_loss")["log_loss"].folds[-1] == pytest.approx(np.log(3))


@pytest.mark.parametrize(
    ("cv", "names"),
    [(None, ["f1", "roc_auc"]), (fw.kfold(5), ["f1", "roc_auc"]), (fw.leave_one_out(), ["f1"])],
)
def test_a_perfect_model_of_a_rare_class_scores_1(cv, names):
    y = np.arange(20) < 3
    result = fw.Study(y[:, None] * 1.0, y, cv=cv, infer=False).run(DecisionTreeClassifier(), names)
    assert {result[name].value for name in names} == {1}


def test_sorted_rows_are_shuffled():
    line = np.arange(100)
    assert fw.Study(line[:, None], line, infer=False).run(DecisionTreeRegressor())["r2"].value > 0.99


def test_scores_by_a_column():
    table = panel(shops=3)
    result = fw.Study(table, "y", drop=["shop", "row"], cv=fw.kfold(3, repeats=1), infer=False).run(Ridge())
    errors = (result.predictions["prediction"] - table["y"]).abs()
    by = result.by("shop")
    assert by["rows"].tolist() == [30, 30, 30]
    np.testing.assert_allclose(by["mae"], errors.groupby(table["shop"]).mean())


def test_explain_names_the_shortcut_that_then_runs():
    study = fw.Study(*numbers(), cv=fw.kfold(5, repeats=2))
    model = make_pipeline(StandardScaler(), Ridge())
    assert study.explain(model).shortcuts == study.run(model).served == {"moments": 10}
    assert study.explain(fw.tune(Ridge(), {"alpha": [1, 2, 3]})).fits == 10 * (4 * 3 + 1)
    assert "No shortcut applies" in str(study.explain(DecisionTreeRegressor()))


def test_the_textbook_leave_one_out_errors(shared):
    cars = pd.read_csv(shared / "data/Auto.csv")
    study = fw.Study(cars[["horsepower"]].to_numpy(), cars["mpg"], cv=fw.leave_one_out())
    steps = ([StandardScaler(), PolynomialFeatures(degree), LinearRegression()] for degree in range(1, 6))
    errors = [round(study.run(make_pipeline(*each), "mse")["mse"].value, 4) for each in steps]
    assert errors == [24.2315, 19.2482, 19.3350, 19.4244, 19.0332]


def test_a_large_folds_training_sample_is_smaller_and_does_not_follow_a_cycle_of_the_rows():
    X, y = numbers(20_000)
    result = fw.Study(X, y, cv=fw.kfold(5, shuffle=False, stratify=False), infer=False).run(Ridge())
    sample, score = result.evidence.training.segments, result["mae"]
    assert sample.sizes.tolist() == [800] * 5 and len(set(sample.rows)) == 4000
    assert np.bincount(sample.rows % 5).min() > 700
    # A stable model's interval stays as narrow as that of independent rows.
    errors = (result.predictions["prediction"] - y).abs()
    assert (score.high - score.low) / (2 * 1.96 * errors.sem()) == pytest.approx(1, abs=0.03)
