"""Paired differences, Holm's correction and the tied set."""

import numpy as np
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, get_scorer
from sklearn.model_selection import TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB

import foldwise as fw
from foldwise.data import Truth
from foldwise.metrics.catalogue import catalogue
from foldwise.stats import Difference, Method, Sample, difference, holm, tied_with
from tests.metrics.cases import batch_of, plan_of
from tests.stats.test_intervals import MAE, single

LOSSES = np.random.default_rng(0).uniform(1, 9, 100)


def lead(a, b, plan):
    truth = Truth("regression", np.zeros(100))
    a, b = (Sample(MAE, batch_of(truth, {"predict": each[None]}, plan), plan) for each in (a, b))
    return difference(a, b, Method(a.batch, plan))


def test_on_a_test_set_it_is_the_paired_t_test():
    other = LOSSES + np.random.default_rng(1).uniform(-0.2, 0.25, 100)
    ours, theirs = lead(LOSSES, other, single(100)), stats.ttest_rel(LOSSES, other)
    assert (ours.low, ours.high, ours.p) == pytest.approx((*theirs.confidence_interval(), theirs.pvalue))
    assert lead(other, LOSSES, single(100)) == -ours


@pytest.mark.parametrize("kind", ["kfold", "walk_forward"])
def test_models_that_differ_by_rounding_alone_are_not_told_apart(kind):
    plan = plan_of(np.arange(100) % 5, kind=kind)
    assert lead(LOSSES, LOSSES, plan).p == 1
    assert lead(LOSSES, LOSSES * (1 + 1e-14), plan).p > 0.99
    assert lead(LOSSES, LOSSES + 0.01, plan).p < 1e-6
    assert lead(0 * LOSSES, 0 * LOSSES, plan) == Difference(0, 0, 0, 1)


def exceptions(trials):
    """Wilson's upper limit for a count of none."""
    return (
        stats.binomtest(0, trials)
        .proportion_ci(2 * stats.norm.cdf(stats.t.ppf(0.975, trials - 1)) - 1, "wilson")
        .high
    )


def test_a_lead_that_every_row_shares_may_be_lacking_in_a_few_new_ones():
    ahead = lead(LOSSES + 2, LOSSES, single(100))
    assert (ahead.low, ahead.high) == pytest.approx((2 - 2 * exceptions(100), 2 + 2 * exceptions(100)))
    nearly = lead(LOSSES + np.linspace(1.999, 2.001, 100), LOSSES, single(100))
    assert (nearly.low, nearly.p) == pytest.approx((ahead.low, ahead.p))


OWN = fw.metric(accuracy_score, needs="labels", higher_is_better=True, name="own")
ROWS = np.arange(100)


@pytest.mark.parametrize(
    ("options", "units"),
    [
        ({}, 50),
        ({"interval": "corrected_t"}, 50),
        ({"cv": TimeSeriesSplit(4)}, 40),
        ({"group": ROWS // 4}, 25),
        ({"cv": fw.holdout()}, 10),
    ],
    ids=["rows", "corrected t", "time", "groups", "holdout"],
)
def test_classes_that_are_all_right_give_no_certainty(options, units):
    y = ROWS % 2
    models = {"perfect": GaussianNB(), "twin": GaussianNB(), "baseline": DummyClassifier()}
    names = ["roc_auc", "balanced_accuracy", "mcc", "log_loss", "brier"]
    study = fw.Study((y + ROWS / 1e4)[:, None], y, infer=False, **options)
    comparison = study.compare(models, [*names, OWN])
    for name in *names, "own":
        ahead, level = (comparison.difference("perfect", other, name) for other in ("baseline", "twin"))
        assert ahead.high - ahead.low > 0.01 and ahead.low * ahead.high > 0 and 0 < ahead.p < 0.05, name
        assert level.low < -0.03 and (level.value, level.high, level.p) == (0, -level.low, 1), name
        assert comparison["perfect"][name].high - comparison["perfect"][name].low > 0.03, name
    assert comparison.difference("perfect", "baseline", "roc_auc").low == pytest.approx(
        0.5 - exceptions(units)
    )


def test_accuracies_that_differ_in_one_row_or_in_all():
    y, plan = ROWS % 2, single(100)
    truth, accuracy = Truth("classification", y, np.arange(2), 1), catalogue("two classes")["accuracy"]
    right, one_off, wrong = (
        Sample(accuracy, batch_of(truth, {"predict": each[None]}, plan), plan)
        for each in (y, y | (ROWS == 0), 1 - y)
    )
    slight, whole = (difference(right, other, Method(right.batch, plan)) for other in (one_off, wrong))
    assert slight.high == pytest.approx(0.01 + exceptions(100))
    assert (whole.low, whole.high) == pytest.approx((1 - exceptions(100), 1))


def test_a_comparison_takes_any_name_of_a_metric_and_reads_the_output_that_each_model_has():
    X, y = np.random.default_rng(0).normal(size=(100, 2)) + ROWS[:, None] % 2, ROWS % 2
    models = {"margins": LinearDiscriminantAnalysis(), "probabilities": GaussianNB()}
    comparison = fw.Study(X, y, infer=False).compare(
        models, {"scorer": get_scorer("roc_auc"), "roc_auc": "auc"}
    )
    assert comparison.difference(*models).value == pytest.approx(comparison.difference(*models, "AUC").value)
    twice = fw.Comparison.of(dict.fromkeys("ab", comparison["margins"]))
    assert twice.verdict == "a and b have the same scorer: these data cannot tell them apart."


def test_results_are_compared_by_their_own_scores_or_not_at_all():
    X, y = np.random.default_rng(0).normal(size=(100, 2)) + ROWS[:, None] % 2, ROWS % 2

    def run(metrics, **options):
        return fw.Study(X, y, cv=2, infer=False, **options).run(GaussianNB(), metrics)

    a, b = run({"score": "recall"}), run({"score": "precision"})
    assert (
        fw.Comparison.of({"a": a, "b": b}).difference("a", "b").value
        == a["score"].value - b["score"].value
        != 0
    )
    with pytest.raises(fw.InputError, match="The results have different positive classes"):
        fw.Comparison.of({"a": run("f1"), "b": run("f1", positive=0)})
    with pytest.raises(fw.InputError, match="The models have no score in common"):
        fw.Comparison.of({"a": run({"F1": "f1"}), "b": run("f1")})
    with pytest.raises(fw.InputError, match="This result has no score"):
        a[["score"]]


def test_holm():
    np.testing.assert_allclose(holm([0.04, 0.01, 0.03, 0.6]), [0.09, 0.04, 0.09, 0.6])
    np.testing.assert_allclose(holm([np.nan, 0.7, 0.01]), [np.nan, 1, 0.03])
    assert len(holm([])) == 0


def test_the_tied_set_is_corrected_for_every_pair_and_not_only_those_of_the_best():
    assert tied_with("a", {("a", "b"): 0.02, ("c", "a"): 0.021, ("b", "c"): 0.9}) == ["b", "c"]
    assert tied_with("a", {("a", "b"): 0.02, ("c", "a"): 0.001, ("b", "c"): 0.9}) == []
    assert tied_with("a", {("a", "b"): np.nan}) == ["b"]
