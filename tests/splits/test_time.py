from dataclasses import replace
from datetime import date, time, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

from foldwise.data.groups import read_groups
from foldwise.data.spans import read_span
from foldwise.data.time import read_time
from foldwise.splits import holdout, kfold, leave_one_out, make_plan, purged, walk_forward
from tests.splits.tables import as_lists, refusal, rows

DAYS = pd.date_range("2024-01-01", periods=30)


def shown(*columns, horizon=None, **named):
    series = [*map(pd.Series, columns), *(pd.Series(values, name=name) for name, values in named.items())]
    timeline = read_time(series, horizon)
    return [timeline.show(tick) for tick in timeline.known(timeline.ticks)]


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


def test_a_short_day_does_not_shorten_the_horizon():
    assert shown([pd.Timestamp("2024-03-30 12:00", tz="Europe/Berlin")], horizon="1d") == [
        "2024-03-31 13:00:00"
    ]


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


@pytest.mark.parametrize(
    "column",
    [
        ["2024-02-01", "2023-12-31"],
        ["01/02/2024", "31/12/2023"],
        [date(2024, 2, 1), date(2023, 12, 31)],
        [20240201, 20231231],
        pd.Categorical(["2024-02-01", "2023-12-31"]),
        pd.PeriodIndex(["2024-02-01", "2023-12-31"], freq="D"),
        np.array(["2024-02-01", "2023-12-31"], "datetime64[ns]"),
        pd.array([date(2024, 2, 1), date(2023, 12, 31)], "date32[pyarrow]"),
    ],
)
def test_dates_come_in_many_kinds(column):
    assert shown(column, horizon="1mo") == ["2024-03-01", "2024-01-31"]


def test_time_spread_over_columns():
    assert shown(day=[31, 1], year=[2023, 2024], month=["Dec", "February"]) == ["2023-12-31", "2024-02-01"]
    assert shown([2023], [12], [31], [5]) == ["2023-12-31 05:00:00"]
    assert shown(year=[2023], month=[12], horizon=2) == ["2024-02-01"]
    assert shown([202312], horizon=2) == ["2024-02-01"]
    assert shown([202312, 202313], horizon=2) == ["202314", "202315"]
    assert shown(Datum=["2024-01-31"], Stunde=[5]) == ["2024-01-31 05:00:00"]
    assert shown(SaleYear=[2023], qtr=[4]) == ["2023-10-01"]
    assert shown(hr=[23], dteday=["2011-01-01"], horizon="2h") == ["2011-01-02 01:00:00"]
    for clock in ("18:30:00", "18:30", "18.30.00", time(18, 30)):
        assert shown(Date=["2004-03-10"], Time=[clock]) == ["2004-03-10 18:30:00"]
    assert shown(pd.period_range("2023-12", periods=1, freq="M"), horizon=1) == ["2024-01-01"]


def test_columns_that_make_no_date_sort_in_the_order_given():
    timeline = read_time([pd.Series([1, 0, 0], name="season"), pd.Series([1, 38, 2], name="round")])
    assert (timeline.ticks.tolist(), timeline.dated, timeline.show(1)) == ([2, 1, 0], False, "0/38")


def test_large_whole_times_and_huge_horizons_stay_exact():
    assert make_plan(rows(time=2**62 + np.arange(6), horizon=2), 1).train_sizes.tolist() == [2]
    assert "Cannot make" in refusal(make_plan, rows(time=DAYS.as_unit("ns"), horizon="999999d"))


def test_a_horizon_past_the_largest_number_does_not_wrap_around():
    for horizon in (2**63 - 2048, 1e30):
        assert "Cannot make" in refusal(make_plan, rows(time=range(5000, 5009), horizon=horizon))


def test_times_with_and_without_a_zone_are_refused():
    mixed = [DAYS[0], DAYS[1].tz_localize("UTC")]
    for times in (mixed, mixed[::-1]):
        assert "so their order is unknown. Give every time a zone, or none." in refusal(rows, time=times)


def test_a_group_is_one_group_however_it_is_typed():
    groups = read_groups([pd.Series([7, "7", "7 ", "a", " a", "A", "07"])])
    assert pd.factorize(groups.codes)[0].tolist() == [0, 0, 0, 1, 1, 2, 3]
    assert groups.show(groups.codes[-1]) == '"07"'


def test_rows_that_share_a_value_in_any_column_stay_together():
    groups = read_groups([pd.Series(list("aabcd"), name="user"), pd.Series([1, 2, 2, 3, 3], name="device")])
    assert (groups.codes.tolist(), groups.names) == ([0, 0, 0, 1, 1], ("user", "device"))


def test_missing_roles_name_the_column_and_the_rows():
    remedy = "(counted from 0). Fill in the values, or remove those rows."
    assert (
        refusal(rows, group=["a", None, "b", " "])
        == f'The group column "patient" has no value in 2 rows: 1 and 3 {remedy}'
    )
    assert refusal(rows, time=[DAYS[0], pd.NaT]) == f'The time column "day" has no value in 1 row: 1 {remedy}'
    assert refusal(read_time, [pd.Series([1, np.inf])]) == f"The time array has no value in 1 row: 1 {remedy}"
    assert "that is no date in 1 row: 9" in refusal(rows, time=[*DAYS[:9].astype(str), "soon"])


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
