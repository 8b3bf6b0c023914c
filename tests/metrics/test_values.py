"""Pooling, averaging, and the scores that other tools get wrong."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.model_selection import TimeSeriesSplit

from foldwise.candidate import Candidate
from foldwise.data import Data, Truth
from foldwise.metrics import Batch, metric
from foldwise.metrics.catalogue import catalogue, kind_of
from foldwise.plan import Listed, Plan, Segments
from foldwise.predictions import Failure
from foldwise.request import Request
from tests.metrics.cases import KINDS, batch_of, chosen, made_up, one_by_one, plan_of, value_of

WEIGHT = np.random.default_rng(2).uniform(0.2, 3, 60)
TWICE = plan_of(np.arange(60) % 3, np.arange(60) // 20)


def everything(truth):
    return catalogue(kind_of(truth)).values()


@pytest.mark.parametrize("plan", [TWICE, one_by_one(60)])
@pytest.mark.parametrize("kind", KINDS)
def test_a_pooled_value_is_the_score_of_all_rows_at_once(kind, plan):
    truth, outputs = made_up(kind)
    whole = batch_of(truth, outputs, plan_of([0] * 60), WEIGHT)
    for each in everything(truth):
        assert each.pools(plan) == (each.name not in ("roc_auc", "average_precision"))
        if each.pools(plan):
            tally = each.tally(batch_of(truth, outputs, plan, WEIGHT))
            expected = each.folds(each.tally(whole))[:, 0]
            np.testing.assert_allclose([each.value(tally, plan), each.pooled(tally)], [expected] * 2, 1e-10)


@pytest.mark.parametrize(
    ("kind", "name", "function"),
    [
        ("classes", "kappa", sk.cohen_kappa_score),
        ("binary", "specificity", lambda y, p, **w: sk.recall_score(y, p, pos_label=0, **w)),
        ("labels", "hamming_loss", sk.hamming_loss),
        (
            "labels",
            "f1_samples",
            lambda y, p, **w: sk.f1_score(y, p, average="samples", zero_division=0, **w),
        ),
        (
            "labels",
            "log_loss",
            lambda y, p, **w: np.mean([sk.log_loss(y[:, i], p[:, i], **w) for i in range(3)]),
        ),
        ("labels", "brier", sk.mean_squared_error),
        ("classes", "average_precision", sk.average_precision_score),
        ("numbers", "max_error", lambda y, p, **w: sk.max_error(y, p)),
    ],
)
def test_metrics_without_a_named_scorer(kind, name, function):
    truth, outputs = made_up(kind)
    output = outputs["predict_proba" if name in ("log_loss", "brier", "average_precision") else "predict"]
    expected = function(truth.values, output[0], sample_weight=WEIGHT)
    assert value_of(name, truth, outputs, plan_of([0] * 60), WEIGHT)[0] == pytest.approx(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_a_cell_is_the_same_to_the_last_digit_whatever_shares_its_batch(kind):
    truth, outputs = made_up(kind)
    plan = plan_of(np.repeat([0, 1, 2], [30, 17, 13]))
    batch = batch_of(truth, outputs, plan, WEIGHT)
    alone = Batch(
        truth, Segments.of([np.arange(30, 47)]), {o: v[1:, 30:47] for o, v in outputs.items()}, WEIGHT
    )
    for each in everything(truth):
        assert np.array_equal(each.tally(batch)[1, 1], each.tally(alone)[0, 0]), each.name


@pytest.mark.parametrize("kind", KINDS)
def test_zeros_and_empty_segments_neither_raise_nor_warn(kind):
    truth, outputs = made_up(kind)
    segments = Segments.sized(np.arange(60), np.array([0, 59, 0, 1, 0]))
    batch = Batch(truth, segments, {output: 0 * values for output, values in outputs.items()})
    with warnings.catch_warnings(action="error"):
        for each in everything(truth):
            assert np.isnan(each.folds(each.tally(batch))[:, ::2]).all(), each.name


@pytest.mark.parametrize("kind", ["walk_forward", "custom"])
def test_folds_that_walk_forward_get_no_credit_for_the_trend(kind):
    y = np.arange(60.0)
    outputs = {"predict": (y // 10 * 10 - 1)[None]}
    plan = Plan((Listed(tuple(TimeSeriesSplit().split(y))),), 60, kind)
    expected = sk.r2_score(y[10:20], [9] * 10)
    assert value_of("r2", Truth("regression", y), outputs, plan)[0] == pytest.approx(expected)
    assert expected < -3


def test_r2_keeps_its_digits_far_from_zero():
    truth, outputs = made_up("numbers")
    far = value_of(
        "r2", replace(truth, values=truth.values + 1e9), {"predict": outputs["predict"] + 1e9}, TWICE
    )
    np.testing.assert_allclose(far, value_of("r2", truth, outputs, TWICE), 1e-5)


def test_log_loss_is_defined_in_a_fold_that_lacks_a_class():
    truth = Truth("classification", np.array([0, 1, 2, 0, 1, 2, 0, 1, 0]), np.arange(3))
    batch = batch_of(truth, {"predict_proba": np.full((1, 9, 3), 1 / 3)}, plan_of(np.arange(9) // 3))
    log_loss = catalogue(kind_of(truth))["log_loss"]
    assert log_loss.folds(log_loss.tally(batch))[0, 2] == pytest.approx(np.log(3))


def test_weights_count_in_the_score():
    truth = Truth("classification", np.array([0, 0, 0, 1] * 2), np.arange(2), 1)
    outputs, plan = {"predict": np.ones((1, 8), int)}, plan_of(np.arange(8) // 4)
    assert value_of("accuracy", truth, outputs, plan, np.array([1, 1, 1, 9] * 2)) == 0.75


def test_a_perfect_model_has_f1_one_under_leave_one_out_with_text_labels():
    truth = Truth("classification", np.array([0] * 8 + [1] * 2), np.array(["no", "yes"]), 1)
    assert value_of("f1", truth, {"predict": truth.values[None]}, one_by_one(10)) == 1


@pytest.mark.parametrize("output", ["predict_proba", "decision_function"])
def test_the_positive_class_may_be_the_first(output):
    truth, outputs = made_up("binary")
    truth, whole, wanted = replace(truth, positive=0), plan_of([0] * 60), truth.values == 0
    scores = outputs[output][0, :, 0] if output == "predict_proba" else -outputs[output][0]
    precision = value_of("average_precision", truth, {output: outputs[output]}, whole)[0]
    assert precision == pytest.approx(sk.average_precision_score(wanted, scores))
    recall = value_of("recall", truth, outputs, whole)[0]
    assert recall == pytest.approx(sk.recall_score(wanted, outputs["predict"][0] == 0))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [1, 12])
def test_long_and_short_folds_rank_alike_with_and_without_ties(decimals, weighted):
    sizes = [6000, 40, 5001, 33]
    truth, outputs = made_up("binary", sum(sizes), decimals=decimals)
    plan, weight = plan_of(np.repeat(range(4), sizes)), np.resize(WEIGHT, sum(sizes)) if weighted else None
    batch, scores = batch_of(truth, outputs, plan, weight), outputs["decision_function"][1]
    for name, function in ("roc_auc", sk.roc_auc_score), ("average_precision", sk.average_precision_score):
        each = catalogue("two classes")[name]
        expected = [
            function(truth.values[rows], scores[rows], sample_weight=weight[rows] if weighted else None)
            for _, rows in plan
        ]
        np.testing.assert_allclose(each.folds(each.tally(batch))[1], expected, 1e-12)


def test_auc_is_the_mean_of_the_folds_that_define_it():
    truth = Truth("classification", np.array([0, 1, 0, 1, 0, 0]), np.arange(2), 1)
    outputs = {"decision_function": np.array([[0.0, 1, 5, 5, 8, 9]])}
    assert value_of("roc_auc", truth, outputs, plan_of([0, 0, 1, 1, 2, 2])) == 0.75


@pytest.mark.parametrize("kind", ["kfold", "walk_forward"])
@pytest.mark.parametrize("asked", ["roc_auc", "log_loss", "roc_auc_ovo"])
def test_a_prediction_that_is_no_number_spoils_the_value_and_is_not_skipped(asked, kind):
    truth, outputs = made_up("binary")
    outputs["predict_proba"][0, 7] = np.nan
    values = value_of(asked, truth, {"predict_proba": outputs["predict_proba"]}, replace(TWICE, kind=kind))
    assert np.isnan(values).tolist() == [True, False]


@pytest.mark.parametrize("name", ["accuracy", "f1", "roc_auc", "log_loss"])
def test_each_candidate_is_scored_against_its_own_shuffle(name):
    truth, outputs = made_up("binary")
    order, plan = np.random.default_rng(0).permutation(60), plan_of(np.arange(60) % 3)
    candidates = Candidate(None), Candidate(None, shuffle=lambda: order)
    request = Request(Data(truth.values, truth.values, truth), candidates, plan, training="sample")
    predictions = request.blank()
    predictions.answered[:] = True
    predictions.values = {output: values[:, request.scored.rows] for output, values in outputs.items()}
    each = catalogue(kind_of(truth))[name]
    expected = [value_of(name, truth, outputs, plan)[0], value_of(name, truth.take(order), outputs, plan)[1]]
    for training in False, True:
        batch = Batch.of(request, predictions, training)
        assert np.shares_memory(batch.outputs["predict"], predictions.values["predict"])
        np.testing.assert_allclose(each.value(each.tally(batch), plan), expected)


def test_a_function_is_not_called_on_a_failed_cell():
    truth, outputs = made_up("numbers", candidates=1)
    plan = plan_of(np.arange(60) // 30)
    request = Request(Data(truth.values, truth.values, truth), (Candidate(None),), plan)
    predictions = request.blank()
    predictions.answered[:] = True
    predictions.failures[0, 1] = Failure(ValueError(), "")
    predictions.write("predict", 0, slice(30), outputs["predict"][0, :30])
    (gamma,), _ = chosen(metric(sk.mean_gamma_deviance, needs="values", higher_is_better=False), truth, plan)
    assert np.isnan(gamma.folds(gamma.tally(Batch.of(request, predictions)))).tolist() == [[False, True]]
