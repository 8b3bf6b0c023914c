"""What a result's own scores say."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import foldwise as fw
from foldwise.audit import check_scores
from tests.audit.tables import codes, plain

X, SIGNAL = plain().drop(columns="y"), plain()["y"].to_numpy()
NOISE = np.random.default_rng(3).normal(size=300)


def judged(model, y, metrics=None, **options):
    return check_scores(fw.Study(X, y, infer=False, n_jobs=1, **options).run(model, metrics))


@pytest.mark.parametrize("metrics", [None, "rmse", "mae"])
def test_regression(metrics):
    assert not judged(Ridge(), SIGNAL, metrics)
    assert codes(judged(Ridge(), NOISE, metrics)) == ["no-signal"]
    assert codes(judged(DecisionTreeRegressor(), NOISE, metrics)) == ["no-signal", "overfit"]


@pytest.mark.parametrize("metrics", [None, "accuracy", "log_loss"])
def test_classes(metrics):
    assert not judged(LogisticRegression(), SIGNAL > 0, metrics)
    assert codes(judged(LogisticRegression(), NOISE > 1, metrics)) == ["no-signal"]
    assert "overfit" in codes(judged(DecisionTreeClassifier(), NOISE > 0, metrics))


def test_a_forest_may_fit_its_training_rows():
    assert not judged(RandomForestRegressor(20), SIGNAL, cv=fw.kfold(3, repeats=1))


def test_the_baseline_is_not_judged():
    assert not judged(DummyRegressor(), NOISE)


def test_the_baseline_of_later_rows_is_the_earlier_mean():
    days = np.arange(300)
    study = fw.Study(days[:, None], days + NOISE, time=days, n_jobs=1)
    result = study.run(DecisionTreeRegressor())
    assert result["r2"].value < 0 and "no-signal" not in codes(check_scores(result))


def test_overfit_gives_the_figures_and_what_to_do():
    result = fw.Study(X, NOISE, n_jobs=1).run(DecisionTreeRegressor(), name="tree")
    assert result.findings[-1].message == (
        f"tree overfits: r2 is 1.000 on the rows that it was trained on but {result['r2'].value:.3f} on "
        "validation rows, against 0.000 for a constant prediction. "
        "Use stronger regularisation, a simpler model or fewer features, or collect more rows."
    )


def test_a_drifting_target_is_not_blamed_on_the_model():
    days, signal = np.arange(300), X.iloc[:, 0].to_numpy() / X.iloc[:, 0].std()
    message = judged(Ridge(), signal + days / 80, time=days)[-1].message
    assert message.startswith("Ridge misses a drift in the target: r2 is")
    assert "a simpler model would not help" in message and "regularisation" not in message


@pytest.mark.parametrize(
    ("model", "y"), [(DecisionTreeRegressor(), NOISE), (DecisionTreeClassifier(), NOISE > 0)]
)
def test_under_time_any_other_gap_may_be_either(model, y):
    message = judged(model, y, time=np.arange(300))[-1].message
    assert (
        "overfits, or the rows drift in time" in message and "If shuffled folds show the same gap" in message
    )
