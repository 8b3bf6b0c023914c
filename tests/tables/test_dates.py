from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.data.dates import AmbiguousDatesError, parse_dates
from foldwise.errors import InputError


def parsed(*cells, order=None):
    dates = parse_dates(pd.Series(cells, name="day", dtype=object), order)
    return None if dates is None else dates.tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", " 2024/1/31 ", "2024.01.31", "20240131", "2024年1月31日", "2024-Jan-31", "31JAN2024"],
        *["31/01/2024", "1/31/2024", "31.01.2024", "31. 1. 2024", "31-01-2024", "1/31/24", "31.01.24"],
        *["31 Jan 2024", "31-Jan-24", "Jan 31, 2024", "January 31st, 2024", "Wednesday, 31 January 2024"],
        *[
            "31. Januar 2024",
            "31 janv. 2024",
            "31 de enero de 2024",
            date(2024, 1, 31),
            datetime(2024, 1, 31),
        ],
    ],
)
def test_spellings_of_a_day(cell):
    assert parsed(cell) == [pd.Timestamp("2024-01-31")]


@pytest.mark.parametrize(
    "cell", ["2024-04", "4/2024", "April 2024", "Apr-24", "2024Q2", "Q2 2024", "2024-W14"]
)
def test_a_period_is_its_first_day(cell):
    assert parsed(cell) == [pd.Timestamp("2024-04-01")]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("1/31/2024 12:05 AM", "2024-01-31 00:05"),
        ("1/31/2024, 1:05:09 pm", "2024-01-31 13:05:09"),
        ("31.01.2024 13:05:09,25", "2024-01-31 13:05:09.25"),
        ("2024-01-31T13:05:09.123456789", "2024-01-31 13:05:09.123457"),
        ("2024-01-31T13:05:09+02:00", "2024-01-31 11:05:09Z"),
        ("Wed, 31 Jan 2024 13:05:09 -0330", "2024-01-31 16:35:09Z"),
        ("2024-01-31 13:05:09 UTC", "2024-01-31 13:05:09Z"),
        ("2024-01-31 13:05:09 CET", "2024-01-31 12:05:09Z"),
        ("Wed Jan 31 13:05:09 +0000 2024", "2024-01-31 13:05:09Z"),
    ],
)
def test_times_of_day(cell, moment):
    assert parsed(cell) == [pd.Timestamp(moment)]


@pytest.mark.parametrize(
    "cells",
    [["a", "b"], ["1.2.10", "1.3.11"], ["12:30"], ["2024", "2025"], ["1/2", "3/4"], [None], [], [1.5]],
)
def test_other_columns_are_not_dates(cells):
    assert parsed(*cells) is None


@given(st.lists(st.dates(date(1950, 1, 1), date(2049, 1, 1)), max_size=20), st.booleans())
def test_one_day_above_twelve_settles_the_column(days, day_first):
    days = [*days, date(2020, 3, 13)]
    cells = [day.strftime("%d/%m/%Y" if day_first else "%m/%d/%Y") for day in days]
    assert parsed(*cells) == list(map(pd.Timestamp, days))


def test_two_readings_are_refused():
    with pytest.raises(AmbiguousDatesError) as error:
        parsed("1/1/2019", "2/1/2019")
    assert str(error.value) == (
        'The dates in "day" read two ways: "2/1/2019" is 2 January 2019 or 1 February 2019. Say which with '
        '--date-order dmy or --date-order mdy; in Python, fw.read_table(path, date_order="dmy").'
    )
    assert parsed("2/1/2019", order="dmy") == [pd.Timestamp("2019-01-02")]
    assert parsed("2/1/2019", order="mdy") == [pd.Timestamp("2019-02-01")]


def test_readings_that_agree_are_one():
    assert parsed("1/1/2019", "1/1/2020") == [pd.Timestamp("2019-01-01"), pd.Timestamp("2020-01-01")]


def test_a_short_year_that_may_come_first_is_not_guessed():
    with pytest.raises(AmbiguousDatesError, match="--date-order ymd"):
        parsed("24-01-30", "24-01-31")
    assert parsed("24-01-30", order="ymd") == [pd.Timestamp("2024-01-30")]
    assert parsed("30-01-24", "31-01-24") == [pd.Timestamp("2024-01-30"), pd.Timestamp("2024-01-31")]


def test_mixed_and_contradicted_orders():
    with pytest.raises(AmbiguousDatesError, match='"13/1/2019" is day first and "1/14/2019" is month first'):
        parsed("13/1/2019", "1/14/2019")
    with pytest.raises(InputError, match='are not month first: one is "13/1/2019"'):
        parsed("13/1/2019", order="mdy")


def test_odd_cells_are_missing_and_the_index_is_kept():
    series = pd.Series(["2024-01-31"] * 9 + ["soon", None], index=range(5, 16), dtype="category")
    assert parse_dates(series).isna().to_dict() == {at: at >= 14 for at in range(5, 16)}


@pytest.mark.parametrize(
    "cell",
    [
        "31JAN2024:10:30:00",
        "31/Jan/2024:11:30:00 +0100",
        "Wed Jan 31 2024 11:30:00 GMT+0100 (Central Europe)",
    ],
)
def test_times_as_sas_logs_and_browsers_write_them(cell):
    assert parse_dates(pd.Series([cell])).dt.tz_localize(None)[0] == pd.Timestamp("2024-01-31 10:30")
