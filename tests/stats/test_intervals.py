"""Intervals against their formulas, worked out independently, and on awkward plans."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.model_selection import RepeatedKFold, ShuffleSplit, TimeSeriesSplit

from foldwise.data import Truth
from foldwise.errors import InputError
from foldwise.metrics import Batch, metric
from foldwise.metrics.catalogue import catalogue, kind_of
from foldwise.plan import Listed, Plan
from foldwise.stats import Method, Sample, check_interval, estimate
from tests.metrics.cases import KINDS, batch_of, chosen, made_up, one_by_one, plan_of

pytestmark = pytest.mark.filterwarnings("error")
MAE = catalogue("numbers")["mae"]


def listed(pairs, rows=60, kind="custom"):
    return Plan((Listed(tuple(pairs)),), rows, kind)


def single(rows):
    return listed([(np.arange(0), np.arange(rows))], rows, "test")


def score_of(each, batch, plan, training=None, **options):
    return estimate(Sample.of(each, batch, plan, training), Method(batch, plan, **options))


def scored(name, truth, outputs, plan, weight=None, **options):
    (each,), _ = chosen(name, truth, plan, outputs, weight)
    return score_of(each, batch_of(truth, outputs, plan, weight), plan, **options)


def of_losses(losses, plan, training=None, **options):
    """The mean absolute error of a model with these losses, which are repeats x rows."""
    segments = plan.validations(np.arange(len(plan)))
    repeats, truth = plan.locate(segments.owners)[0], Truth("regression", np.zeros(plan.rows))

    def batch(values):
        return Batch(truth, segments, {"predict": np.atleast_2d(values)[repeats, segments.rows][None]})

    return score_of(
        MAE, batch(losses), plan, training=None if training is None else batch(training), **options
    )


def low_margin(score):
    return score.value * np.log(score.value / score.low)


@pytest.mark.parametrize("kind", KINDS)
def test_a_rows_contribution_is_the_slope_of_the_score_in_its_weight(kind):
    truth, outputs = made_up(kind, 30, candidates=1)
    weight, plan = np.linspace(0.5, 2, 30), single(30)
    for each in catalogue(kind_of(truth)).values():
        batch = batch_of(truth, outputs, plan, weight)
        tally, moves = each.tally_with_contributions(batch, plan.starts)
        assert np.array_equal(tally, each.tally(batch)), each.name
        if each.name == "max_error":
            assert moves is None
            continue
        for row in 0, 7, 29:
            nudge = 1e-5 * (np.arange(30) == row)
            up, down = (
                each.pooled(each.tally(replace(batch, weight=weight * (1 + n)))) for n in (nudge, -nudge)
            )
            assert moves[row] == pytest.approx((up - down)[0] / 2e-5, abs=1e-8), each.name


def test_repeats_give_the_documented_variance():
    rng = np.random.default_rng(0)
    losses = rng.uniform(1, 3, 200) + rng.uniform(0, 0.3, (3, 200))
    centred = losses - losses.mean(axis=1, keepdims=True)
    m, w = centred.mean(axis=0).var(ddof=1), centred.var(axis=0, ddof=1).sum() / 199
    score = of_losses(losses, plan_of(*(rng.permutation(200) % 5 for _ in range(3))))
    assert low_margin(score) == pytest.approx(stats.t.ppf(0.975, 199) * np.sqrt((m + 5 * w) / 200))


@pytest.mark.parametrize("rows", [500, 9000])
def test_one_repeat_is_widened_only_as_far_as_the_training_losses_differ(rows):
    losses, plan = np.random.default_rng(0).uniform(1, 3, rows), plan_of(np.arange(rows) % 5)
    plain = stats.t.ppf(0.975, rows - 1) * stats.sem(losses)
    ratios = [
        low_margin(of_losses(losses, plan, training)) / plain for training in (losses, 0 * losses, None)
    ]
    assert ratios == pytest.approx([1, np.sqrt(2), np.sqrt(2)])


def test_few_groups_are_the_units_and_double_the_variance():
    levels, groups = np.random.default_rng(0).uniform(1, 3, 20), np.arange(200) // 10 * 3
    score = of_losses(levels.repeat(10), plan_of(np.arange(200) // 10 % 5), groups=groups)
    assert low_margin(score) == pytest.approx(stats.t.ppf(0.975, 19) * stats.sem(levels) * np.sqrt(2))


def test_heavy_tails_widen_the_high_side_alone():
    rng = np.random.default_rng(0)
    light, heavy = (of_losses(losses, single(2000)) for losses in (rng.random(2000), rng.pareto(1.5, 2000)))
    leans = [np.log(score.high / score.value) / np.log(score.value / score.low) for score in (light, heavy)]
    assert leans == pytest.approx([1, np.sqrt(2)], abs=1e-3)


def test_folds_that_differ_more_than_their_rows_can_explain_set_the_interval():
    labels = np.arange(1000) // 200
    losses = np.array([1.0, 3, 2, 5, 4])[labels] + np.random.default_rng(0).random(1000)
    score = of_losses(losses, plan_of(labels, kind="custom"))
    assert low_margin(score) == pytest.approx(stats.t.ppf(0.975, 4) * score.sd * np.sqrt(1 / 5 + 1 / 4))


def test_holdouts_that_agree_are_no_surer_than_their_rows():
    losses, rows = np.tile(np.linspace(1, 3, 100), 2), np.arange(200)
    halves = rows[:100], rows[100:]
    score = of_losses([losses] * 2, Plan((Listed((halves,)), Listed((halves[::-1],))), 200, "holdout"))
    assert score.sd == 0
    assert low_margin(score) == pytest.approx(stats.t.ppf(0.975, 199) * stats.sem(losses) * np.sqrt(2))


def test_a_test_set_under_time_counts_stretches_and_not_rows():
    levels = np.random.default_rng(0).uniform(1, 3, 10)
    times = np.random.default_rng(1).permutation(500) // 5
    score = of_losses(levels[times // 10], single(500), times=times)
    assert low_margin(score) == pytest.approx(stats.t.ppf(0.975, 9) * stats.sem(levels))
    at_once = of_losses(levels[times // 10], single(500), times=0 * times)
    assert at_once.low == of_losses(levels[times // 10], single(500)).low


@pytest.mark.parametrize("folds", [5, 50])
def test_a_drifting_score_reaches_the_next_period_with_any_number_of_folds(folds):
    losses = np.linspace(1, 3, 600) ** 2
    plan = listed(TimeSeriesSplit(folds, test_size=500 // folds).split(losses), 600, "walk_forward")
    score = of_losses(losses, plan)
    assert score.high > np.mean(np.linspace(3, 3 + 1 / 3, 100) ** 2)
    assert score.low > 1


def test_corrected_t_is_nadeau_and_bengios():
    truth, outputs = made_up("numbers", candidates=1)
    plan = plan_of(np.arange(60) % 5, np.arange(60) // 12)
    score = scored("mae", truth, outputs, plan, interval="corrected_t")
    margin = stats.t.ppf(0.975, 9) * np.std(score.folds, ddof=1) * np.sqrt(1 / 10 + 12 / 48)
    assert (score.low, score.high) == pytest.approx((score.mean - margin, score.mean + margin))
    with pytest.raises(InputError, match='interval="boot" is unknown'):
        check_interval("boot")


def test_a_perfect_score_is_as_sure_as_its_units_allow():
    y = (np.arange(200) < 10) * 1
    truth, outputs = (
        Truth("classification", y, np.arange(2), 1),
        {"predict": y[None], "decision_function": 1.0 * y[None]},
    )
    plan = plan_of(np.arange(200) % 5)
    for name, groups, units in (
        ("accuracy", None, 200),
        ("accuracy", np.arange(200) % 20, 20),
        ("roc_auc", None, 10),
    ):
        score = scored(name, truth, outputs, plan, groups=groups)
        assert score.high == 1
        assert score.low == pytest.approx(units / (units + stats.t.ppf(0.975, units) ** 2), abs=0.002)


def test_auc_by_one_group_at_a_time_varies_as_the_groups_do():
    truth, outputs = made_up("binary", 400, candidates=1)
    groups = np.arange(400) // 40
    score = scored("roc_auc", truth, outputs, plan_of(groups, kind="leave_one_out"), groups=groups)
    assert score.high - score.low > 2 * stats.t.ppf(0.975, 9) * stats.sem(score.folds)


@pytest.mark.parametrize("plan", [single(60), one_by_one(60)])
def test_a_function_without_folds_to_vary_over_gets_an_interval_like_its_built_in_twin(plan):
    truth, outputs = made_up("numbers", candidates=1)
    own = metric(lambda y, p: np.abs(y - p).mean(), needs="values", higher_is_better=False)
    theirs, ours = (scored(each, truth, outputs, plan) for each in (own, "mae"))
    assert theirs.value - theirs.low == pytest.approx(low_margin(ours), rel=0.35)


ROWS = np.arange(60)
PLANS = {
    "repeats": plan_of(ROWS % 5, ROWS // 12),
    "equal repeats": plan_of(ROWS % 5, ROWS % 5),
    "unused rows": plan_of(ROWS % 4 - 1, ROWS * 7 % 60 % 4 - 1, kind="custom"),
    "one by one": one_by_one(60),
    "single": single(60),
    "overlapping": listed(ShuffleSplit(4, test_size=0.5, random_state=0).split(ROWS)),
    "repeats in one round": listed(RepeatedKFold(n_splits=3, n_repeats=2, random_state=0).split(ROWS)),
    "holdouts": Plan(
        tuple(Listed(((ROWS[i < ROWS % 3], ROWS[i == ROWS % 3]),)) for i in (0, 1)), 60, "holdout"
    ),
    "forward": listed(TimeSeriesSplit(2).split(ROWS)),
    "purged": plan_of(ROWS // 20, kind="purged"),
}


@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_metric_has_an_interval_around_its_value_on_every_plan(kind, plan):
    truth, outputs = made_up(kind, candidates=1)
    batch = batch_of(truth, outputs, plan, np.minimum(ROWS % 7, 3.0))
    for number, each in enumerate(catalogue(kind_of(truth)).values()):
        roles = [{}, {"groups": ROWS % 30}, {"times": ROWS // 2}][number % 3]
        score = score_of(each, batch, plan, training=batch, **roles)
        if plan.kind == "leave_one_out" and not each.pools(plan):
            assert score.defined == 0
            assert np.isnan([score.value, score.low, score.high, score.mean]).all()
        else:
            assert each.limits[0] <= score.low < score.value <= score.high <= each.limits[1], each.name
            assert json.loads(json.dumps(asdict(score)))["train"] == score.value


@pytest.mark.parametrize("name", ["rmse", "r2", "max_error", sk.get_scorer("neg_mean_absolute_error")])
@pytest.mark.parametrize("plan", [PLANS["repeats"], PLANS["forward"]])
def test_exact_and_broken_predictions(name, plan):
    truth, _ = made_up("numbers")
    exact = scored(name, truth, {"predict": truth.values[None]}, plan)
    assert exact.low == exact.value == exact.high
    for spoilt in np.nan, np.inf, 1e200:
        if isinstance(name, str) or not np.isfinite(spoilt):
            score = scored(name, truth, {"predict": np.where(ROWS == 59, spoilt, truth.values)[None]}, plan)
            assert not abs(score.value) < 1e150


def test_one_row_or_one_group_has_no_interval():
    assert np.isnan(of_losses([2.0], single(1)).low)
    assert np.isnan(of_losses([1.0, 2, 3], single(3), groups=np.zeros(3, int)).high)
