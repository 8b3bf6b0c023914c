"""Reading groups and times."""

from datetime import date, time

import numpy as np
import pandas as pd
import pytest

from foldwise.data.groups import read_groups
from foldwise.data.time import read_time
from tests.splits.tables import refusal, rows

DAYS = pd.date_range("2024-01-01", periods=30)


def shown(*columns, horizon=None, **named):
    series = [*map(pd.Series, columns), *(pd.Series(values, name=name) for name, values in named.items())]
    timeline = read_time(series, horizon)
    return [timeline.show(tick) for tick in timeline.known(timeline.ticks)]


def test_a_short_day_does_not_shorten_the_horizon():
    assert shown([pd.Timestamp("2024-03-30 12:00", tz="Europe/Berlin")], horizon="1d") == [
        "2024-03-31 13:00:00"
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
