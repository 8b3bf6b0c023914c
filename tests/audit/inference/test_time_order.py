"""Order in time, beside what only looks like it."""

import numpy as np
import pandas as pd

from tests.audit.tables import codes, forward, inferred, plain, series


def test_a_series_walks_forward_whatever_its_row_order():
    table = series()
    data, plan, (finding,) = inferred(table)
    assert data.time.inferred and forward(plan, table["when"])
    assert (finding.code, finding.fix) == ("time", 'time="when"')


def test_dates_as_text_parts_or_an_index():
    table = series()
    when, rest = table["when"].dt, table.drop(columns="when")
    for spelt in (
        rest.assign(when=when.strftime("%d %b %Y")),
        rest.assign(Day=when.day, Year=when.year, Month=when.month),
        rest.assign(timestamp=table["when"].astype("datetime64[s]").astype(int)),
        rest.set_axis(table["when"].to_numpy()),
        rest.assign(paid_at=table["when"].astype("datetime64[s]").astype(int)),
        rest.assign(z=when.strftime("%Y%m%d").astype(int)),
    ):
        assert forward(inferred(spelt).plan, table["when"])


def test_the_year_in_which_a_house_was_built_is_no_order_in_time():
    table, built = plain(20_000), np.random.default_rng(0).integers(1900, 2020, 20_000)
    assert inferred(table.assign(year_built=built, y=table["y"] + np.sin(built / 6))).data.time is None


def test_the_parts_of_a_date_belong_to_one_event():
    table = series()
    when = table.pop("when").dt
    table = table.assign(YearBuilt=np.arange(400) % 70 + 1900, DayOfWeekSold=when.day_of_week)
    table = table.assign(YrSold=when.year, MoSold=when.month, DaySold=when.day)
    assert inferred(table).data.time.names == ("YrSold", "MoSold", "DaySold")


def test_a_trend_or_a_missing_date_is_only_reported():
    table = plain(400).assign(when=pd.date_range("2020", periods=400))
    gaps = series()
    gaps.loc[3, "when"] = pd.NaT
    for each in (table.assign(y=table["y"] + np.arange(400) / 100), gaps):
        data, _, findings = inferred(each)
        assert data.time is None and codes(findings) == ["time"]
