"""Each way to save one table gives that table."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.errors import InputError

TABLE = pd.DataFrame(
    {
        "shop": [f"{at % 5:04}" for at in range(20)],
        "day": pd.date_range("2024-01-01", periods=20, unit="us"),
        "town": ["São Paulo", "Köln", "Zürich", "Köln"] * 5,
        "price": [1000.25 + 37.5 * at for at in range(20)],
        "sales": [at * at % 17 for at in range(20)],
    }
)
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)
SUMS = f"{TABLE.price.sum()},{TABLE.sales.sum()}\n"

SAVED = {
    "clean": (CLEAN, 'Read 20 rows and 5 columns from "table.csv": comma-separated; UTF-8.'),
    "crlf": (CLEAN.replace("\n", "\r\n"), ""),
    "cr": (CLEAN.replace("\n", "\r"), ""),
    "mixed line ends": (CLEAN.replace("\n", "\r\n", 4).rstrip(), ""),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), "UTF-8"),
    "unicode text": (CLEAN.replace(",", "\t").encode("utf-16"), "tab-separated; UTF-16"),
    "german": (
        TABLE.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y").encode("cp1252"),
        "semicolon-separated; Windows-1252 (if letters look wrong, use --encoding); decimal commas",
    ),
    "quoted decimal commas": (TABLE.to_csv(index=False, decimal=","), "decimal commas"),
    "pipes": (CLEAN.replace(",", " | "), "pipe-separated"),
    "spaces": (TABLE.to_csv(index=False, sep=" ").replace("5 ", "5   "), "space-separated"),
    "spaces and tabs": (TABLE.to_csv(index=False, sep=" ").replace("5 ", "5\t"), "space-separated"),
    "totals with a count": (CLEAN + "Total (5 shops),all,all,1356.5,8\n", "1 totals row left out"),
    "padded quotes": (TABLE.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", ", "), ""),
    "accents apart": (CLEAN.replace("ö", "o\u0308", 3).replace(" ", "\xa0", 1), ""),
    "nul": (CLEAN.replace("Köln", "Köln\0", 1), ""),
    "excel hint": ("sep=;\n" + CLEAN.replace(",", ";"), "semicolon"),
    "title": ("Sales, by shop\n\n" + CLEAN, '1 line above the table skipped ("Sales")'),
    "details": ("Report,Sales\nExported,2024-03-01\nRows,20\n" + CLEAN, "3 lines above"),
    "comments": ("# made by a script\n# on some day\n" + CLEAN, "2 lines above"),
    "group names": ("Where,Where,Where,What,What\n" + CLEAN, "1 line above"),
    "units": (HEADER + ",,,$,-\n" + BODY, "line 2 skipped as units"),
    "margin": ("".join(f",{line},\n" for line in CLEAN.splitlines()), ""),
    "empty rows": (
        HEADER + "\n" + "".join(ROWS[:3]) + ",,,,\n  \n" + "".join(ROWS[3:]),
        "3 empty rows left out",
    ),
    "joined files": (HEADER + "".join(ROWS[:9]) + HEADER + "".join(ROWS[9:]), "1 repeated header left out"),
    "footnote": (CLEAN + "\nSource: the tills\n", '1 closing line left out ("Source: the tills")'),
    "footnote with a comma": (CLEAN + "\nSource: the tills, in March\n", "1 closing line left out"),
    "totals": (CLEAN + "Total,,," + SUMS + "Mean,,,1356.5,8\n", '2 totals rows left out ("Total")'),
    "totals first": (HEADER + "Total,,," + SUMS + BODY, "1 totals row left out"),
    "subtotal": (
        HEADER + "".join(ROWS[:5]) + ",,Köln Total,5376.25,30\n" + "".join(ROWS[5:]),
        "1 totals row",
    ),
    "unlabelled totals": (CLEAN + ",,," + SUMS, "1 totals row left out (the last, which sums the others)"),
    "totals in any language": (CLEAN + "Yhteensä,,," + SUMS, "1 totals row left out"),
    "one sum beside a mean": (CLEAN + f"Yhteensä,x,x,1356.5,{TABLE.sales.sum()}\n", "1 totals row left out"),
    "index": (TABLE.to_csv(), "first column taken as row names"),
    "row names from R": (TABLE.to_csv(index_label=False), "first column taken as row names"),
    "separator after each row": (HEADER + BODY.replace("\n", ",\n"), ""),
}


@pytest.mark.parametrize("way", SAVED)
def test_same_table(saved, way):
    content, note = SAVED[way]
    reading = saved(content)
    pd.testing.assert_frame_equal(reading.frame, TABLE)
    assert note in reading.account


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("1,2.5,a\n2,3.5,b\n3,1.5,a\n", ["column_1", "column_2", "column_3"], 3),
        ("1,?,a\n2,3.5,b\n3,1.5,c\n4,2.5,c\n", ["column_1", "column_2", "column_3"], 4),
        ("1,2,3\n4,9,6\n7,8,1\n2,2,2\n", ["column_1", "column_2", "column_3"], 4),
        ("x,s,n\nx,y,n\nb,s,w\nx,s,w\n", ["column_1", "column_2", "column_3"], 4),
        ("1,5;2,5\n3,5;4,25\n7,5;1,5\n", ["column_1", "column_2"], 3),
        ("  0.5   18.0  2\n 10.25   0.0  1\n  3.5    7.5  1\n", ["column_1", "column_2", "column_3"], 3),
        ("town,kind\nLyon,a\nOslo,b\nLyon,b\n", ["town", "kind"], 3),
        ("land,2019,2020\nFR,1.5,2.5\nNO,3.5,1.5\nPT,0.5,0.25\n", ["land", "2019", "2020"], 3),
        ("0,1,2,y\n.5,.1,.3,a\n.2,.9,.4,b\n.3,.1,.7,a\n", ["0", "1", "2", "y"], 3),
        ("0,1,y\n.5,.1,1\n.2,.9,0\n.3,.1,1\n", ["0", "1", "y"], 3),
        ("y,900,902,905\n85,.5,.1,.3\n88,.2,.9,.4\n87,.3,.1,.7\n", ["y", "900", "902", "905"], 3),
        ("id,2024-01-01,2024-02-01\na,1,5\nb,4,2\nc,3,3\n", ["id", "2024-01-01", "2024-02-01"], 3),
        ("a,a,a_2,,b\n1,2,3,4,5\n6,7,9,9,1\n", ["a", "a_3", "a_2", "column_4", "b"], 2),
        ('"net\nprice", y \n1,2\n3,5\n', ["net price", "y"], 2),
        ("Report,Sales\nRows,3\n\nx,y\n1,2\n3,5\n4,4\n", ["x", "y"], 3),
        ("Title\n\ntext,label\ngood film,pos\nbad film,neg\nso so,neg\n", ["text", "label"], 3),
        ("x,y\n1,2\n", ["x", "y"], 1),
        ("# x y\n1.5 2\n3.5 5\n4.5 1\n", ["x", "y"], 3),
        ("# made on some day\n# x y\n1.5 2\n3.5 5\n4.5 1\n0.5 7\n", ["x", "y"], 4),
        ("# made on some day\nx y\n1.5 2\n3.5 5\n4.5 1\n0.5 7\n", ["x", "y"], 4),
        ("#,x,y\n1,1.5,2\n2,3.5,5\n3,4.5,1\n", ["#", "x", "y"], 3),
        ('x,y\n"a\nb" ,1\n"a\nb ",2\n"a\nbc",4\n', ["x", "y"], 3),
        (
            "Sales, by shop and day\na b c\n" + "".join(f"{n},5 {n} 1\n" for n in range(20)),
            ["a", "b", "c"],
            20,
        ),
        ("x,y,z\n1,2\n3,4\n5,7\n", ["x", "y", "z"], 3),
        ("x,y\na,\nb,1\nc,2\nd,4\n", ["x", "y"], 4),
        ("x,y\na,-\nb,1\nc,2\nd,4\n", ["x", "y"], 4),
        ("x,y,z\n1,2,a\nn/a,n/a,b\n3,4,c\n5,5,d\n", ["x", "y", "z"], 4),
        ("y\n1\n2\n4\n", ["y"], 3),
        ("y\n1,5\n2,5\n4,5\n", ["y"], 3),
        ("full name\nAda King\nAlan M Turing\nGrace Hopper\nEuclid\n", ["full name"], 4),
        ("name\nAda King\nAlan Turing\nGrace Hopper\n", ["name"], 3),
        ("a b c,d\nx y z,1\nu v w,2\nq r s,4\n", ["a b c", "d"], 3),
        ("text\tlabel\na, b, c\t1\nd, e, f\t0\ng, h, i\t1\n", ["text", "label"], 3),
        ("name,y\n'tis,1\nthe dogs',2\nit's,4\n", ["name", "y"], 3),
        ("firm,y\nShell,1\nTotal,2\nBP,4\nShell,3\nBP,1\nTotal,5\n", ["firm", "y"], 6),
        ("name,age,y\nAda,31,1\nBob,45,0\nEve,27,1\nMax,52,0\n", ["name", "age", "y"], 4),
        ("n,y\n" + "".join(f"{2**at},{at % 2}\n" for at in range(20)), ["n", "y"], 20),
        ("name,a,b\nAda,1,2\nBob,3,5\nEve,,\n", ["name", "a", "b"], 3),
        ("mail,y,a,b,c\nRe: x,1,,,\nRe: y,0,,,\nRe: z,1,,,\n", ["mail", "y", "a", "b", "c"], 3),
        ("mail,y,a,b,c\nRe: x,ham,1,,\nRe: y,ham,,,\nRe: z,spam,,,\n", ["mail", "y", "a", "b", "c"], 3),
        ("id,a,b\nS0,<0.1,<0.2\nS1,1.5,2.5\nS2,3.5,1.5\nS3,2.5,0.5\nS4,4.5,1.5\n", ["id", "a", "b"], 5),
        ("n,y\n" + "".join(f"{n},{at % 3}\n" for at, n in enumerate("01001000103")), ["n", "y"], 11),
        ("d,y\n" + "".join(f"Mon Jan {at} 2024 10:00 GMT (a b),1\n" for at in range(1, 20)), ["d", "y"], 19),
    ],
)
def test_names_and_rows(saved, content, names, rows):
    frame = saved(content).frame
    assert (list(frame), len(frame)) == (names, rows)


@given(
    st.lists(st.text("ab ,;'\"\n\\|", max_size=8).map(lambda s: f"x{s}x"), min_size=3, max_size=12), st.data()
)
def test_any_quoted_text_survives(saved, cells, data):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=data.draw(st.sampled_from(",;\t")))
    writer.writerows([["id", "text", "y"], *([at, cell, 0.5] for at, cell in enumerate(cells))])
    assert saved(file.getvalue()).frame["text"].tolist() == cells


@pytest.mark.parametrize("separator", [",", ", ", "\t", " "])
def test_closed_quotes_may_hold_line_ends(saved, separator):
    cells = ["one\ntwo", 'a "b"\nc', "x,1\n2,y", "plain"] * 3
    rows = [[str(at), '"' + cell.replace('"', '""') + '"', "0.5"] for at, cell in enumerate(cells)]
    text = "".join(separator.join(row) + "\n" for row in [["id", "text", "y"], *rows])
    assert saved(text, separator=separator[0]).frame["text"].str.split().tolist() == list(
        map(str.split, cells)
    )


def test_short_rows_are_filled_in_place(saved):
    reading = saved("a,b,c\n1,2,3\n4,5\n7,8,9\n")
    assert reading.frame.fillna(0).to_numpy().tolist() == [[1, 2, 3], [4, 5, 0], [7, 8, 9]]
    assert "1 short row filled with missing values, from line 3" in reading.account


def test_what_comes_late_in_a_file_counts(saved):
    rows = "".join(f"{at},{at},town,{at}\n" for at in range(60_000))
    frame = saved(f'a,b,c,d\n{rows}007,oops,"Zürich,\nSão Paulo",1\n'.encode("cp1252")).frame
    assert frame.iloc[-1].fillna(0).tolist() == ["007", 0, "Zürich,\nSão Paulo", 1]
    assert frame["b"].iloc[-2] == 59_999


def test_options_overrule(saved):
    assert list(saved("1,5\n3,4\n9,2\n", header=True).frame) == ["1", "5"]
    assert saved("a,b\nc,d\n", header=False).frame.shape == (2, 2)
    assert list(saved("a,b\nc,d\n1,2\n", header=2).frame) == ["c", "d"]
    assert list(saved("a~b\n1~2\n", separator="~").frame) == ["a", "b"]
    assert list(saved("a,b\tc\n1,2\t3\n", separator="tab").frame) == ["a,b", "c"]
    assert saved("a,b\né,1\n".encode("cp850"), encoding="cp850").frame["a"][0] == "é"


def test_the_account_cannot_steer_a_terminal(saved):
    assert r"\x1b[31mTitle" in saved("\x1b[31mTitle\n\n" + CLEAN).account


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, 'Cannot read "table.csv". It is empty. Save the table again.'),
        (",,\n \n", {}, "It is empty."),
        ("a,b\n", {}, "It has a header but no rows."),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", {}, "Line 3 has 3 cells, but the table has 2 columns."),
        ("a,b\n1,2,3\n1,4,5\n", {}, "The header has 2 names, but the rows have 3 cells."),
        ('a,b\n1,x\n2,"y\n3,z\n4,w\n', {}, 'A quote is never closed, at ""y". Close it or remove it.'),
        ('a,b,c\n1,x,0\n2,"y,1\n3,z,0\n4,"w,1\n5,v,0\n', {}, 'A quote is never closed, at ""y,1".'),
        ('a\tb\n1\t"so\n2\tx\n3\ta 5" nail\n4\ty\n', {}, 'A quote is never closed, at ""so".'),
        (
            "a b c\n1 2.5 0\n2     1\n3 1.5 0\n4 0.5 1\n",
            {},
            "Line 3 has too few cells, and spaces do not show",
        ),
        ("name,price\nAda,1,200\nBob,2,350\n", {}, "put quotes around values that hold the separator"),
        (CLEAN, {"separator": 5}, 'Cannot separate columns by "5".'),
        ('a b\n1 x\n2 "y\n3 z\n4 w\n', {"separator": " "}, 'A quote is never closed, at ""y".'),
        ("a~b~c\n1~2~3\n4~5~6\n", {}, 'It reads as one column, but each line holds "~".'),
        ('"a,b"\n"1,x"\n"4,y"\n', {}, 'It reads as one column, but each line holds ",".'),
        ('[{"a": 1, "b": 2}]', {}, "It holds JSON or markup, not a table."),
        (
            b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
            {},
            "It is not Parquet, Feather, a workbook or text in a usual",
        ),
        (
            b"a,b\n\xe9,1\n",
            {"encoding": "utf-8"},
            "It is not all UTF-8 text. Name its encoding with --encoding",
        ),
        (CLEAN, {"encoding": "latin-99"}, 'There is no encoding "latin-99".'),
        (CLEAN, {"encoding": "hex"}, 'There is no encoding "hex".'),
        (CLEAN, {"separator": ";;"}, 'Cannot separate columns by ";;".'),
        (CLEAN, {"separator": ";"}, 'It reads as one column, but each line holds ",".'),
        (CLEAN, {"decimal": ";"}, 'The decimal mark cannot be ";".'),
        (CLEAN, {"date_order": "dym"}, 'There is no date order "dym".'),
        (CLEAN, {"header": 0}, "Lines count from 1; header=False says that there is none."),
        (CLEAN, {"header": 50}, "There is no header on line 50."),
        (CLEAN, {"sheet": "A"}, 'It is not a workbook, so it has no sheet "A".'),
    ],
)
def test_refusals(saved, content, options, message):
    with pytest.raises(InputError) as error:
        saved(content, **options)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["at £5", "at £10"]),
        ("cp1252", ["A Coruña", "København", "Größe"]),
        *(("cp1252", [word]) for word in ("süß", "Ø", "°C", "it’s", "créée", "Conceição", "€€€€", "m³")),
        ("cp1252", ["à Noël", "ÄÖ", "créée"]),
        ("cp1252", ["à l’été", "« oui »", "¿qué?", "“€”"]),
        ("cp1252", ["“I’m here”", "cœur"]),
        ("iso2022_jp", ["東京", "さいたま"]),
        *(
            (encoding, ["東京", "é👩", "a"])
            for encoding in ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
    ],
)
@pytest.mark.parametrize("repeats", [10, 4000])
def test_encodings(saved, encoding, words, repeats):
    text = "n,word\n" + "".join(f"{at},{word}\n" for at, word in enumerate(words * repeats))
    assert saved(text.encode(encoding)).frame["word"].tolist() == words * repeats


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *((encoding, word) for encoding in ("cp1251", "cp866", "koi8_r") for word in ("Москва", "да", "ж")),
        *((encoding, word) for encoding in ("cp932", "euc_jp") for word in ("さいたま", "アイス", "女")),
        *[("cp1253", "Ναι"), ("cp1253", "Θ"), ("cp949", "서울"), ("gbk", "上海"), ("cp1250", "Wrocław")],
    ],
)
def test_another_script_needs_its_encoding_named(saved, encoding, word):
    content = f"n,word\n1,{word}\n3,{word}\n".encode(encoding)
    with pytest.raises(InputError, match="Name its encoding with --encoding, or save it as UTF-8"):
        saved(content)
    assert saved(content, encoding=encoding).frame["word"].tolist() == [word, word]


def test_ascii_rows_hide_no_other_script(saved):
    with pytest.raises(InputError, match='It is not UTF-8, and in Windows-1252 it reads "íåò"'):
        saved(("n,word\n" + "1,no\n" * 30_000 + "2,нет\n").encode("cp1251"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("plain", [0, 20_000])
def test_ascii_rows_hide_no_encoding(saved, encoding, plain):
    words = ["ab"] * 9 + ["ab"] * plain + ["€"] * bool(plain)
    text = "n,word\n" + "".join(f"{at},{word}\n" for at, word in enumerate(words))
    assert saved(text.encode(encoding)).frame["word"].tolist() == words
