import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import validation_curve
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import foldwise as fw
from foldwise.procedures.shuffles import Shuffler
from tests.samples import numbers, panel, subjects


def training_sets(table, **roles):
    seen = []

    def model(fold):
        seen.append(fold.X_train["row"].to_numpy())
        return fold.X_validation["x"]

    study = fw.Study(table, "y", n_jobs=1, **roles)
    study.learning_curve(model, sizes=[0.4])
    return zip(seen, (train for train, _ in study.plan), strict=False)


def test_a_learning_curve_takes_whole_groups():
    table = panel()
    for part, train in training_sets(table, group="shop"):
        assert set(table["shop"][part].value_counts()) == {30} and len(part) < 0.6 * len(train)


def test_a_learning_curve_takes_the_latest_days():
    table = panel()
    for part, train in training_sets(table, time="day"):
        assert table["day"][part].min() > table["day"][np.setdiff1d(train, part)].max()


def test_a_learning_curve_ends_at_the_plain_score():
    study = fw.Study(*numbers(100, 10), cv=fw.kfold(5, repeats=1))
    table = study.learning_curve(Ridge(), sizes=[0.2, 1]).table
    assert table["rows"].tolist() == [16, 80]
    assert table["value"][0] > table["value"][1] == pytest.approx(study.run(Ridge())["rmse"].value)
    assert table["train"][0] < table["train"][1]


def test_the_smallest_training_set_holds_the_rare_class():
    curve = fw.Study(numbers(200)[0], np.arange(200) < 10).learning_curve(LogisticRegression(), sizes=[0.05])
    assert curve.table["value"].notna().all()


def test_a_validation_curve_is_scikit_learns():
    X, y = numbers()
    study, model, depths = fw.Study(X, y), DecisionTreeRegressor(random_state=0), [1, 3, None]
    curve = study.validation_curve(model, "max_depth", depths, "r2")
    _, expected = validation_curve(model, X, y, param_name="max_depth", param_range=depths, cv=study.plan)
    np.testing.assert_allclose(curve.table["mean"], expected.mean(axis=1))
    assert curve.table["max_depth"].tolist() == depths and curve.table["train"][2] == 1
    assert "None" in str(curve)


@pytest.mark.parametrize("model", [Ridge(), fw.tune(Ridge(), {"alpha": [1, 10]})])
def test_a_permutation_test_finds_a_signal(model):
    study = fw.Study(*numbers(), cv=fw.kfold(5, repeats=1))
    test = study.permutation_test(model, n=19)
    assert test.p == 0.05 and test.value == pytest.approx(study.run(model)["rmse"].value)


def test_labels_are_permuted_between_groups():
    X, y, subject = subjects()
    test = fw.Study(X + y[:, None], y, group=subject).permutation_test(LogisticRegression(), n=19)
    assert test.p == 0.05 and "between groups" in str(test)


def walk(random, shape):
    steps = random.normal(size=(200 + shape[0], *shape[1:]))
    for row in range(1, len(steps)):
        steps[row] += 0.9 * steps[row - 1]
    return steps[200:]


@pytest.mark.parametrize("structure", ["rows", "groups", "unequal groups", "time"])
def test_p_values_are_uniform_when_the_features_say_nothing(structure):
    ps, unit = [], np.repeat(np.arange(15), 6)
    if structure == "unequal groups":
        unit = np.repeat(np.arange(12), np.arange(2, 14))
    for seed in range(60):
        random = np.random.default_rng(seed)
        X, y, roles = random.normal(size=(90, 2)), random.normal(size=90), {}
        if "groups" in structure:
            X, y, roles = 0.2 * X + X[unit], 0.2 * y + y[unit], {"group": unit}
        elif structure == "time":
            X, y, roles = walk(random, X.shape), walk(random, y.shape), {"time": np.arange(90)}
        ps.append(fw.Study(X, y, seed=seed, infer=False, **roles).permutation_test(Ridge(), n=19).p)
    assert np.mean(np.array(ps) <= 0.1) <= 0.2 and 0.4 < np.mean(ps) < 0.65


@pytest.mark.parametrize("roles", [{}, {"group": "shop"}, {"time": "day"}, {"group": "shop", "time": "day"}])
def test_a_shuffle_never_touches_the_test_set(roles):
    study = fw.Study(panel(), "y", test=0.2, **roles)
    order = Shuffler.of(study.data, study.plan).order(1)
    assert sorted(order) == list(range(360)) != order.tolist()
    np.testing.assert_array_equal(order[study.test_rows], study.test_rows)


def test_weights_that_follow_the_noise_are_no_signal():
    ps = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        exposure = random.lognormal(sigma=1.5, size=100)
        X, y = random.normal(size=(100, 2)), random.normal(size=100) / np.sqrt(exposure)
        ps.append(fw.Study(X, y, weight=exposure, infer=False, n_jobs=1).permutation_test(Ridge(), n=9).p)
    assert np.mean(ps) > 0.3


def test_groups_with_one_label_trade_their_mean_weights():
    X, y, subject = subjects()
    study = fw.Study(X, y, group=subject, weight=1 + 8 * y, infer=False)
    shuffler = Shuffler.of(study.data, study.plan.first_repeat())
    dealt = shuffler.dealt(study.data, shuffler.order(0))
    assert (dealt.y != y).any()
    np.testing.assert_allclose(dealt.weight, 1 + 8 * dealt.y)


def test_a_signal_between_groups_of_different_sizes_is_found():
    random, unit = np.random.default_rng(0), np.repeat(np.arange(20), np.arange(3, 23))
    X = random.normal(size=(20, 2))[unit]
    study = fw.Study(X, X[:, 0] + 0.3 * random.normal(size=len(unit)), group=unit, infer=False)
    assert study.permutation_test(Ridge(), n=19).p == 0.05


def test_sizes_too_small_for_the_model_are_left_out():
    study = fw.Study(*numbers(50), infer=False)
    curve = study.learning_curve(KNeighborsRegressor())
    assert curve.table["rows"].tolist() == [10, 20, 30, 40]
    assert curve.notes[0].startswith("Sizes below 0.25 are left out, since the model failed there")
    with pytest.raises(fw.FitError):
        study.learning_curve(KNeighborsRegressor(45))


@pytest.mark.parametrize("sizes", [5, ["10%"], [20, 50], []])
def test_sizes_that_are_no_shares(sizes):
    with pytest.raises(fw.InputError, match="List shares of the training rows"):
        fw.Study(*numbers(), infer=False).learning_curve(Ridge(), sizes)


def test_the_smallest_set_of_groups_holds_a_class_that_is_rare_within_them():
    rows = np.arange(400)
    study = fw.Study(numbers(400)[0], rows % 40 == 1, group=rows // 4, infer=False)
    assert len(study.learning_curve(LogisticRegression(), sizes=[0.03]).table) == 1
