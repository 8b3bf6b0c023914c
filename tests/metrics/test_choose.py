"""Names, scorers and functions, and what is refused before any fit."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.dummy import DummyClassifier

import foldwise as fw
from foldwise.data import Truth
from foldwise.errors import InputError
from foldwise.metrics import metric
from tests.metrics.cases import batch_of, chosen, made_up, one_by_one, plan_of, value_of

FOLDS = plan_of(np.arange(60) // 20)
NUMBERS, BINARY, CLASSES, LABELS = (made_up(kind)[0] for kind in ("numbers", "binary", "classes", "labels"))
WORDS = replace(BINARY, classes=np.array(["no", "yes"]))
RARE = replace(BINARY, values=(np.arange(60) % 10 == 0) * 1)
AUC = metric(sk.roc_auc_score, needs="probabilities", higher_is_better=True)


def names(*args, **kwargs):
    return [each.name for each in chosen(*args, **kwargs)[0]]


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        (NUMBERS, "rmse mae r2"),
        (BINARY, "roc_auc log_loss accuracy"),
        (RARE, "roc_auc log_loss accuracy average_precision f1"),
        (CLASSES, "accuracy balanced_accuracy log_loss"),
        (LABELS, "f1_micro f1_macro hamming_loss accuracy roc_auc"),
    ],
)
def test_defaults(truth, expected):
    assert names(None, truth, FOLDS) == expected.split()


def test_rows_with_no_target_make_no_class_rare():
    y = np.where(np.arange(200) < 40, np.arange(200) % 2, np.nan)
    result = fw.Study(np.arange(200.0)[:, None], y, cv=2, infer=False).run(DummyClassifier())
    assert list(result) == ["roc_auc", "log_loss", "accuracy"]


def test_a_default_that_cannot_be_had_is_left_out_with_the_reason():
    metrics, notes = chosen(None, BINARY, one_by_one(60), ["predict", "decision_function"])
    assert [each.name for each in metrics] == ["accuracy"]
    assert notes[0].startswith("roc_auc is left out: it ranks rows within a fold")
    assert notes[1].startswith("log_loss is left out: the model has no predict_proba.")


def test_names_lose_their_sign_and_losses_are_positive():
    asked = ["neg_mean_squared_error", "MSE", "neg_median_absolute_error", "R2"]
    assert names(asked, NUMBERS, FOLDS) == ["mse", "median_absolute_error", "r2"]
    assert names({"a": "mae", "b": "mae"}, NUMBERS, FOLDS) == ["a", "b"]
    truth, outputs = made_up("numbers")
    for function in sk.mean_absolute_error, partial(sk.mean_absolute_error, multioutput="uniform_average"):
        scorer = sk.make_scorer(function, greater_is_better=False)
        (made,), _ = chosen(scorer, truth, FOLDS)
        assert (made.name, made.higher_is_better) == ("mean_absolute_error", False)
        np.testing.assert_allclose(
            value_of(scorer, truth, outputs, FOLDS), value_of("mae", truth, outputs, FOLDS)
        )


@pytest.mark.parametrize("name", sk.get_scorer_names())
def test_every_scorer_name_works_on_some_target(name):
    for kind in "binary", "labels", "numbers":
        truth, outputs = made_up(kind, candidates=1)
        if name == "top_k_accuracy":
            truth, outputs = made_up("classes", candidates=1)
        try:
            value = value_of(name, truth, outputs, FOLDS)
        except InputError:
            continue
        assert np.isfinite(value).all()
        return
    pytest.fail("refused for every target")


def test_a_function_gets_the_users_labels_and_weights():
    calls = []

    def spy(y, predicted, weights):
        calls.append((y, predicted, weights))
        return np.average(y == predicted, weights=weights)

    outputs, weight = made_up("binary", candidates=1)[1], np.arange(60.0)
    value_of(metric(spy, needs="labels", higher_is_better=True), WORDS, outputs, FOLDS, weight)
    y, predicted, weights = calls[-1]
    assert y.tolist() == WORDS.classes[WORDS.values[40:]].tolist()
    assert predicted.tolist() == WORDS.classes[outputs["predict"][0, 40:]].tolist()
    assert weights.tolist() == weight[40:].tolist()


@pytest.mark.parametrize("labels", [np.arange(60), np.repeat(range(20), [1, 2, 3, 6] * 5)])
@pytest.mark.parametrize(
    ("kind", "name", "asked"),
    [
        ("outputs", "r2", metric(sk.r2_score, needs="values", higher_is_better=True)),
        ("binary", "f1", sk.make_scorer(sk.f1_score)),
        ("binary", "log_loss", metric(sk.log_loss, needs="probabilities", higher_is_better=False)),
        ("classes", "log_loss", sk.get_scorer("neg_log_loss")),
        ("labels", "hamming_loss", metric(sk.hamming_loss, needs="labels", higher_is_better=False)),
    ],
)
def test_functions_and_scorers_pool_under_leave_one_out(kind, name, asked, labels):
    (truth, outputs), weight = made_up(kind, candidates=1), np.linspace(1, 2, 60)
    given = truth, outputs, plan_of(labels, kind="leave_one_out"), weight
    np.testing.assert_allclose(value_of(asked, *given), value_of(name, *given))


def test_a_scorer_reads_the_output_that_the_model_has():
    for output in "predict_proba", "decision_function":
        (made,), _ = chosen(sk.get_scorer("roc_auc"), WORDS, FOLDS, ["predict", output])
        assert made.reads == (output,)


def test_a_function_that_fails_on_an_ordinary_fold_stops_the_run():
    truth, outputs = made_up("numbers")
    (made,), _ = chosen(metric(sk.mean_gamma_deviance, needs="values", higher_is_better=False), truth, FOLDS)
    with pytest.raises(InputError, match='The metric "mean_gamma_deviance" failed on a fold: ValueError'):
        made.tally(batch_of(truth, {"predict": -outputs["predict"]}, FOLDS))


def test_a_function_with_no_best_prediction_is_let_through():
    bias = metric(lambda y, p: (p - y).mean(), needs="values", higher_is_better=False, name="bias")
    assert names(bias, NUMBERS, FOLDS) == ["bias"]


@pytest.mark.parametrize(
    ("asked", "truth", "message"),
    [
        ("rsme", NUMBERS, 'There is no metric "rsme". Did you mean "rmse"'),
        ("accuracy", NUMBERS, 'and this one has numbers. Use "rmse", "mae" or "r2".'),
        ("f1", CLASSES, 'has more than two classes. Use "f1_macro", "f1_micro" or "f1_weighted".'),
        ("msle", Truth("regression", np.arange(60.0) - 9), "it is undefined for a target of -9."),
        ([], NUMBERS, "metrics is empty."),
        (3, NUMBERS, '"3" is not a metric.'),
        ([AUC, replace(AUC)], BINARY, '2 metrics are called "roc_auc_score". Pass a dict'),
        (AUC, NUMBERS, "needs probabilities, but the target is numbers."),
        (AUC, replace(WORDS, positive=0), 'or have it read the probabilities as those of "no".'),
        (sk.make_scorer(sk.mean_squared_error), NUMBERS, "would win. Make it with greater_is_better=False."),
        (sk.make_scorer(sk.log_loss, response_method="predict_proba"), RARE, "greater_is_better=False."),
        (metric(sk.r2_score, needs="values", higher_is_better=False), NUMBERS, "higher_is_better=True."),
        (sk.make_scorer(sk.f1_score), WORDS, '"f1_score" failed in a trial: ValueError: pos_label=1'),
        (sk.mean_absolute_error, NUMBERS, "wrap a function of truth and predictions in fw.metric."),
        (
            lambda model, X, y: model.predict(X).sum() / X.shape[1],
            NUMBERS,
            "neither the features nor the model",
        ),
        (metric(lambda y, p: y - p, needs="values", higher_is_better=True), NUMBERS, "return one number."),
    ],
)
def test_refusals(asked, truth, message):
    with pytest.raises(InputError, match=re.escape(message)):
        chosen(asked, truth, FOLDS)


@pytest.mark.parametrize("asked", ["roc_auc", "average_precision", AUC, sk.get_scorer("average_precision")])
def test_ranking_under_leave_one_out_points_to_kfold(asked):
    with pytest.raises(InputError, match=re.escape("which is biased. Use cv=fw.kfold()")):
        chosen(asked, BINARY, one_by_one(60))


@pytest.mark.parametrize("asked", ["log_loss", AUC, sk.get_scorer("neg_log_loss")])
def test_probabilities_that_were_asked_for_must_be_there(asked):
    with pytest.raises(InputError, match="the model has no predict_proba"):
        chosen(asked, BINARY, FOLDS, ["predict"])


def test_a_function_must_take_the_studys_weights():
    unweighted = metric(lambda y, p: abs(y - p).mean(), needs="values", higher_is_better=False)
    with pytest.raises(InputError, match="The study has weights, so give its function a sample_weight"):
        chosen(unweighted, NUMBERS, FOLDS, weight=np.ones(60))


def test_metric_checks_its_arguments():
    with pytest.raises(InputError, match='needs="proba" is unknown'):
        metric(len, needs="proba", higher_is_better=True)
    with pytest.raises(InputError, match='higher_is_better is "no"'):
        metric(len, needs="labels", higher_is_better="no")
