"""Copied rows, beside rows that are equal by nature."""

import numpy as np
import pandas as pd
import pytest

from tests.audit.tables import codes, copied, customers, inferred, plain, whole


def test_copies_stay_together_though_each_has_its_own_number():
    table = copied()
    _, plan, (finding,) = inferred(table.assign(id=range(len(table))))
    assert whole(plan, table["a"]) and finding.message.startswith("150 rows (43%) are copies")


@pytest.mark.parametrize("positives", [8, 30])
def test_oversampled_rows_stay_together(positives):
    table = plain().assign(y=np.arange(300) < positives)
    table = pd.concat([table, table[:positives].sample(300 - 2 * positives, replace=True, random_state=0)])
    assert whole(inferred(table).plan, table["a"])


def test_rows_that_are_equal_by_nature_are_no_copies():
    rng = np.random.default_rng(0)
    x, kind = rng.integers(40, 200, 400), rng.integers(0, 30, 400)
    zeros = np.c_[rng.normal(size=(400, 3)) * (rng.random((400, 1)) < 0.5), kind]
    coarse = rng.integers(0, 4, (400, 4))
    ages = np.c_[kind + coarse[:, 0], kind, kind**2]
    for X in (x[:, None] ** [1, 2, 3], np.c_[x, x**2, kind % 2], np.eye(30)[kind], zeros, coarse, ages):
        assert not inferred(X, rng.normal(size=400)).data.structured


def test_pairs_and_a_few_copies_are_found_in_a_large_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 4))
    X[:1_200] = X[-1_200:]
    assert codes(inferred(X, X[:, 0] + rng.normal(size=len(X))).findings) == ["duplicates"]
    assert inferred(customers(count=50_000, each=2)).data.group.codes.max() == 49_999


def test_forms_that_are_blank_or_ticked_straight_down_are_no_copies():
    rng = np.random.default_rng(0)
    answers = rng.integers(1, 6, (1000, 20)).astype(float)
    answers[:120] = np.repeat([1, 2, 3, 4, 5, np.nan], 20)[:, None]
    y = rng.normal(size=1000)
    assert not inferred(answers, y).findings
    answers[-30:] = answers[200:230]
    assert inferred(answers, y).findings[0].message.startswith("30 rows (3%) are copies")


def test_rows_that_differ_only_in_a_coarse_column_are_no_copies():
    table = plain(3_000).assign(flag=0)
    table = pd.concat([table, table[:500], table[500:520].assign(flag=1)], ignore_index=True)
    assert list(inferred(table).data.group.codes) == [*range(3_000), *range(500), *range(3_000, 3_020)]
