import pandas as pd
import pytest

from foldwise.models.steps import tidy


@pytest.mark.parametrize("dtype", ["category", "Int64", "int64[pyarrow]", object])
def test_a_category_has_one_name_whether_or_not_the_rows_in_hand_have_a_gap(dtype):
    table = pd.DataFrame({"code": pd.Series([1, 2, None], dtype=object).astype(dtype)})
    whole, part = (tidy(rows, {0: "category"}, {})["0"].tolist() for rows in (table, table[:2]))
    assert whole == ["1", "2", ""] and part == ["1", "2"]
