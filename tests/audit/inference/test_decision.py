"""What the split obeys, and what is only reported."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import foldwise as fw
from foldwise import audit
from foldwise.data.declare import declare
from foldwise.errors import InputError
from foldwise.splits import make_plan
from tests.audit.tables import codes, copied, customers, forward, inferred, plain, series, whole


def test_entities_and_copies_are_obeyed_together():
    table = customers()
    data, plan, findings = inferred(pd.concat([table, table[:50]]))
    assert codes(findings) == ["group", "duplicates"] and all(each.obeyed for each in findings)
    assert data.group.names == ("customer",) and whole(plan, data.table["customer"])


@pytest.fixture
def panel():
    table = customers(each=200)
    day = table.groupby("customer").cumcount()
    table["y"] += np.random.default_rng(0).normal(size=200).cumsum()[day]
    return table.assign(when=pd.Timestamp("2020") + pd.to_timedelta(day, "D"))


def test_groups_go_before_time_and_declarations_before_both(panel):
    data, _, findings = inferred(panel)
    assert data.group and not data.time
    assert [(each.code, each.obeyed) for each in findings] == [("group", True), ("time", False)]
    assert "panel" in findings[0].message
    data, _, findings = inferred(panel, group="customer")
    assert not data.time and codes(findings) == ["time"]
    data, _, findings = inferred(panel, time="when")
    assert not data.group and codes(findings) == ["group"] and not findings[0].leads
    assert not inferred(panel, group="customer", time="when").findings


def test_declared_groups_that_leak_are_kept_and_reported():
    table = customers()
    table["visit"] = table["customer"] * 10 + table.groupby("customer").cumcount() // 2
    data, _, (finding,) = inferred(table, group="visit")
    assert data.group.names == ("visit",) and finding.columns == ("customer",) and finding.leads


def test_an_attribute_of_the_declared_groups_is_no_finding():
    table = customers()
    assert not inferred(table.assign(age=table["customer"] // 2), group="customer").findings


@pytest.mark.parametrize(("cv", "splits"), [(4, 12), (fw.kfold(3, repeats=1), 3), (fw.leave_one_out(), 40)])
def test_a_splitter_fixes_the_count_and_obeys_groups(cv, splits):
    table = customers()
    plan = inferred(table, cv=cv).plan
    assert len(plan) == splits and whole(plan, table["customer"])


def test_time_replaces_only_the_default_or_a_number():
    table = series()
    assert (
        inferred(table, cv=3).plan.kind == inferred(table, cv=fw.walk_forward()).plan.kind == "walk_forward"
    )
    data, plan, findings = inferred(table, cv=fw.kfold())
    assert (data.time, plan.kind, codes(findings)) == (None, "kfold", ["time"])


def test_folds_from_elsewhere_are_untouched():
    table, cv = customers(), KFold(4, shuffle=True, random_state=0)
    data, plan, (finding,) = inferred(table, cv=cv)
    assert data.group is None and plan.fingerprint == make_plan(declare(table, "y"), cv).fingerprint
    assert finding.leads and "The folds that were given ignore this." in finding.message
    held = inferred(table, cv=cv, test=0.2).plan.test_rows
    assert (table["customer"].iloc[held].value_counts() == 8).all()


def test_a_plan_that_obeys_gives_its_study_the_role():
    for table in (customers(), series()):
        first = inferred(table)
        again = inferred(table, cv=first.plan)
        assert again.data.structured and [each.obeyed for each in again.findings] == [True]


def test_a_role_that_the_folds_cannot_obey_becomes_a_finding():
    data, plan, (finding,) = inferred(customers(), cv=50)
    assert data.group is None and plan.folds == 50 and finding.leads
    assert "The split cannot obey this. Cannot make 50 folds from 40 groups" in finding.message
    days = np.arange(600)
    table = plain(600).assign(when=pd.date_range("2020", periods=600), y=(days > 150) & (days // 4 % 2 == 0))
    data, _, (finding,) = inferred(table)
    assert data.time is None and "A fold would have one class to train on." in finding.message


def test_a_ragged_test_set_is_refused_beside_a_splitter_from_elsewhere():
    with pytest.raises(InputError, match="The rows of test are not a list of whole numbers"):
        inferred(customers(), cv=KFold(), test=[[0, 1], [2]])


def test_the_test_set_obeys_evidence_that_needs_no_target():
    table = customers()
    plan = inferred(table, test=0.25).plan
    assert (table["customer"].iloc[plan.test_rows].value_counts() == 8).all()


@pytest.mark.parametrize(
    ("table", "fix"), [(series(), 'time="when"'), (customers(traits=0), 'group="customer"')]
)
def test_evidence_from_the_target_stops_a_test_set_that_leaks(table, fix):
    with pytest.raises(InputError, match=f"The test set would leak.* To declare it, use {fix}. To ignore it"):
        inferred(table, test=0.2)


def test_a_test_set_of_the_latest_rows_lets_the_folds_walk_forward():
    table = series().sort_values("when")
    assert forward(inferred(table, test=np.arange(350, 400)).plan, table["when"])


def test_rows_with_no_target_are_ignored():
    table = copied()
    table.loc[200:, "y"] = np.nan
    assert not inferred(table).findings


def test_no_target():
    table = customers().drop(columns="y")
    assert whole(audit.infer_plan(declare(table, None)).plan, table["customer"])
