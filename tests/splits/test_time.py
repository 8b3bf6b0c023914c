from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

from foldwise.data.spans import read_span
from foldwise.splits import holdout, kfold, leave_one_out, make_plan, purged, walk_forward
from tests.splits.tables import as_lists, refusal, rows

DAYS = pd.date_range("2024-01-01", periods=30)


def test_a_timestamp_is_never_cut():
    plan = make_plan(rows(time=np.repeat(range(4), 3)))
    assert [held for _, held in as_lists(plan)] == [[3, 4, 5], [6, 7, 8], [9, 10, 11]]
    assert plan.notes == ('Made 3 folds instead of 5: there are only 4 distinct times in "day".',)


def test_distinct_times_in_order_give_scikit_learns_folds():
    assert as_lists(make_plan(rows(time=range(47)))) == as_lists(TimeSeriesSplit().split(range(47)))


def test_dates_stored_newest_first_train_on_the_past():
    assert as_lists(make_plan(rows(time=DAYS[:3][::-1]))) == [([2], [1]), ([1, 2], [0])]


@pytest.mark.parametrize(
    "horizon",
    ["2d", "48h", "2 days", timedelta(days=2), np.timedelta64(2, "D"), pd.Timedelta("2D"), pd.offsets.Day(2)],
)
def test_the_horizon_counts_days_in_folds_and_before_the_test_set(horizon):
    days = DAYS.repeat(4)
    plan = make_plan(rows(time=days, horizon=horizon), test=0.2)
    assert {(days[held].min() - days[train].max()).days for train, held in plan} == {2}
    assert (plan.test_rows.tolist(), plan.gap_rows.tolist()) == (list(range(96, 120)), [92, 93, 94, 95])


def test_a_long_horizon_leaves_the_first_fold_a_fair_training_set():
    assert make_plan(rows(time=range(120), horizon=30)).train_sizes[0] >= 15


def test_a_window_slides_over_calendar_days_through_a_clock_change():
    days = pd.date_range("2024-10-15", periods=30, tz="Europe/Berlin")
    assert make_plan(rows(time=days), walk_forward(2, window="7d")).train_sizes.tolist() == [7, 7]
    days = pd.date_range("2024-03-15", periods=30, tz="Europe/Berlin")
    assert make_plan(rows(time=days), walk_forward(2, window="7d")).train_sizes.tolist() == [7, 7]


def test_periods_follow_the_local_calendar():
    hours = pd.date_range("2024-01-01", "2024-04-30 23:00", freq="h", tz="America/New_York")
    plan = make_plan(rows(time=hours), walk_forward(3, period="1mo"))
    assert plan.validation_sizes.tolist() == [29 * 24, 31 * 24 - 1, 30 * 24]
    weeks = make_plan(rows(time=DAYS), walk_forward(2, period="1w"))
    assert [DAYS[held[0]].day_name() for _, held in weeks] == ["Monday"] * 2


def test_the_repeated_hour_of_a_clock_change_is_two_moments():
    hours = pd.date_range("2024-10-27 01:00", periods=4, freq="h", tz="Europe/Berlin")
    assert make_plan(rows(time=hours)).validation_sizes.tolist() == [1, 1, 1]


def test_purging_and_the_embargo():
    plan = make_plan(rows(time=range(15), horizon="2"), purged(3, embargo="1"))
    assert as_lists(plan)[1] == ([0, 1, 2, 3, 12, 13, 14], [5, 6, 7, 8, 9])
    assert as_lists(make_plan(rows(time=range(9)), purged(3, embargo=2)))[1] == ([0, 1, 2, 8], [3, 4, 5])


def test_a_panel_validates_other_groups_in_each_fold():
    firms, years = np.repeat(range(10), 12), np.tile(range(12), 10)
    plan = make_plan(rows(group=firms, time=years))
    assert sorted(firm for _, held in plan for firm in set(firms[held])) == list(range(10))
    assert plan.description.endswith("scores a new patient, later")


@pytest.mark.parametrize("share", [0.1, 0.2, 0.5])
@pytest.mark.parametrize("stay", [60, 20, 5])
def test_new_groups_at_later_times_are_the_share_that_was_asked_for(share, stay):
    firms = np.repeat(range(90), stay)
    data = rows(group=firms, time=firms * (60 - stay) // 90 + np.tile(range(stay), 90))
    plan = make_plan(data, test=share)
    assert len(plan.test_rows) / (len(data) - len(plan.gap_rows)) == pytest.approx(share, rel=0.12)
    train, held = make_plan(data, holdout(share))[0]
    assert len(held) / (len(train) + len(held)) == pytest.approx(share, rel=0.12)


def test_groups_that_only_come_later_cost_no_rows():
    plan = make_plan(rows(group=np.arange(60) // 2, time=np.arange(60)), test=0.2)
    assert (len(plan.test_rows), len(plan.gap_rows)) == (12, 0)


def test_splitters_that_know_no_time_still_obey_it():
    data = rows(time=range(20))
    plan = make_plan(data, kfold(3))
    assert (plan.kind, as_lists(plan)) == ("walk_forward", as_lists(make_plan(data, 3)))
    assert plan.notes == ("The folds walk forward, once, since k-fold would train on the future.",)
    assert make_plan(data, holdout(0.1))[0][1].tolist() == [18, 19]
    assert refusal(make_plan, data, leave_one_out()).startswith("Leave-one-out would train on the future")


def test_inferred_time_replaces_only_the_default_or_a_number():
    data = rows(time=range(20))
    data = replace(data, time=replace(data.time, inferred=True))
    assert [make_plan(data, cv).kind for cv in (None, 3, kfold(3))] == [
        "walk_forward",
        "walk_forward",
        "kfold",
    ]


def test_large_whole_times_and_huge_horizons_stay_exact():
    assert make_plan(rows(time=2**62 + np.arange(6), horizon=2), 1).train_sizes.tolist() == [2]
    assert "Cannot make" in refusal(make_plan, rows(time=DAYS.as_unit("ns"), horizon="999999d"))


def test_a_horizon_past_the_largest_number_does_not_wrap_around():
    for horizon in (2**63 - 2048, 1e30):
        assert "Cannot make" in refusal(make_plan, rows(time=range(5000, 5009), horizon=horizon))


def test_spans_and_times_that_do_not_fit():
    assert refusal(rows, time=DAYS, horizon=7) == (
        'horizon is 7, with no unit, and the times in "day" are not plain numbers. '
        'Add the unit, as in "7d" or "7h".'
    )
    assert refusal(rows, time=[1, 2], horizon="7d").startswith(
        'horizon is 7 days, but the times in "day" are not dates.'
    )
    for span in ("1m", "1MS", "-1d", "soon", "", float("nan"), True):
        assert "which is no length of time" in refusal(read_span, span, "window")
    assert "not all dates or all numbers" in refusal(rows, time=["early", "late"])
    assert refusal(make_plan, rows(9), walk_forward()).startswith(
        "fw.walk_forward needs the rows' order in time"
    )
    assert refusal(make_plan, rows(time=range(6), horizon=3), 5) == (
        'Cannot make 5 folds that walk forward from 6 distinct times in "day" with a horizon of 3. '
        "Use cv=fw.walk_forward(3), or a shorter horizon."
    )
    assert refusal(make_plan, rows(time=range(6), horizon=9), purged(2)).startswith(
        "Purging leaves one of 2 folds nothing"
    )


def test_a_remedy_keeps_the_splitters_other_settings():
    data = rows(time=DAYS)
    assert refusal(make_plan, data, walk_forward(period="1w")) == (
        'Cannot make 5 folds of 1 week each from 30 distinct times in "day". Use k=4, or a shorter period.'
    )
    assert len(make_plan(data, walk_forward(4, period="1w"))) == 4
    assert refusal(make_plan, data, walk_forward(40, window="5d")).endswith("Use k=29.")
    assert refusal(make_plan, data, purged(40, embargo="1d")).endswith("Use k=30.")
    assert refusal(make_plan, data, walk_forward(period="1y")).endswith(
        "Use rows that span more time, or a shorter period."
    )


def test_spans_may_reach_past_the_last_date_that_pandas_holds():
    data = rows(time=DAYS.as_unit("ns"))
    assert as_lists(make_plan(data, walk_forward(window="1000y"))) == as_lists(make_plan(data))
    assert "Cannot make" in refusal(make_plan, rows(time=DAYS.as_unit("ns"), horizon="1000y"))
    assert "Cannot make" in refusal(make_plan, data, walk_forward(period="1000000d"))


def test_a_panel_says_how_much_of_it_is_held_out():
    data = rows(group=np.repeat(range(30), 30), time=np.tile(range(30), 30))
    shares = "the latest rows of some groups: 20% of the rows that are used, and 11% of all."
    assert make_plan(data, test=0.2).notes == (
        f"The test set is {shares} Left out of every fit: 400 rows too close to it, "
        "such as those groups' earlier rows and the others' latest.",
    )
    assert make_plan(data, holdout(0.2)).notes == (f"The holdout is {shares}",)
