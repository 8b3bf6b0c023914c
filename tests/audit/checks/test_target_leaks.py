"""Rules that give the target away, beside predictors that are only strong."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from foldwise import Study
from foldwise.audit.checks import target_leaks
from foldwise.audit.table.view import TableView
from foldwise.data.declare import declare
from tests.audit.tables import audited, codes, customers, plain
from tests.audit.test_odd_input import COLUMNS

rng = np.random.default_rng(5)
BASE = plain()
Y, OTHER, THIRDS = BASE["y"].to_numpy(), rng.normal(size=300), rng.integers(0, 3, 300)
CLASS = (Y > 0.3) * 1
ANSWERS = np.random.default_rng(6).integers(0, 4, (300, 9))


def leaking(y, **columns):
    data = declare(BASE.drop(columns="y").assign(**columns), y)
    found = target_leaks.find(TableView(data, data.unlabelled), None)
    return found.columns if found else ()


@pytest.mark.parametrize(
    ("y", "columns"),
    [
        (Y, {"p": OTHER, "q": Y - OTHER}),
        (Y, {"p": 1e3 * OTHER, "q": 1e3 * OTHER + Y}),
        (Y, {"p": OTHER, "q": np.where(np.arange(300) < 5, 0, Y - OTHER)}),
        (Y, {"p": np.where(THIRDS, OTHER, np.nan), "q": Y - OTHER}),
        (np.exp(Y), {"p": np.exp(OTHER), "q": np.exp(Y + OTHER)}),
        (THIRDS + CLASS, {"p": THIRDS, "q": CLASS}),
        (Y, {"p": np.exp(Y)}),
        (Y, {"p": pd.cut(Y, [-9, -1, 0, 1, 9])}),
        (Y, {"p": np.where(Y > 1, np.nan, OTHER)}),
        (CLASS, {"p": Y}),
        (Y > 1.5, {"p": np.where(np.arange(300) < 6, Y < 1.5, Y > 1.5) * 3 + THIRDS}),
        (CLASS, {"p": CLASS + OTHER / 100}),
        (CLASS, {"p": [f"reason {each}" for each in 3 * CLASS + THIRDS]}),
        (CLASS, {"p": np.where(CLASS & (THIRDS == 0), OTHER, np.nan)}),
        (CLASS, {"p": THIRDS, "q": (THIRDS + CLASS) % 3}),
        (CLASS, {"p": 5 * OTHER, "q": 5 * OTHER + Y - 0.3}),
        (3 * CLASS + THIRDS, {"p": THIRDS}),
        (OTHER + np.sin(Y) > 0.4, {"p": OTHER, "q": np.sin(Y)}),
        (np.exp(OTHER) / np.exp(Y / 2) > 1.5, {"p": np.exp(OTHER), "q": np.exp(Y / 2)}),
        (CLASS, {"p": np.where(CLASS, [f"why {row // 2}" for row in range(300)], "none")}),
        (ANSWERS.sum(axis=1), {f"q{at}": each for at, each in enumerate(ANSWERS.T)}),
        (np.c_[CLASS, THIRDS == 1], {"p": THIRDS == 1}),
    ],
)
def test_a_rule_is_a_target_leak(y, columns):
    assert leaking(y, **columns) == tuple(columns)


@pytest.mark.parametrize(
    ("y", "columns"),
    [
        (Y, {"p": Y + OTHER / 7}),
        (Y + 20 * CLASS[::-1], {"p": CLASS[::-1]}),
        (CLASS, {"p": 7 * CLASS + OTHER}),
        (CLASS, {"p": 4 * CLASS + OTHER, "q": 4 * CLASS + OTHER[::-1]}),
        (CLASS, {"p": np.where(np.arange(300) % 7, CLASS, 1 - CLASS)}),
        (CLASS, {"p": np.where(Y + 2 * OTHER > 1, np.nan, OTHER)}),
        (np.arange(300) < 6, {"p": np.where(THIRDS, OTHER, np.nan)}),
    ],
)
def test_strength_is_none(y, columns):
    assert leaking(y, **columns) == ()


def test_a_target_leak_leads_with_both_scores_and_its_fix():
    table = customers()
    found = audited(table.assign(p=table["y"] - table["b"]))
    leak, group = found
    assert codes(found) == ["target-leak", "group"] and found.leaks == tuple(found)
    assert (leak.columns, leak.fix, leak.metric, leak.leads) == (("b", "p"), 'drop=["b", "p"]', "r2", True)
    assert leak.with_leak > 0.7 and leak.without_leak == group.without_leak < 0.2 < 0.6 < group.with_leak
    assert (
        f"r2 is {leak.with_leak:.2f} as it stands, and {leak.without_leak:.2f} without them" in leak.message
    )
    assert str(found).startswith('[target-leak] The target is an exact sum of "b" and "p".')
    assert json.loads(json.dumps(asdict(leak)))["columns"] == ["b", "p"]


def test_a_leak_is_priced_beside_columns_of_any_kind():
    table = pd.DataFrame(COLUMNS).assign(p=Y[:60] * 2, many=[f"k{i % 25}" for i in range(60)])
    (found,) = audited(table, Y[:60]).leaks
    assert found.columns == ("p",) and found.with_leak > found.without_leak


@pytest.mark.parametrize(
    ("rows", "make"),
    [(15, np.log), (30, lambda y: y > y.median()), (300, lambda y: y > y.quantile(0.97)), (100, np.asarray)],
)
def test_the_column_that_a_target_was_made_from(rows, make):
    table = plain(rows).assign(y=1 + np.random.default_rng(0).permutation(3 * rows)[:rows])
    (found,) = audited(table, make(table["y"])).leaks
    assert (found.code, found.fix) == ("target-leak", 'drop="y"')
    assert rows < 100 or found.with_leak > found.without_leak + 0.2


def test_a_feature_that_only_shares_the_targets_name_is_no_leak():
    assert not audited(BASE.assign(y=OTHER), BASE["y"])


def test_two_digits_lie_apart_by_strength():
    assert not audited(*load_digits(n_class=2, return_X_y=True))


@pytest.mark.parametrize("seed", range(3))
def test_stores_of_very_different_sizes_are_no_cut_of_the_target(seed):
    random, store = np.random.default_rng(seed), np.arange(1825) % 5
    table = pd.DataFrame({"store": np.array(list("ABCDE"))[store], "promo": random.integers(2, size=1825)})
    table["sales"] = np.array([1, 2, 3, 5, 8])[store] * random.normal(1075 + 200 * table["promo"], 105)
    assert not Study(table, "sales").audit(quick=True).leaks
