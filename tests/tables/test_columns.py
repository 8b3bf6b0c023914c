import numpy as np
import pandas as pd
import pytest

from foldwise.errors import InputError

nan = np.nan


@pytest.fixture
def column(saved):
    def reading(cells, separator=",", name="x", **options):
        rows = "".join(f'a{at}{separator}"{cell}"\n' for at, cell in enumerate(cells))
        return saved(f"id{separator}{name}\n{rows}", header=1, **options)

    return reading


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " 2 ", "+3", "4.0"], [1, 2, 3, 4]),
        (["1e3", "-2.5E-1", "inf", ""], [1000, -0.25, np.inf, nan]),
        (["1,234.5", "12.25", "1,234,567", "1,23,456"], [1234.5, 12.25, 1234567, 123456]),
        (["1.234,5", "12,25", "1.234"], [1234.5, 12.25, 1234]),
        (["1\xa0234,5", "0,125"], [1234.5, 0.125]),
        (["1'234.5", "−2", "(3.5)", "4-", "１２"], [1234.5, -2, -3.5, -4, 12]),
        (["$1,200", "-$5.50", "$-1", "($2)"], [1200, -5.5, -1, -2]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["45%", "2.5 %"], [45, 2.5]),
        (["70 kg", "81.5kg", "64"], [70, 81.5, 64]),
        (["1", "?", "-", "n/a", "#DIV/0!", "None", "2"], [1, nan, nan, nan, nan, nan, 2]),
        (["1", "2", "3", "5", "about 4"], [1, 2, 3, 5, nan]),
        (["1.5", "2.5", "3.5", "<0.5", "<0.5"], [1.5, 2.5, 3.5, nan, nan]),
        (["1.5", "2.5", "3.5", "4.5", "2,5"], [1.5, 2.5, 3.5, 4.5, 2.5]),
        (["0.1", "0.30000000000000004"], [0.1, 0.30000000000000004]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["", "NA"], [nan, nan]),
    ],
)
def test_numbers(column, cells, values):
    np.testing.assert_array_equal(column(cells).frame["x"], np.array(values), strict=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "7"],
        ["12345678901234567890", "12345678901234567891"],
        ["0x1F", "0x20"],
        ["P1", "P2", "P3"],
        ["1st", "2nd", "3rd"],
        ["5 kg", "300 g", "2 kg", "100 g", "1 kg"],
        ["$5", "¥300", "$2", "¥100", "$1"],
        ["45%", "0.3", "20%", "0.25", "5%"],
        ["1.2.3", "1.4.10", "2.0.1"],
        ["10.0.0.1", "192.168.100.200"],
        ["10.100.200.100", "192.168.100.200"],
        ["555 123 456 789 012 345", "555 123 456 789 012 346"],
        ["0", "1", "2", "1", "3+"] * 10,
        [*map(str, range(5000, 5100)), "C5001", "C5002", "C5003", "C5004"],
        ["None", "Some", "-"],
        ["NA", "EU", "AS"],
        ["AA", "Aa", "aa"],
        ["1E5", "2E7", "3F1", "4A2"],
    ],
)
def test_codes_and_words_stay_as_written(column, cells):
    assert column(cells).frame["x"].tolist() == cells


def test_one_code_is_an_odd_cell_unless_the_name_says_codes(column):
    cells = [*map(str, range(5000, 5020)), "C5001"]
    assert column(cells, name="InvoiceNo").frame["InvoiceNo"].tolist() == cells
    assert column(cells, name="sales").frame["sales"].count() == 20


def test_odd_cells_and_units_are_in_the_account(column):
    account = column(["1 kg", "2 kg", "3 kg", "5 kg", "lost"]).account
    assert '"x" read as numbers in "kg"; 1 cell of "x" read as missing ("lost")' in account
    assert '"x" kept as text, for cells such as "3+"' in column(["0", "1", "2", "1", "3+"] * 10).account


def test_a_mark_that_reads_two_ways_is_settled_or_refused(column, saved):
    with pytest.raises(
        InputError, match=r'"x" read two ways: in "1\.234" .* --decimal point or --decimal comma'
    ):
        column(["1.234", "950"], ";")
    assert column(["1.234", "950"], ";", decimal="comma").frame["x"].tolist() == [1234, 950]
    assert column(["1.234", "950"], ";", decimal=".").frame["x"].tolist() == [1.234, 950]
    assert saved("x;y\n1.234;0,5\n950;1,5\n").frame["x"].tolist() == [1234, 950]
    assert saved("x;y\n1.234;0.5\n950;1.5\n").frame["x"].tolist() == [1.234, 950]
    assert saved('x,y\n1.234,"0,5"\n2.125,"1,5"\n', decimal=",").frame["x"].tolist() == [1234, 2125]
    with pytest.raises(InputError, match=r'do not have "," as their decimal mark: one is "1\.5"'):
        column(["1.5", "2.5"], decimal=",")


def test_a_list_in_one_column_does_not_rescale_another(saved):
    with pytest.raises(InputError, match='"x" read two ways'):
        saved('x,ticked\n1.234,"1,2"\n2.125,"2,3"\n')


def test_truth_values(column):
    assert column(["TRUE", "false"]).frame["x"].to_numpy().tolist() == [True, False]
    assert column(["True", "", "False"]).frame["x"].tolist() == [True, pd.NA, False]


def test_a_label_typed_two_ways_is_one(column):
    reading = column(["yes", "no", "YES", "yes", "no.", "no", "NA"])
    assert reading.frame["x"].fillna("").tolist() == ["yes", "no", "yes", "yes", "no", "no", ""]
    assert '"YES" in "x" read as "yes"' in reading.account


def test_dates_that_read_two_ways_stay_text(column):
    reading = column(["1/1/2019", "2/1/2019"])
    assert reading.frame["x"].tolist() == ["1/1/2019", "2/1/2019"]
    assert '"x" kept as text, as its dates read two ways (--date-order)' in reading.account
    assert column(["2/1/2019"], date_order="mdy").frame["x"][0] == pd.Timestamp("2019-02-01")


@pytest.mark.parametrize("cell", ["45292", "20240101"])
def test_numbers_are_dates_only_under_a_date_name(column, cell):
    assert column([cell], name="order_date").frame["order_date"][0] == pd.Timestamp("2024-01-01")
    assert column([cell], name="per_day").frame["per_day"][0] == int(cell)
    assert column([cell], name="sales_to_date").frame["sales_to_date"][0] == int(cell)
