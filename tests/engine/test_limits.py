import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge

import foldwise as fw
from benchmarks.timing import peak_bytes
from foldwise.procedures import limits
from tests.samples import numbers

TUNED = fw.tune(Ridge(), {"alpha": [1, 2]})


def one_out(rows):
    return fw.Study(*numbers(rows, 2), cv=fw.leave_one_out(), infer=False)


def refusal(call):
    """Its message. It must come before any large array."""
    caught = []

    def attempt():
        with pytest.raises(fw.InputError) as error:
            call()
        caught.append(str(error.value))

    assert peak_bytes(attempt) < 50e6
    return caught[0]


@pytest.mark.parametrize("method", ["run", "explain", "permutation_test"])
def test_nested_leave_one_out_on_a_large_table(method):
    study = one_out(100_000)
    assert refusal(lambda: getattr(study, method)(TUNED)) == (
        "Tuning inside each of 100,000 splits of 100,000 rows takes about 1,100,000 fits and 10.0 GB for the "
        "inner folds alone, and the limit is 1,000,000,000 for splits x rows. Use fewer folds, such as cv=5, "
        "or a model that is not tuned."
    )


def test_a_learning_curve_on_leave_one_out():
    study = one_out(100_000)
    assert refusal(lambda: study.learning_curve(Ridge())) == (
        "A learning curve over 100,000 folds of 100,000 rows would list 368.0 GB of training rows, and the "
        "limit is 1,000,000,000 for folds x rows. Use fewer folds for it, such as cv=5, or fewer sizes."
    )


def test_absurd_counts_of_fits():
    study = one_out(20_000)
    assert refusal(lambda: study.permutation_test(DummyRegressor())) == (
        "This takes about 20,000,000 fits, and the limit is 10,000,000 where no shortcut applies. "
        "Use fewer permutations, folds or candidates."
    )
    assert "the limit is 200,000,000. " in refusal(lambda: study.permutation_test(Ridge(), 20_000))
    assert "12,000,000 fits" in refusal(
        lambda: study.validation_curve(DummyRegressor(), "constant", range(600))
    )


def test_predictions_beyond_memory_stop_a_comparison_before_its_first_fit(monkeypatch):
    monkeypatch.setattr(limits, "memory", lambda: 5 * 10**8)
    random = np.random.default_rng(0)
    study = fw.Study(
        np.zeros((200_000, 1)), random.integers(500, size=200_000), task="classification", infer=False
    )
    message = refusal(lambda: study.compare({"a": lambda fold: pytest.fail("fitted"), "b": lambda fold: 0}))
    assert message == (
        "The predictions for 200,000 validated rows need about 0.8 GB, and this machine has 0.5 GB. "
        "Use fewer repeats, cv=fw.holdout(), or a sample of the rows."
    )


def test_a_search_keeps_no_predictions_of_its_losers():
    study = fw.Study(*numbers(100_000, 2), n_jobs=1, infer=False)
    every_prediction = 100 * 4 * 100_000 * 8
    assert (
        peak_bytes(lambda: study.run(fw.tune(Ridge(), {"alpha": np.arange(1, 101)}))) < every_prediction / 2
    )


def test_a_large_tile_is_scored_in_parts_to_the_same_numbers(monkeypatch):
    study, tuned = fw.Study(*numbers(), n_jobs=1, infer=False), fw.tune(Ridge(), {"alpha": np.arange(1, 8)})
    whole = study.run(tuned).tuning.inner_scores
    monkeypatch.setattr("foldwise.engine.scoring._AT_ONCE", 15_000)
    assert np.array_equal(study.run(tuned).tuning.inner_scores, whole)
