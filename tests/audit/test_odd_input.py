"""Inference runs in every study, so nothing that a study takes may break it."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from foldwise import audit
from foldwise.data.declare import declare
from foldwise.engine import Engine
from foldwise.splits import make_plan
from tests.audit.tables import codes, copied, customers, inferred, series, whole

ROWS = 60
rng = np.random.default_rng(0)
NUMBERS, Y = rng.normal(size=(ROWS, 5)), rng.normal(size=ROWS)
COLUMNS = {
    "lists": [[i % 9, i % 2] for i in range(ROWS)],
    "arrays": list(NUMBERS),
    "dicts": [{"a": i % 11} for i in range(ROWS)],
    "mixed": [i % 12 if i % 2 else str(i % 10) for i in range(ROWS)],
    "none": [None] * ROWS,
    "nan": np.full(ROWS, np.nan),
    "infinite": np.where(Y > 0, np.inf, -np.inf)[::-1],
    "huge": NUMBERS[:, 1] * 1e307,
    "tiny": NUMBERS[:, 2] * 1e-310,
    "complex": NUMBERS[:, 0] + 1j,
    "decimal": [Decimal(i % 13) / 4 for i in range(ROWS)],
    "bytes": [bytes([200 + i % 12]) for i in range(ROWS)],
    "nullable": pd.array([i % 10 or None for i in range(ROWS)], "Int64"),
    "flags": pd.array([[True, False, None][i % 3] for i in range(ROWS)], "boolean"),
    "category": pd.Categorical([i % 10 or None for i in range(ROWS)]),
    "interval": pd.cut(NUMBERS[:, 3], 12),
    "thin": pd.arrays.SparseArray(np.arange(ROWS) % 9),
    "span": pd.to_timedelta(np.arange(ROWS) % 15, "h"),
    "zoned": pd.date_range("2020", periods=ROWS, tz="Europe/Paris"),
    "period": pd.period_range("2020", periods=ROWS, freq="M"),
    "no date": pd.to_datetime([None] * ROWS),
    "either way": [f"{1 + i % 12}/{1 + i // 12}/2020" for i in range(ROWS)],
    "year": ["n/a" if i % 9 else str(2000 + i) for i in range(ROWS)],
    "timestamp": np.where(np.arange(ROWS) == 3, np.inf, np.arange(ROWS)),
    "user_id": np.arange(ROWS, dtype=np.uint64) % 20 + np.uint64(2**63),
    "blank": [""] * ROWS,
    ("a", 1): NUMBERS[:, 4],
}
TABLES = {
    **{str(name): pd.DataFrame({0: NUMBERS[:, 0], name: cells}) for name, cells in COLUMNS.items()},
    "all columns": pd.DataFrame(COLUMNS),
    "polars": pl.DataFrame({name: COLUMNS[name] for name in ("lists", "dicts", "none", "decimal", "bytes")}),
    "wide polars": pl.DataFrame({f"v{i}": [j % 11 or None for j in range(i, ROWS + i)] for i in range(12)}),
    "arrow": pa.table({name: COLUMNS[name] for name in ("lists", "none", "zoned", "category", "huge")}),
    "vector": NUMBERS[:, 0],
    "series": pd.Series(NUMBERS[:, 0]),
    "polars series": pl.Series([f"a b {i}" for i in range(ROWS)]),
    "images": rng.integers(0, 255, (ROWS, 4, 4, 3), np.uint8),
    "constant": np.ones((ROWS, 3)),
    "strings": NUMBERS.round().astype(str),
    "objects": np.array(COLUMNS["mixed"], object)[:, None],
    "records": np.rec.fromarrays(NUMBERS.T),
    "matrix": sparse.csr_matrix(NUMBERS).todense(),
    "masked": np.ma.masked_less(NUMBERS, -1),
    "kernel": NUMBERS @ NUMBERS.T,
    "sparse": sparse.random_array((ROWS, 500), density=0.01, rng=0),
    "empty sparse": sparse.csr_matrix((ROWS, 3)),
    "rows": NUMBERS.tolist(),
    "ragged": [list(range(i)) for i in range(ROWS)],
    "list of arrays": [np.ones((i, 2)) for i in range(ROWS)],
    "list of dicts": [{"a": value} for value in Y[::-1]],
    "texts": [f"text {i} here" if i else None for i in range(ROWS)],
    "range": range(ROWS),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TABLES)
def test_odd_tables_keep_their_plain_plan(name):
    for target in (Y, Y > 0, None):
        data = declare(TABLES[name], target)
        result = audit.infer_plan(data)
        assert result.data.X is data.X
        assert result.plan.fingerprint == make_plan(data).fingerprint
        if target is not None:
            assert not audit.audit(Engine(1), *result, quick=True).leaks


@pytest.mark.parametrize("rows", [2, 3, 10, 20, 21])
def test_tiny_tables(rows):
    result = inferred(NUMBERS[:rows], Y[:rows])
    assert not result.findings
    assert not audit.audit(Engine(1), *result).leaks


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_other_frames_give_the_same_plans(convert):
    for table in (customers(traits=8), series().reset_index(drop=True), copied()):
        result = inferred(convert(table))
        assert result.data.structured
        assert result.plan.fingerprint == inferred(table).plan.fingerprint


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        np.asfortranarray,
        sparse.csr_array,
        lambda X: X.reshape(-1, 2, 2),
        lambda X: X @ X.T,
        lambda X: X.tolist(),
        lambda X: [f"it was {a} and {b}" for a, b in X[:, :2]],
    ],
)
def test_copies_in_any_container(convert):
    table = copied()
    result = inferred(convert(table.to_numpy()[:, :4]), table["y"].to_numpy())
    assert codes(result.findings) == ["duplicates"]
    assert whole(result.plan, table["a"])
    (found,) = audit.audit(Engine(1), *result, quick=True)
    assert found.obeyed
