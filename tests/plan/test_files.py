import csv
import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pyarrow import csv as arrow_csv
from scipy import sparse

from foldwise.splits import holdout, kfold, leave_one_out, make_plan, purged, walk_forward
from foldwise.tables import read_table
from tests.splits.tables import as_lists, refusal, rows

SAMPLES = Path(__file__).parent / "samples"
TABLE = pd.read_csv(SAMPLES / "table.csv")
# What samples/folds-1.csv says, in version 1 of the format.
VALIDATED, TEST_ROWS = [[0, 3], [1, 4], [2, 5]], [6, 7]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "folds.csv"


def loaded(path, table=TABLE):
    return make_plan(rows(table=table), path)


def assert_is_the_sample(plan):
    assert ([held for _, held in as_lists(plan)], plan.test_rows.tolist()) == (VALIDATED, TEST_ROWS)


@pytest.mark.parametrize(
    "cv", [kfold(3), holdout(repeats=2), leave_one_out(), walk_forward(2, window=2), purged(2)], ids=str
)
@pytest.mark.parametrize("key", [None, "customer #"])
def test_a_plan_comes_back_as_it_was_saved(path, cv, key):
    timed = {"time": range(8), "horizon": 2} if isinstance(cv, walk_forward | purged) else {}
    data = rows(table=TABLE, numbers=TABLE["spend"], **timed)
    plan = make_plan(data, cv, 0.2)
    plan.save(path, id=key)
    again = make_plan(data, str(path))
    assert as_lists(again) == as_lists(plan)
    assert (again.fingerprint, again.kind, again.stratified) == (plan.fingerprint, plan.kind, plan.stratified)


READERS = [
    pd.read_csv,
    lambda path: pd.read_csv(path, parse_dates=["joined"], dtype={"town": "category", "spend": "float32"}),
    lambda path: pd.read_csv(path, dtype=str, keep_default_na=False),
    lambda path: pd.read_csv(path, dtype_backend="pyarrow"),
    pl.read_csv,
    lambda path: pl.read_csv(path, try_parse_dates=True),
    arrow_csv.read_csv,
    read_table,
    lambda path: pd.read_csv(path).drop(columns="town").assign(extra=range(8)),
]


@pytest.mark.parametrize("read", READERS)
def test_version_1_fits_its_table_from_any_reader(read, path):
    table = read(SAMPLES / "table.csv")
    plan = loaded(SAMPLES / "folds-1.csv", table)
    assert_is_the_sample(plan)
    plan.save(path)
    assert_is_the_sample(loaded(path))


def written(lines, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(lines)
    return text.getvalue()


def by_r(lines):
    header = ["", "customer..", *lines[0][1:]]
    return written(
        [header, *([at, *(cell or "NA" for cell in line)] for at, line in enumerate(lines[1:], 1))], quoting=1
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda lines: written(lines, delimiter=";").encode("utf-8-sig"),
        lambda lines: written(lines, delimiter="\t").encode("utf-16"),
        lambda lines: written(lines, lineterminator="\r").encode(),
        lambda lines: written([["Folds"], [], lines[0], *lines[:0:-1], [""] * 7]).encode(),
        lambda lines: by_r(lines).encode(),
    ],
)
def test_a_file_that_was_saved_again_still_loads(save, path):
    path.write_bytes(save(list(csv.reader((SAMPLES / "folds-1.csv").read_text("utf-8").splitlines()))))
    assert_is_the_sample(loaded(path))


def test_a_file_keyed_by_id_follows_reordered_rows():
    order = np.array([5, 2, 7, 0, 1, 6, 3, 4])
    plan = loaded(SAMPLES / "folds-1.csv", TABLE.iloc[order])
    assert ([sorted(order[held]) for _, held in plan], sorted(order[plan.test_rows])) == (
        VALIDATED,
        TEST_ROWS,
    )


def test_ids_stay_text_in_a_spreadsheet(path):
    ids = [
        "=1+1",
        "@a",
        "-5",
        "007",
        "1e5",
        "MAR1",
        "TRUE",
        "'q",
        "123456789012345678",
        "12",
        "Zoë, B",
        "Mark",
    ]
    table = pd.DataFrame({"=id": ids})
    plan = make_plan(rows(table=table))
    plan.save(path, id="=id")
    assert pd.read_csv(path, dtype=str)["'=id"].tolist() == [f"'{each}" for each in ids[:9]] + ids[9:]
    assert as_lists(loaded(path, table)) == as_lists(plan)


def test_another_table_is_refused(path):
    make_plan(rows(table=TABLE)).save(path)
    keyed = SAMPLES / "folds-1.csv"
    for file, table, fault in [
        (path, TABLE[1:], "It was made for a table of 8 rows, and this one has 7."),
        (
            path,
            TABLE.iloc[[1, 0, *range(2, 8)]],
            'another table: the values differ in "customer #", "town", "joined"',
        ),
        (path, TABLE.assign(spend=TABLE["spend"].replace(12.5, 12.6)), 'the values differ in "spend".'),
        (path, pd.DataFrame({"other": np.arange(8) / 3}), "no column is the same"),
        (keyed, TABLE[1:], 'the table lacks 1 id in "customer #": "007".'),
        (
            keyed,
            pd.concat([TABLE, TABLE[:1].assign(**{"customer #": 99})]),
            'the file lacks 1 id in "customer #": "99".',
        ),
        (keyed, TABLE.drop(columns="customer #"), "It is keyed by an id column"),
    ]:
        assert fault in refusal(loaded, file, table)
    assert "on both sides" in refusal(make_plan, rows(table=TABLE, group=[0, 0, 1, 1, 2, 2, 3, 3]), keyed)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array, lambda X: [f"text {row}" for row in X]])
def test_tables_without_names_have_a_fingerprint(kind, path):
    X = np.random.default_rng(0).random((10, 3))
    plan = make_plan(rows(10, table=kind(X)))
    plan.save(path)
    assert make_plan(rows(10, table=kind(X)), path).fingerprint == plan.fingerprint
    assert "another table" in refusal(make_plan, rows(10, table=kind(X[::-1])), path)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("foldwise 1", "foldwise 2", 'Its format is "foldwise 2", and this version reads "foldwise 1".'),
        ("fingerprint", "notes", 'It has no header with "set" and "fingerprint".'),
        ("1,cv,1", "1,cv,one", 'Line 3 has "one" under "repeat_0". Write a whole number from 0 there.'),
        ("1,cv,1", "1,spare,1", 'Line 3 has "spare" under "set". Write "gap", "test" or "cv" there.'),
        ("1,cv,1", "2,cv,1", "has 8 lines with 7 different row numbers"),
        ("6,test,", "6,test,0", "The folds hold 1 row of the test set, such as row 6."),
        ("repeat_0", "fold", 'It has no column of folds, such as "repeat_0".'),
    ],
)
def test_a_damaged_file_is_explained(old, new, fault, path):
    path.write_text((SAMPLES / "folds-1.csv").read_text("utf-8").replace(old, new), "utf-8")
    assert fault in refusal(loaded, path)


def test_what_cannot_be_saved_or_found_is_explained(path):
    plan = make_plan(rows(table=TABLE))
    assert "No such file or directory" in refusal(loaded, path)
    assert refusal(plan.save, path / "below.csv").startswith("Cannot write")
    assert refusal(plan.save, path, id="visits").startswith('The id column "visits" has "1" in several rows.')
    assert "no table to fingerprint" in refusal(pickle.loads(pickle.dumps(plan)).save, path)
    assert "holds a row more than once" in refusal(make_plan(rows(table=TABLE), [([0, 0], [1])]).save, path)


def test_a_plan_is_saved_to_an_open_file_or_under_the_home_folder(path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(path.parent))
    plan, text, binary = make_plan(rows(table=TABLE)), io.StringIO(), io.BytesIO()
    for file in ("~/folds.csv", text, binary):
        plan.save(file)
    assert text.getvalue().encode() == binary.getvalue() == path.read_bytes()
    assert loaded("~/folds.csv").fingerprint == plan.fingerprint
    assert refusal(plan.save, None) == 'Cannot save a plan to "None". Give a path, or an open file.'
    text.close()
    assert "closed file" in refusal(plan.save, text)


def test_times_that_cannot_be_compared_still_have_a_fingerprint(tmp_path):
    table = pd.DataFrame({"when": [pd.Timestamp("2024"), pd.Timestamp("2025", tz="UTC")] * 5})
    plan = make_plan(rows(table=table))
    plan.save(tmp_path / "folds.csv")
    assert make_plan(rows(table=table), tmp_path / "folds.csv").fingerprint == plan.fingerprint
    assert "another table" in refusal(make_plan, rows(table=table[::-1]), tmp_path / "folds.csv")
