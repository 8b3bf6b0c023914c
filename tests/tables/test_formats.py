import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
from datetime import date, datetime
from decimal import Decimal
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet

from foldwise.errors import InputError
from foldwise.tables import read_table

CSV = b"x,y\n1,a\n3,b\n"
TABLE = {"x": [1, 3], "y": ["a", "b"]}


def zipped(*contents):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("__MACOSX/._0.csv", "")
        for at, content in enumerate(contents):
            archive.writestr(f"{at}.csv", content)
    return file.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd, zipped])
def test_compressed(saved, pack):
    assert saved(pack(CSV)).frame.to_dict("list") == TABLE
    with pytest.raises(InputError, match="cannot be unpacked"):
        saved(pack(CSV)[:-9])


def test_an_archive_of_two_tables(saved):
    with pytest.raises(InputError, match=r'It holds "0\.csv" and "1\.csv"\. Unpack it, and name one table'):
        saved(zipped(CSV, CSV))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(gzip.compress(CSV))))
    frame = read_table("-")
    assert frame.to_dict("list") == TABLE
    assert frame.attrs["account"].startswith("Read 2 rows and 2 columns from standard input: gzip; comma")


def test_paths_that_are_no_table(saved, tmp_path):
    saved(CSV)
    with pytest.raises(InputError, match=r'There is no such file\. Did you mean "table\.csv"\?'):
        read_table("tabel.csv")
    with pytest.raises(InputError, match="It is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("write", [parquet.write_table, feather.write_feather])
def test_typed_formats(saved, write):
    columns = {
        "id": ["007", None],
        "day": [date(2024, 1, 2)] * 2,
        "sum": [Decimal("1.5")] * 2,
        "n": ["1", "?"],
    }
    file = io.BytesIO()
    write(pa.table(columns), file)
    frame = saved(file.getvalue()).frame
    assert frame.iloc[0].tolist() == ["007", pd.Timestamp("2024-01-02"), 1.5, 1]
    assert [dtype.kind for dtype in frame.dtypes] == ["O", "M", "f", "f"]
    with pytest.raises(InputError, match="data is damaged"):
        saved(file.getvalue()[:-9])


def test_a_stored_index_is_a_column_only_if_named(saved):
    frame = pd.DataFrame(TABLE, index=[7, 2])
    assert list(saved(frame.to_parquet()).frame) == ["x", "y"]
    assert list(saved(frame.rename_axis("shop").to_parquet()).frame) == ["x", "y", "shop"]


def test_workbook(saved):
    rows = [
        [f"00{at}", datetime(2024, 1, at), 1.125, "2,5" if at == 2 else 2.5, at == 1] for at in range(1, 13)
    ]
    data = [["Sales"], [], ["shop", "day", "price", "typed", "first"], *rows, ["Total", None, 13.5]]
    content = workbook(Cover=[["Read me"]], Data=data, Other=[["x", "y"], [1, "a"], [3, "b"]])
    reading = saved(content)
    assert reading.frame.iloc[1].tolist() == ["002", pd.Timestamp("2024-01-02"), 1.125, 2.5, False]
    assert reading.account == (
        'Read 12 rows and 5 columns from "table.csv": sheet "Data" (--sheet chooses "Cover" or "Other"); '
        '1 line above the table skipped ("Sales"); 1 totals row left out ("Total").'
    )
    for sheet in ("other", 3, "3"):
        assert saved(content, sheet=sheet).frame.to_dict("list") == TABLE
    with pytest.raises(InputError, match=r'There is no sheet "Dta"\. Did you mean "Data"\?'):
        saved(content, sheet="Dta")
    with pytest.raises(InputError, match="It is empty"):
        saved(workbook(Blank=[]))


def test_parquet_loses_no_column_and_no_digit(saved):
    def written(table):
        parquet.write_table(table, file := io.BytesIO())
        return file.getvalue()

    codes = saved(written(pa.table({"code": [2**60, 2**60 + 1, None]}))).frame["code"]
    assert codes.dropna().tolist() == [str(2**60), str(2**60 + 1)]
    with pytest.raises(InputError, match='It has two columns named "a"'):
        saved(written(pa.table([[1], [2]], names=["a", "a"])))


def test_what_is_no_table_file(saved):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("empty.csv"))
    with pytest.raises(InputError, match="It is a tar archive"):
        saved(file.getvalue())
    with pytest.raises(InputError, match="Cannot read a StringIO"):
        read_table(io.StringIO("a,b"))
