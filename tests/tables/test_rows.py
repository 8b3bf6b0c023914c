"""No row of data is lost, and no row of another table or of totals is taken for one."""

import csv
import io

import pandas as pd
import pytest

from foldwise.errors import InputError
from tests.tables.test_formats import workbook

TOWNS = ["Lyon", "Oslo", "Graz"]
FIRST = {
    "mixed": (
        "day,town,price,sales",
        lambda n: f"2024-01-{n % 28 + 1:02},{TOWNS[n % 3]},{n * 7 % 31}.5,{n % 9}",
    ),
    "numbers": ("a,b,c", lambda n: f"{n * 7 % 31}.5,{n * n % 13},{n % 2}"),
    "two columns": ("name,score", lambda n: f"P{n}x,{n * 7 % 31}"),
    "words": ("colour,town,kind", lambda n: f"{['red', 'blue'][n % 2]},{TOWNS[n % 3]},k{n // 2 % 2}"),
}
SECOND = {
    "narrow": "region,target\nNorth,120\nSouth,95\nWest,40\n",
    "titled": "Targets\n\nregion,target,share\nNorth,120,0.5\nSouth,95,0.25\n",
    "wide": "region,q1,q2,q3,q4,boss\nNorth,1,5,2,8,Ada\nSouth,4,4,9,1,Bob\n",
    "years": "region,2022,2023\nNorth,12,15\nSouth,9,7\n",
    "legend": "column,meaning\nprice,in euros\nsales,in boxes\n",
    "two more": "region,target,share\nNorth,120,0.5\nSouth,95,0.25\n\nboss,age\nAda,31\n",
}


def table(name, rows, start=0):
    header, row = FIRST[name]
    return "".join(f"{line}\n" for line in [header, *map(row, range(start, start + rows))])


@pytest.mark.parametrize("rows", [8, 150])
@pytest.mark.parametrize("second", SECOND)
@pytest.mark.parametrize("first", FIRST)
def test_a_second_table_is_left_out(saved, first, second, rows):
    text = f"{table(first, rows)}\n{SECOND[second]}"
    if (first, second) == ("two columns", "narrow"):  # its header could be a row with an odd cell
        with pytest.raises(InputError, match="two tables"):
            saved(text)
        return
    reading = saved(text)
    assert "another table of" in reading.account and f"from line {rows + 3}" in reading.account
    pd.testing.assert_frame_equal(reading.frame, saved(table(first, rows)).frame)


@pytest.mark.parametrize("form", ["workbook", "padded", "crlf"])
def test_a_second_table_in_a_sheet(saved, form):
    text = f"Sales\n\n{table('mixed', 30)}\n\n{SECOND['wide']}"
    rows = list(csv.reader(io.StringIO(text)))
    forms = {
        "workbook": workbook(Data=rows),
        "padded": "".join(";".join(row + [""] * (6 - len(row))) + "\n" for row in rows),
        "crlf": text.replace("\n", "\r\n"),
    }
    reading = saved(forms[form])
    assert 'another table of 3 lines left out, from line 36 ("region")' in reading.account
    pd.testing.assert_frame_equal(reading.frame, saved(table("mixed", 30)).frame)
    assert saved(forms[form], header=36).frame["region"].tolist() == ["North", "South"]


@pytest.mark.parametrize(
    ("first", "rows", "second", "more"),
    [
        ("mixed", 30, "mixed", 5),
        ("words", 30, "words", 5),
        ("mixed", 5, "numbers", 200),
        ("numbers", 130, "mixed", 140),
    ],
)
def test_the_same_header_or_a_longer_second_table_needs_a_choice(saved, first, rows, second, more):
    text = f"{table(first, rows)}\n{table(second, more, 3)}"
    with pytest.raises(
        InputError, match=rf"one from line 1 and one from line {rows + 3} .* --header-line 1;"
    ):
        saved(text)
    assert [len(saved(text, header=line).frame) for line in (1, rows + 3)] == [rows, more]


@pytest.mark.parametrize("every", [1, 7, 39])
@pytest.mark.parametrize("first", FIRST)
def test_empty_lines_within_a_table_lose_nothing(saved, first, every):
    lines = table(first, 40).splitlines(keepends=True)
    text = "".join(line + "\n" * (at % every == 0) for at, line in enumerate(lines))
    pd.testing.assert_frame_equal(saved(text).frame, saved(table(first, 40)).frame)


@pytest.mark.parametrize(
    ("below", "rows"),
    [
        ("2024-02-01,Rome,,\n2024-02-02,Rome,,\n", 2),
        ("2024-02-01,Rome,n/a,lost\n2024-02-02,Rome,1.5,2\n", 2),
        ("2024-02-01,,,\n2024-02-02,,,\n", 2),
        ("Total,,1,2\nMean,,1,2\n", 0),
        ("Subtotal,,1,2\n\n2024-02-02,Rome,1.5,2\n2024-02-03,Rome,1.5,2\n", 2),
        ("Source: tills, in March\nNote: rounded, mostly\n", 0),
    ],
)
def test_odd_rows_below_an_empty_line_are_no_table(saved, below, rows):
    assert len(saved(f"{table('mixed', 30)}\n{below}").frame) == 30 + rows


@pytest.mark.parametrize("lines", [4, 40])
def test_export_details_are_no_first_table(saved, lines):
    details = "".join(f"Setting {n},{['on', n * 1.5, f'v{n}'][n % 3]}\n" for n in range(lines))
    assert saved(f"{details}\n{table('mixed', 100)}").frame.shape == (100, 4)


FILMS = [f"Film {n},{1980 + n * 7 % 31},{n % 7 + 2},{['drama', 'action'][n % 2]}\n" for n in range(20)]


@pytest.mark.parametrize("at", [0, 1, 2, 10, 20])
@pytest.mark.parametrize(
    "row",
    ["Total Recall,1990,,action", "Total Recall,,5,", "Sum 41,,,", "Total,1990,7,", "Eclipse total,1995,2,"],
)
def test_a_label_alone_makes_no_total(saved, row, at):
    reading = saved("".join(["title,year,stars,genre\n", *FILMS[:at], f"{row}\n", *FILMS[at:]]))
    assert len(reading.frame) == 21 and "1 row labelled like" in reading.account


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("Men,1 Women,2 Total,3 Men,4 Women,4 Total,8", [1, 2, 4, 4]),
        ("Total,3 Men,1 Women,2 Total,8 Men,4 Women,4", [1, 2, 4, 4]),
        ("a,1 b,2 Total_N,3 c,4 Total_S,4 Grand_total,7", [1, 2, 4]),
        (
            "a,1 b,2 x_total,3 c,4 d,1 y_total,5 N_total,8 e,2 f,7 z_total,9 S_total,9 Total,17",
            [1, 2, 4, 1, 2, 7],
        ),
        ("a,1.5 b,2 c,4 Total,7.5", [1.5, 2, 4]),
        ("a,1.5 b,2 c,4 Average,2.5", [1.5, 2, 4]),
        ("a,1 b,2 c,6 Min,1 Max,6 Mean,3 Count,3", [1, 2, 6]),
        ("a,1 b,2 c,3 d,4 e,5 f,6 g,7 h,8 i,9 Total,47", [1, 2, 3, 4, 5, 6, 7, 8, 9]),
        ("a,1 b,2 c,4 Total,", [1, 2, 4]),
        ("World,45 a,1 b,2 c,3 d,4 e,5 f,6 g,7 h,8 i,9", [1, 2, 3, 4, 5, 6, 7, 8, 9]),
        ("China,7 a,1 b,2 c,4", [7, 1, 2, 4]),
        ("a,1.5 b,2 c,4 Итого,7.5 Среднее,2.5", [1.5, 2, 4]),
        ("a,1.5 b,2 c,4 Σύνολο,7.5 Μέσος_όρος,2.5", [1.5, 2, 4]),
        ("a,1.5 b,2 c,4 合計,7.5 平均,2.5", [1.5, 2, 4]),
        ("Shell,1 BP,4 Eni,3 Total,2", [1, 4, 3, 2]),
        ("Good,5 Poor,1 Fair,2 Average,4", [5, 1, 2, 4]),
        ("Alien,1 Heat,1 Total_Recall,2 Up,0", [1, 1, 2, 0]),
        ("BP,1 Eni,2 Total,3 BP,4 Eni,4 Total,5 BP,2 Eni,4 Total,1", [1, 2, 3, 4, 4, 5, 2, 4, 1]),
    ],
)
def test_totals_are_told_by_their_values(saved, rows, kept):
    assert saved("name,y\n" + rows.replace(" ", "\n").replace("_", " ")).frame["y"].tolist() == kept


@pytest.mark.parametrize("step", [1, -1])
def test_a_series_that_doubles_holds_no_total(saved, step):
    assert len(saved("tube,dose\n" + "".join(f"t{n},{0.5**n}\n" for n in range(20)[::step])).frame) == 20


@pytest.mark.parametrize("top", [",x", '"","x"', "Export,\n,x"])
def test_one_column_beside_its_row_names_keeps_its_header(saved, top):
    assert saved(f"{top}\n1,0.5\n2,0.25\n3,0.7\n").frame.to_dict("list") == {"x": [0.5, 0.25, 0.7]}


def test_a_last_row_with_a_colon_and_empty_cells_is_no_footnote(saved):
    rows = "".join(f"Film {n},{['drama', 'action'][n % 2]},{n},{n % 3}\n" for n in range(9))
    assert len(saved(f"title,genre,stars,prizes\n{rows}Alien: Covenant,action,,\n").frame) == 10


def test_a_column_of_numbers_and_words_marks_no_header(saved):
    rows = [f"{'LINE' if n % 5 == 4 else 100 + n},{f'C{n}' * (n < 39)}\n" for n in range(40)]
    text = "ticket,cabin\n" + "".join("\n" * row.startswith("LINE") + row for row in rows)
    assert len(saved(text).frame) == 40
