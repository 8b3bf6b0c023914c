"""What is inferred, and who decides."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import foldwise as fw
from foldwise import audit
from foldwise.data.declare import declare
from foldwise.errors import InputError
from foldwise.splits import make_plan
from tests.audit.tables import codes, copied, customers, inferred, plain, series, whole


def forward(plan, when):
    when = np.asarray(when)
    return all(when[train].max() < when[held].min() for train, held in plan)


def test_an_identifier_whose_rows_are_alike_is_obeyed():
    table = customers()
    data, plan, (finding,) = inferred(table)
    assert data.group.inferred and data.group.names == ("customer",)
    assert list(data.X) == list(table.drop(columns="y"))
    assert whole(plan, table["customer"])
    assert (finding.code, finding.columns, finding.fix) == ("group", ("customer",), 'group="customer"')
    assert finding.obeyed and not finding.leads
    assert finding.message.endswith(
        'The split obeys this. To declare it, use group="customer". To ignore it, use infer=False.'
    )


def test_inferred_groups_give_the_folds_of_declared_ones():
    table = customers()
    assert inferred(table).plan.fingerprint == inferred(table, group="customer").plan.fingerprint


@pytest.mark.parametrize(
    "spell",
    [
        lambda code, row: f"C{code:04}",
        lambda code, row: f"user_{code}",
        lambda code, row: f"{code}_{row}",
        lambda code, row: f"m{code}-left-{row}.png",
        lambda code, row: f"P{code}v{row}",
        lambda code, row: f"S{code}",
        lambda code, row: f"img_{code}_left_{row}_a.png",
    ],
)
def test_values_or_a_prefix_mark_an_identifier(spell):
    table = customers(name="z")
    truth = table["z"]
    data, plan, _ = inferred(table.assign(z=[spell(code, row) for row, code in enumerate(truth)]))
    assert whole(plan, truth) and data.group.codes.max() == 39


def test_entities_that_were_dropped_or_are_in_the_index():
    table = customers()
    assert whole(inferred(table, drop="customer").plan, table["customer"])
    _, plan, (finding,) = inferred(table.set_index("customer"))
    assert whole(plan, table["customer"])
    assert finding.fix == 'group=table.index.get_level_values("customer")'


def test_a_row_with_no_identifier_is_its_own_group():
    table = customers().astype({"customer": float})
    table.loc[:9, "customer"] = np.nan
    assert inferred(table).data.group.codes.max() == 49


def test_a_shared_effect_is_enough_for_an_identifier_and_a_name_alone_is_not():
    table = customers(traits=0)
    assert inferred(table).data.group is not None
    assert not inferred(table.assign(y=plain(len(table))["y"])).findings


@pytest.mark.parametrize("table", [customers(name="state"), customers(count=12, each=25)])
def test_a_category_or_a_few_entities_are_only_reported(table):
    data, _, (finding,) = inferred(table)
    assert data.group is None and finding.code == "group" and not finding.obeyed


def test_a_numbered_quantity_is_no_entity():
    table = plain(600).assign(floor_no=np.arange(600) % 40)
    assert inferred(table.assign(y=table["y"] + table["floor_no"] / 5)).data.group is None


def test_a_series_walks_forward_whatever_its_row_order():
    table = series()
    data, plan, (finding,) = inferred(table)
    assert data.time.inferred and forward(plan, table["when"])
    assert (finding.code, finding.fix) == ("time", 'time="when"')


def test_dates_as_text_parts_or_an_index():
    table = series()
    when, rest = table["when"].dt, table.drop(columns="when")
    for spelt in (
        rest.assign(when=when.strftime("%d %b %Y")),
        rest.assign(Day=when.day, Year=when.year, Month=when.month),
        rest.assign(timestamp=table["when"].astype("datetime64[s]").astype(int)),
        rest.set_axis(table["when"].to_numpy()),
        rest.assign(paid_at=table["when"].astype("datetime64[s]").astype(int)),
        rest.assign(z=when.strftime("%Y%m%d").astype(int)),
    ):
        assert forward(inferred(spelt).plan, table["when"])


def test_the_year_in_which_a_house_was_built_is_no_order_in_time():
    table, built = plain(20_000), np.random.default_rng(0).integers(1900, 2020, 20_000)
    assert inferred(table.assign(year_built=built, y=table["y"] + np.sin(built / 6))).data.time is None


def test_the_parts_of_a_date_belong_to_one_event():
    table = series()
    when = table.pop("when").dt
    table = table.assign(YearBuilt=np.arange(400) % 70 + 1900, DayOfWeekSold=when.day_of_week)
    table = table.assign(YrSold=when.year, MoSold=when.month, DaySold=when.day)
    assert inferred(table).data.time.names == ("YrSold", "MoSold", "DaySold")


def test_a_trend_or_a_missing_date_is_only_reported():
    table = plain(400).assign(when=pd.date_range("2020", periods=400))
    gaps = series()
    gaps.loc[3, "when"] = pd.NaT
    for each in (table.assign(y=table["y"] + np.arange(400) / 100), gaps):
        data, _, findings = inferred(each)
        assert data.time is None and codes(findings) == ["time"]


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


def test_pairs_and_a_few_copies_are_found_in_a_large_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 4))
    X[:1_200] = X[-1_200:]
    assert codes(inferred(X, X[:, 0] + rng.normal(size=len(X))).findings) == ["duplicates"]
    assert inferred(customers(count=50_000, each=2)).data.group.codes.max() == 49_999


def with_levels(name, spell, smooth):
    """A clean table with one more column of 40 values, which have an effect of their own."""
    rng, table = np.random.default_rng(3), plain(1200)
    levels, rest = rng.integers(0, 40, 1200), rng.integers(10, 60, 1200)
    effect = levels / 8 if smooth else rng.normal(size=40)[levels]
    return table.assign(**{name: list(map(spell, levels, rest)), "y": table["y"] + effect})


@pytest.mark.parametrize("name", ["visits_per_user", "age_of_driver", "income_household"])
def test_a_quantity_that_is_named_after_a_being_is_no_entity(name):
    assert not inferred(with_levels(name, lambda level, _: level, smooth=True)).findings


@pytest.mark.parametrize("form", ["${}.{}", "1{:02}/{}", "{}:{}:00", "{}x{}", "{}.{}kg"])
def test_a_measure_has_no_prefix(form):
    assert not inferred(with_levels("z", form.format, smooth=True)).findings


@pytest.mark.parametrize("form", ["E1{:02}", "{:05}", "k{}"])
def test_a_code_with_only_an_effect_is_a_category_until_a_number_goes_with_it(form):
    table = with_levels("z", form.format, smooth=False)
    assert not inferred(table).findings
    assert not inferred(table.assign(meaning="about " + table["z"])[["z", "meaning", "a", "y"]]).findings
    trait = table.groupby("z")["b"].transform("first")
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(1200, 20))).add_prefix("n")
    assert inferred(table.join(noise).assign(trait=trait)).data.group.names == ("z",)


@pytest.mark.parametrize("name", ["pid", "USUBJID", "patient_nbr", "Subject Identifier", "model_user_id"])
def test_spellings_of_an_identifier(name):
    assert inferred(customers(name=name)).data.group.names == (name,)


def test_a_prefix_is_shown_by_an_example_and_reported_once():
    table = customers(name="z")
    (finding,) = inferred(
        table.assign(z=[f"P{code}_{row % 2}_{row}" for row, code in enumerate(table["z"])])
    )[2]
    code = f"P{table['z'][0]}"
    assert finding.message.startswith(
        f'Rows belong together by the prefix of "z", such as "{code}" in "{code}_0_0": 40 values repeat'
    )


def test_forms_that_are_blank_or_ticked_straight_down_are_no_copies():
    rng = np.random.default_rng(0)
    answers = rng.integers(1, 6, (1000, 20)).astype(float)
    answers[:120] = np.repeat([1, 2, 3, 4, 5, np.nan], 20)[:, None]
    y = rng.normal(size=1000)
    assert not inferred(answers, y).findings
    answers[-30:] = answers[200:230]
    assert inferred(answers, y).findings[0].message.startswith("30 rows (3%) are copies")


def test_a_prefix_with_only_an_effect_is_a_category():
    assert not inferred(with_levels("z", "E1{}.{}".format, smooth=False)).findings
