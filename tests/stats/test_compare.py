"""Paired differences, Holm's correction and the tied set."""

import numpy as np
import pytest
from scipy import stats

from foldwise.data import Truth
from foldwise.stats import Difference, difference, holm, tied_with
from tests.metrics.cases import batch_of, plan_of
from tests.stats.test_intervals import MAE, single

LOSSES = np.random.default_rng(0).uniform(1, 9, 100)


def lead(a, b, plan):
    truth = Truth("regression", np.zeros(100))
    return difference(MAE, *(batch_of(truth, {"predict": each[None]}, plan) for each in (a, b)), plan)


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


def test_holm():
    np.testing.assert_allclose(holm([0.04, 0.01, 0.03, 0.6]), [0.09, 0.04, 0.09, 0.6])
    np.testing.assert_allclose(holm([np.nan, 0.7, 0.01]), [np.nan, 1, 0.03])
    assert len(holm([])) == 0


def test_the_tied_set_is_corrected_for_every_pair_and_not_only_those_of_the_best():
    assert tied_with("a", {("a", "b"): 0.02, ("c", "a"): 0.021, ("b", "c"): 0.9}) == ["b", "c"]
    assert tied_with("a", {("a", "b"): 0.02, ("c", "a"): 0.001, ("b", "c"): 0.9}) == []
    assert tied_with("a", {("a", "b"): np.nan}) == ["b"]
