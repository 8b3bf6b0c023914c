"""The vectorised metrics against scikit-learn's own scorers."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, get_scorer_names

from foldwise.data import Truth
from foldwise.metrics import Replay, sklearn_twin
from tests.metrics.cases import KINDS, batch_of, made_up, plan_of


def by_sklearn(name, truth, outputs, rows, weight):
    """The scorer's answer, and NaN where it warns or raises."""
    model = Replay(truth, {output: values[0, rows] for output, values in outputs.items()})
    y = truth.values[rows] if truth.classes is None else truth.classes[truth.values[rows]]
    params = {} if weight is None else {"sample_weight": weight[rows]}
    with warnings.catch_warnings(action="error"):
        try:
            return model.scored_by(get_scorer(name), y, **params)
        except (ValueError, TypeError, Warning):
            return np.nan


def twins_agree(truth, outputs, plan, weight):
    """Asserts that each fold which a twin answers is right, and gives the answers by name."""
    answers, batch = {}, batch_of(truth, outputs, plan, weight)
    for name in get_scorer_names():
        if metric := sklearn_twin(name, truth):
            with warnings.catch_warnings(action="error"):
                answers[name] = ours = metric.sign * metric.folds(metric.tally(batch))[0]
            for fold in np.flatnonzero(~np.isnan(ours)):
                theirs = by_sklearn(name, truth, outputs, plan.validation(fold), weight)
                assert ours[fold] == pytest.approx(theirs, rel=1e-10, abs=1e-12), (name, fold)
    return answers


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_twins_give_the_scorers_numbers_on_ordinary_and_tiny_folds(kind, weighted):
    sizes = [40, 1, 2, 3, 5]
    truth, outputs = made_up(kind, sum(sizes))
    weight = np.random.default_rng(1).choice([0, 0.5, 1.3, 4], sum(sizes)) if weighted else None
    answers = twins_agree(truth, outputs, plan_of(np.repeat(range(len(sizes)), sizes)), weight)
    unanswered = {name for name, folds in answers.items() if np.isnan(folds[0])}
    assert len(answers) >= 8
    assert all(name.endswith("_samples") or (weighted and name == "neg_max_error") for name in unanswered)


@pytest.mark.parametrize("classes", [[1, 2], [-1, 1], ["no", "yes"], [False, True], [2, 5]])
def test_twins_take_the_positive_class_of_the_scorer_and_not_of_the_study(classes):
    truth, outputs = made_up("binary", 20)
    truth = replace(truth, classes=np.array(classes), positive=0)
    answers = twins_agree(truth, outputs, plan_of([0] * 20), None)
    assert ("f1" in answers) == (1 in classes)
    assert not np.isnan(list(answers.values())).any()


@pytest.mark.parametrize("spoil", [np.nan, np.inf, -3.0])
@pytest.mark.parametrize("kind", ["numbers", "binary"])
def test_twins_leave_unsound_predictions_to_the_scorer(kind, spoil):
    truth, outputs = made_up(kind, 20)
    for values in outputs.values():
        if values.dtype.kind == "f":
            values[0, 3] = spoil
    answers = twins_agree(truth, outputs, plan_of([0] * 20), None)
    assert np.isnan(answers["neg_log_loss" if kind == "binary" else "neg_mean_squared_log_error"]).all()


def test_log_loss_clips_at_the_precision_of_the_model():
    truth, outputs = made_up("binary", 20)
    outputs = {"predict_proba": outputs["predict_proba"].round().astype(np.float32)}
    outputs["predict_proba"][..., 0] = 1 - outputs["predict_proba"][..., 1]
    metric = sklearn_twin("neg_log_loss", truth)
    ours = metric.sign * metric.folds(metric.tally(batch_of(truth, outputs, plan_of([0] * 20))))[0, 0]
    assert ours == pytest.approx(by_sklearn("neg_log_loss", truth, outputs, np.arange(20), None), rel=1e-6)


def test_only_scikit_learns_own_names_have_twins():
    truth, _ = made_up("numbers")
    assert [sklearn_twin(name, truth) for name in ("rmse", "mean_squared_error", "accuracy")] == [None] * 3


@pytest.mark.parametrize("name", ["roc_auc", "neg_log_loss", "f1_macro", "top_k_accuracy"])
@pytest.mark.filterwarnings("ignore")
def test_a_replay_scores_as_the_model_does_when_it_never_saw_a_class(name):
    X, y = make_classification(40, random_state=0)
    model = LogisticRegression().fit(X, 2 * y)
    margins, probabilities = model.decision_function(X), model.predict_proba(X)
    outputs = {
        "predict": model.predict(X),
        "predict_proba": np.insert(probabilities, 1, 0, axis=1),
        "decision_function": np.c_[-margins, 0 * margins, margins],
    }
    replay = Replay(Truth("classification", 2 * y, np.arange(3)), outputs, seen=np.array([0, 2]))
    assert replay.scored_by(get_scorer(name), 2 * y) == get_scorer(name)(model, X, 2 * y)


@pytest.mark.parametrize("labels", [2, 3])
def test_a_replay_scores_labels_as_the_model_does(labels):
    X, y = make_multilabel_classification(40, n_classes=labels, n_labels=1, random_state=0)
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, y)
    replay = Replay(Truth("multilabel", y), {"predict_proba": np.array(model.predict_proba(X))[..., 1].T})
    scorer = get_scorer("average_precision")
    assert replay.scored_by(scorer, y) == scorer(model, X, y)
