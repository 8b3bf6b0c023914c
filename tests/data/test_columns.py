"""Columns of every type that a table library has, in every role."""

from datetime import date, timedelta
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import foldwise as fw
from foldwise.data.declare import declare
from tests.splits.tables import refusal

PAIRS = [row // 2 for row in range(12)]
TABLE = pl.DataFrame({"x": np.arange(12.0), "y": np.sin(np.arange(12))})


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128])
def test_128_bit_integers_serve_in_any_role(dtype):
    table = TABLE.with_columns(
        small=pl.Series(PAIRS, dtype=dtype), large=pl.Series([2**100 + n for n in PAIRS], dtype=dtype)
    )
    assert declare(table, "y", group="large").group.codes.tolist() == PAIRS
    assert declare(table, "y", time="small").time.ticks.tolist() == PAIRS
    assert declare(table, "y", weight="small").weight.tolist() == PAIRS
    assert declare(table, "small").y.tolist() == PAIRS


@pytest.mark.parametrize(
    "ids",
    [
        pl.Series([2**100 + n for n in range(12)], dtype=pl.Int128),
        pl.Series([[n] for n in range(12)], dtype=pl.List(pl.Int128)),
        pl.Series([UUID(int=2**127 + 256 * n + 13).bytes for n in range(12)]),
    ],
    ids=lambda ids: str(ids.dtype),
)
def test_any_column_can_key_a_fold_file(ids, tmp_path):
    table, path = TABLE.with_columns(key=ids), tmp_path / "folds.csv"
    study = fw.Study(table, "y", test=0.25)
    study.plan.save(path, id="key")
    assert sorted(11 - fw.Study(table.reverse(), "y", cv=path).test_rows) == study.test_rows.tolist()


def test_arrow_lists_are_groups():
    lists = pd.array([[n] for n in PAIRS], pd.ArrowDtype(pa.list_(pa.int64())))
    assert declare(TABLE, "y", group=lists).group.codes.tolist() == PAIRS


def test_unsigned_times_do_not_wrap_around():
    ticks = declare(TABLE, "y", time=np.arange(12, dtype=np.uint64) << np.uint64(60)).time.ticks
    assert (np.diff(ticks) > 0).all()


def test_dates_are_no_coordinates():
    days = [date(2024, 1, 1) + timedelta(n) for n in PAIRS]
    assert "is no number, as the x coordinate must be" in refusal(
        fw.Study, TABLE, "y", cv=fw.spatial(pd.to_datetime(days), "x", size=1)
    )


@pytest.mark.parametrize("dtype", [object, "str", "category", pd.ArrowDtype(pa.string())])
def test_text_labels_reach_the_model_as_they_are(dtype):
    data = declare(TABLE, pd.Series(["b", "a", "c"] * 4, dtype=dtype))
    assert (data.y.tolist(), data.y.dtype) == (["b", "a", "c"] * 4, object)
    assert (data.truth.classes.tolist(), data.truth.values.tolist()) == (["a", "b", "c"], [1, 0, 2] * 4)


def test_fractions_as_classes_become_text_in_sorted_order():
    data = declare(TABLE, [2.5, 10.5] * 6)
    assert (data.y.tolist(), data.truth.classes.tolist()) == (["2.5", "10.5"] * 6, ["10.5", "2.5"])
