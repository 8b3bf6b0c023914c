"""The audit as a whole, and what its quick model decides."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldwise import audit
from foldwise.data.declare import declare
from foldwise.engine import Engine
from foldwise.splits import make_plan
from tests.audit.tables import audited, copied, customers, inferred, plain, series

rng = np.random.default_rng(5)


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


def test_rows_that_are_alike_at_no_cost_are_not_reported():
    table = customers(name="z").assign(y=plain(320)["y"])
    assert inferred(table).findings[0].message.startswith('Rows that share "z" are alike: 40 values repeat')
    assert not audited(table)


@pytest.mark.parametrize("seed", range(6))
def test_the_ties_of_a_rounded_feature_are_no_entities(seed):
    table = plain(1500, seed).round(3)
    assert not audited(table.assign(y=table["y"] + table["b"]))
