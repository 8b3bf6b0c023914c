"""What the pictures draw, against scikit-learn's figures for the same predictions."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import foldwise as fw
from foldwise.report.plots.style import binned_means, label
from foldwise.results.baseline import baseline
from tests.report.cases import CASES, ODD, Study, classes, table

WEIGHTS = np.random.default_rng(0).exponential(size=400)


def case(name):
    return CASES[name]()[0]


def line(ax, name):
    return next(each for each in ax.lines if each.get_label() == name)


def names(labels):
    return [each.get_text() for each in labels]


@pytest.mark.parametrize("cv", [fw.kfold(3, repeats=2), fw.holdout(), ShuffleSplit(3, random_state=0)])
@pytest.mark.parametrize(
    ("y", "dummy"),
    [
        (table().y, DummyRegressor()),
        (table()[["y", "a"]].to_numpy(), DummyRegressor()),
        (classes(list("xyz")).y, DummyClassifier()),
        (table().y > 1, DummyClassifier()),
        (table()[["y", "a"]].to_numpy() > [-1, 1], DummyClassifier()),
    ],
)
def test_the_baseline_is_a_fitted_dummy(y, dummy, cv):
    evidence = Study(table()[["b"]], y, weight=WEIGHTS, cv=cv, test=0.2).run(dummy).evidence
    for output, values in baseline(evidence).batch.outputs.items():
        np.testing.assert_allclose(values, evidence.batch.outputs[output], atol=1e-12)


def test_scores_are_drawn_with_their_interval_and_folds(ax):
    result = case("time")
    score = result["mae"]
    drawn = [tuple(np.ravel(each.get_xdata())) for each in result.plot(ax=ax, metric="mae").lines]
    assert {(score.value,), (score.low, score.high), score.folds} <= set(drawn)
    assert names(ax.get_yticklabels()) == ["Ridge", "baseline"]


def test_a_lead_is_positive_where_lower_is_better(ax):
    comparison = case("comparison")
    lead = comparison.difference("tree", "linear", "log_loss")
    interval = comparison.plot("differences", ax, metric="log_loss").lines[2].get_xdata()
    assert lead.value > 0 and sorted(interval) == pytest.approx([lead.low, lead.high])


@pytest.mark.parametrize("positive", ["no", "yes"])
@pytest.mark.parametrize("model", [GaussianNB(), LinearSVC()])
@pytest.mark.parametrize(("kind", "metric"), [("roc", "roc_auc"), ("precision_recall", "average_precision")])
def test_the_area_under_a_curve_is_its_score(kind, metric, model, positive, ax):
    study = Study(classes(["no", "yes"]), "y", positive=positive, weight=WEIGHTS, cv=fw.kfold(repeats=1))
    result = study.run(model, metric)
    x, y = max(result.plot(kind, ax).lines, key=lambda each: len(each.get_xdata())).get_data()
    assert np.trapezoid(y, x) == pytest.approx(result[metric].value, abs=0.004)


def test_tied_scores_draw_the_diagonal(ax):
    x, y = Study(classes(["no", "yes"]), "y").run(DummyClassifier()).plot("roc", ax).lines[-1].get_data()
    np.testing.assert_allclose(x, y, atol=1e-12)


def test_confusion_counts_each_row_once(ax):
    result = case("two_classes")
    rows = result.predictions.query("repeat == 0")
    counts = [int(text.split()[1]) for text in names(result.plot("confusion", ax).texts)]
    assert counts == metrics.confusion_matrix(rows.truth, rows.prediction).ravel().tolist()


def test_many_classes_show_their_commonest_mistakes(ax):
    result = case("many_classes")
    mistakes = result.predictions.query("truth != prediction").value_counts(["truth", "prediction"])
    assert [bar.get_width() for bar in result.plot("confusion", ax).patches] == mistakes[:8].tolist()
    assert names(ax.get_yticklabels())[0] == "\n→ ".join(mistakes.index[0])


def test_each_class_has_its_weighted_recall_and_precision(ax):
    result = case("holdout")
    rows, order = result.predictions, names(result.plot("classes", ax).get_yticklabels())
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        rows.truth, rows.prediction, labels=order, sample_weight=result.data.weight[rows.row]
    )
    np.testing.assert_allclose(
        [line(ax, name).get_xdata() for name in ("precision", "recall")], [precision, recall]
    )


@pytest.mark.parametrize("positive", ["rare", "usual"])
def test_calibration_reaches_the_few_rows_of_a_rare_class(positive, ax):
    random = np.random.default_rng(0)
    said = random.random(100_000) ** 30
    y = np.where(random.random(len(said)) < said / 2, "rare", "usual")
    study = Study(said[:, None], y, positive=positive, cv=2)
    result = study.run(lambda fold: np.hstack([fold.X_validation, 1 - fold.X_validation]), "accuracy")
    drawn = np.array(result.plot("calibration", ax).lines[-1].get_data())
    claimed, happened = drawn if positive == "rare" else 1 - drawn
    assert claimed.max() > 0.9
    np.testing.assert_allclose(happened, claimed / 2, atol=0.06)


def test_every_bin_holds_enough_rows():
    x = np.r_[np.zeros(50), np.full(50, 5), np.full(3, 10)]
    np.testing.assert_allclose(binned_means(x, x, np.ones(103), 40)[0], [0, 280 / 53])


def test_residuals_are_those_of_the_chosen_output(ax):
    result = case("several_outputs")
    rows = result.predictions.query("repeat == 0")
    drawn = result.plot("residuals", ax, output="z").lines[0].get_ydata()
    np.testing.assert_allclose(np.sort(drawn), np.sort(rows.truth_z - rows.prediction_z))


def test_periods_run_forward_in_a_shuffled_table(ax):
    frame = table(200).assign(day=np.random.default_rng(0).permutation(200))
    result = Study(frame, "y", time="day").run(Ridge())
    np.testing.assert_allclose(result.plot("periods", ax).lines[0].get_ydata(), result["rmse"].folds)


def test_by_draws_the_breakdown(ax):
    result = case("two_classes")
    np.testing.assert_array_equal(
        result.plot(ax=ax, by="region").lines[-1].get_xdata(), result.by("region").roc_auc
    )


def test_a_plan_draws_each_fold_at_its_size(ax):
    plan = Study(table(200), "y", cv=4, test=0.2).plan
    bars = [[np.ptp(path.vertices[:, 0]) for path in each.get_paths()] for each in plan.plot(ax).collections]
    assert list(map(sum, bars)) == [120, 40, 40] * 4
    assert names(ax.get_legend().get_texts()) == ["training", "validation", "test"]


@pytest.mark.parametrize(("cv", "column"), [(fw.kfold(3), "fold"), (fw.holdout(repeats=3), "repeat")])
def test_bars_are_numbered_as_in_the_table_of_scores(cv, column, ax):
    result = Study(table(), "y", cv=cv).run(Ridge())
    numbered = [f"{column} {number}" for number in result.scores[column].unique()]
    assert names(result.plot("folds", ax).get_yticklabels()) == numbered


def test_training_groups_are_not_drawn_into_the_time_of_the_test(ax):
    training, test = (
        np.concatenate([path.vertices[:, 0] for path in each.get_paths()])
        for each in case("final").plot("folds", ax).collections
    )
    assert training.max() <= test.min()


def test_a_fold_of_one_row_in_many_is_still_drawn(ax):
    plan = Study(table(30_000), "y", cv=fw.leave_one_out()).plan
    assert len(plan.plot(ax).collections) == 2 * 10


def test_curves_tuning_and_permutations_draw_their_tables():
    options, tuning = CASES["regression"]()[1], case("two_classes").tuning
    curve, shuffled, axes = options["curves"][1], options["permutation"], Figure().subplots(3)
    np.testing.assert_array_equal(line(curve.plot(axes[0]), "validation").get_ydata(), curve.table.value)
    assert axes[0].get_xscale() == "log"
    assert shuffled.plot(axes[1]).patches[0].get_data().values.sum() == 99
    chosen = tuning.table.query("chosen > 0").inner_score
    np.testing.assert_array_equal(line(tuning.plot(axes[2]), "chosen").get_xdata(), chosen)


def test_without_axes_a_plot_opens_a_pyplot_figure():
    from matplotlib import pyplot

    ax = case("time").plot()
    assert ax.figure is pyplot.gcf()
    pyplot.close(ax.figure)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_labels_are_never_mathematics_and_never_dropped(ax):
    case("odd_labels").plot("scores", ax).figure.draw_without_rendering()  # "$x^$" is no formula
    legend = case("odd_labels").plot("roc", Figure().subplots()).get_legend()
    assert len(legend.get_texts()) == 5 and ODD[1] in names(legend.get_texts())


def test_long_labels_keep_both_ends_and_break_between_words():
    assert label("a very long name, number 12", 15) == "a very …mber 12"
    assert label("LogisticRegression", 15, 2) == "Logistic\nRegression"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"kind": "roc"},
            'Cannot draw "roc" for this result. Choose from "scores", "training", "folds", "predicted", '
            '"residuals" or "periods".',
        ),
        ({"kind": "by"}, 'Cannot draw "by" for this result. Name the column with by=.'),
        ({"metric": "rmsee"}, 'This result has no score "rmsee". Did you mean "rmse"?'),
        ({"output": 3}, 'There is no output "3". Choose from "y".'),
        ({"ax": Figure()}, "ax is a Figure. Pass one Matplotlib Axes, or leave it out."),
    ],
)
def test_what_cannot_be_drawn_is_refused(arguments, message):
    with pytest.raises(fw.InputError) as refusal:
        case("time").plot(**arguments)
    assert str(refusal.value) == message
