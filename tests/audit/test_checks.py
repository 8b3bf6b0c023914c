"""Each check of the audit, beside the look-alike that it must let pass."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.datasets import load_digits
from sklearn.preprocessing import scale

from foldwise import Study, audit
from foldwise.audit.checks import target_leaks
from foldwise.audit.table.view import TableView
from foldwise.data.declare import declare
from foldwise.engine import Engine
from foldwise.splits import make_plan
from tests.audit.tables import audited, codes, copied, customers, inferred, plain, series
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


def test_a_clean_table():
    found = audited(plain())
    assert len(found) == 0 and str(found) == "Nothing was found."


@pytest.mark.parametrize("table", [customers(), series(), copied()])
def test_what_was_inferred_is_priced_and_is_found_without_inference_too(table):
    (priced,) = audited(table)
    assert priced.obeyed and priced.with_leak > priced.without_leak + 0.1
    data = declare(table, "y")
    (ignored,) = audit.audit(Engine(1), data, make_plan(data), quick=True)
    assert ignored.code == priced.code and ignored.leak and not ignored.obeyed


def test_declared_roles_leave_nothing_to_report():
    assert not audited(customers(), group="customer")
    assert not audited(series(), time="when")


def test_the_test_rows_targets_are_never_read():
    table = customers()
    data, plan, findings = inferred(table.assign(p=table["y"] - table["b"]), test=0.25)
    y = data.y.copy()
    y[plan.test_rows] = np.nan
    blanked = replace(data, y=y, truth=replace(data.truth, values=y), table=data.table.assign(y=y))
    one, two = (audit.audit(Engine(1), each, plan, findings, quick=True) for each in (data, blanked))
    assert one == two and len(one) == 2
    assert audit.infer_plan(replace(blanked, group=None), plan).findings == findings


def test_the_quick_model_tells_a_hidden_entity_from_a_category():
    table = customers(name="z", traits=0)
    assert not audited(table.assign(z=table["z"].map("k{}".format)))
    (found,) = audited(table.assign(z=rng.normal(size=40)[table["z"]]))
    assert (found.code, found.columns, found.leak) == ("group", ("z",), True)


def test_states_get_both_scores_and_are_no_leak():
    (found,) = audited(customers(name="state"))
    assert found.code == "group" and not found.leak and found.with_leak > found.without_leak + 0.3


def test_countless_small_levels_with_an_effect_are_reported():
    table = customers(count=150, each=4, name="z", traits=0)
    assert [each.columns for each in audited(table)] == [("z",)]


def test_days_with_their_own_shocks_are_groups():
    table = customers(count=60, name="z", traits=0)
    (found,) = audited(table.assign(z=pd.Timestamp("2020") + pd.to_timedelta(table["z"], "D")))
    assert (found.code, found.fix) == ("group", 'group="z"')


def test_repeated_measurements_with_no_column_to_name_them():
    subjects = rng.normal(size=(40, 6)).repeat(5, axis=0)
    (found,) = audited(subjects + rng.normal(size=(200, 6)) / 50, rng.integers(0, 2, 40).repeat(5))
    assert found.code == "duplicates" and found.with_leak > 0.9 > 0.75 > found.without_leak


@pytest.mark.parametrize("kind", ["copies", "jitter", "smote"])
def test_oversampled_classes(kind):
    X, y = np.random.default_rng(0).normal(size=(300, 6)), np.arange(300) < 30
    more = np.r_[:300, np.arange(240) % 30]
    jitter = rng.normal(size=(540, 6)) / 50 * (kind == "jitter")
    X, y = SMOTE(random_state=0).fit_resample(X, y) if kind == "smote" else (X[more] + jitter, y[more])
    (found,) = (each for each in audited(X, y) if each.code == "prepared-outside")
    assert found.leak and found.with_leak > 0.85 > 0.7 > found.without_leak


def test_standardised_columns_are_a_remark():
    (found,) = audited(BASE.assign(a=scale(BASE["a"]), b=(BASE["b"] - BASE["b"].mean()) / BASE["b"].std()))
    assert (found.code, found.columns, found.leak) == ("prepared-outside", ("a", "b"), False)


def test_an_identifier_leaks_only_where_its_order_tells_the_target():
    table = BASE.assign(y=CLASS, id=range(300))
    (harmless,), (telling,) = audited(table), audited(table.sort_values("y").assign(id=range(300)))
    assert harmless.code == telling.code == "identifier" and not harmless.leak
    assert telling.leak and telling.with_leak > 0.98 and telling.fix == 'drop="id"'


def test_space_needs_coordinates_and_neighbours_that_agree():
    table = plain(800).assign(lon=rng.uniform(0, 8, 800), lat=rng.uniform(0, 8, 800))
    assert not audited(table)
    table["y"] += 2 * rng.normal(size=(8, 8))[table["lon"].astype(int), table["lat"].astype(int)]
    (found,) = audited(table)
    assert (found.code, found.fix, found.leak) == ("space", 'cv=fw.spatial("lon", "lat", size=1)', True)


def test_a_rare_class():
    (found,) = audited(BASE.assign(y=np.where(np.arange(300) < 4, "odd", CLASS.astype(str))))
    assert found.code == "rare-class" and not found.leak and 'class "odd" has 4 rows' in found.message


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


def test_rows_that_are_alike_at_no_cost_are_not_reported():
    table = customers(name="z").assign(y=plain(320)["y"])
    assert inferred(table).findings[0].message.startswith('Rows that share "z" are alike: 40 values repeat')
    assert not audited(table)


@pytest.mark.parametrize("seed", range(6))
def test_the_ties_of_a_rounded_feature_are_no_entities(seed):
    table = plain(1500, seed).round(3)
    assert not audited(table.assign(y=table["y"] + table["b"]))


def test_jittered_copies_among_few_columns():
    rng = np.random.default_rng(0)
    rows = np.r_[:600, rng.integers(0, 90, 420)]
    (found,) = audited(rng.normal(size=(600, 3))[rows] + rng.normal(size=(1020, 3)) / 20, rows < 90)
    assert found.code in ("duplicates", "prepared-outside") and found.leak


def test_many_tight_classes_are_no_copies():
    rng, y = np.random.default_rng(0), np.arange(12).repeat(15)
    assert not audited(rng.normal(size=(12, 6))[y] + rng.normal(size=(180, 6)) / 20, y)


def test_two_digits_lie_apart_by_strength():
    assert not audited(*load_digits(n_class=2, return_X_y=True))


@pytest.mark.parametrize("seed", range(3))
def test_stores_of_very_different_sizes_are_no_cut_of_the_target(seed):
    random, store = np.random.default_rng(seed), np.arange(1825) % 5
    table = pd.DataFrame({"store": np.array(list("ABCDE"))[store], "promo": random.integers(2, size=1825)})
    table["sales"] = np.array([1, 2, 3, 5, 8])[store] * random.normal(1075 + 200 * table["promo"], 105)
    assert not Study(table, "sales").audit(quick=True).leaks
