"""Entities, beside the categories and quantities that look like them."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.audit.tables import audited, customers, inferred, plain, whole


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
        lambda code, row: f"{row}_{code}",
        lambda code, row: f"scan-{row}-left-P{code}.png",
        lambda code, row: f"v{row}P{code}",
        lambda code, row: f"v{row}P{code}t{row}",
        lambda code, row: f"{row}\\P{code}\\{row}.wav",
        lambda code, row: f"{'a_' * (row % 3)}{row}_P{code}_{row}",
        lambda code, row: f"{['left', 'right'][row % 2]} eye {row} of patient {code}",
        lambda code, row: f"{['left', 'right'][row % 2]}_P{code}",
        lambda code, row: f"P{code}_{row % 2}",
        lambda code, row: f"C{code:04}" + " " * (row % 50 == 1),
    ],
)
def test_values_or_a_part_of_them_mark_an_identifier(spell):
    table = customers(name="z")
    truth = table["z"]
    data, plan, _ = inferred(table.assign(z=[spell(code, row) for row, code in enumerate(truth)]))
    assert whole(plan, truth) and data.group.codes.max() == 39


@pytest.mark.parametrize("form", ["К-{:03}", "顧客{}"])
def test_a_code_may_be_in_any_script(form):
    table = customers(name="z")
    assert whole(inferred(table.assign(z=table["z"].map(form.format))).plan, table["z"])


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


def with_levels(name, spell, smooth):
    """A clean table with one more column of 40 values, which have an effect of their own."""
    rng, table = np.random.default_rng(3), plain(1200)
    levels, rest = rng.integers(0, 40, 1200), rng.integers(10, 60, 1200)
    effect = levels / 8 if smooth else rng.normal(size=40)[levels]
    return table.assign(**{name: list(map(spell, levels, rest)), "y": table["y"] + effect})


@pytest.mark.parametrize("name", ["visits_per_user", "age_of_driver", "income_household"])
def test_a_quantity_that_is_named_after_a_being_is_no_entity(name):
    assert not inferred(with_levels(name, lambda level, _: level, smooth=True)).findings


@pytest.mark.parametrize("form", ["${}.{}", "1{:02}/{}", "{}:{}:00", "{}x{}", "{}.{}kg", "{} years {} days"])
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
    spelt = [f"P{code}_{row % 2}_{row}" for row, code in enumerate(table["z"])]
    (finding,) = inferred(table.assign(z=spelt)).findings
    start = r'Rows belong together by the prefix of "z", such as "(P\d+)" in "\1_\d_\d+": 40 values repeat'
    assert re.match(start, finding.message)


def test_a_prefix_with_only_an_effect_is_a_category():
    assert not inferred(with_levels("z", "E1{}.{}".format, smooth=False)).findings


@pytest.mark.parametrize(("dtype", "test"), [("category", None), (object, 0.25)])
def test_a_suffix_is_shown_by_an_example(dtype, test):
    table = customers(name="z")
    spelt = pd.Series([f"{row}_P{code}" for row, code in enumerate(table["z"])], dtype=dtype)
    _, plan, (finding,) = inferred(table.assign(z=spelt), test=test)
    assert whole(plan, table["z"]) and "each z suffix in one fold" in plan.description
    assert re.match(
        r'Rows belong together by the suffix of "z", such as "(P\d+)" in "\d+_\1"', finding.message
    )


@pytest.mark.parametrize("form", ["P{0}_{1}", "{1}_P{0}"])
def test_a_visit_number_on_either_side_gives_way_to_the_entity(form):
    table = customers(each=30, name="z")
    visit = table.groupby("z").cumcount()
    table["y"] += np.random.default_rng(0).normal(size=30)[visit]
    assert whole(inferred(table.assign(z=list(map(form.format, table["z"], visit)))).plan, table["z"])


def test_a_step_at_the_end_of_a_code_is_no_entity():
    step = np.arange(1200) % 40
    table = plain(1200).assign(z=[f"{row}_{each}" for row, each in enumerate(step)], y=np.sin(step / 5))
    assert not inferred(table.assign(**{name: table[name] / 50 + step for name in "abc"})).findings


def test_a_clinic_in_its_patients_codes_is_not_taken_for_them():
    table = customers(count=120, each=6, name="z")
    spelt = [f"S{code // 4}-{code % 4}" for code in table["z"]]
    assert inferred(table.assign(z=spelt)).data.group.codes.max() == 119


@pytest.mark.parametrize("form", ["n{0}_{1}.png", "{1}_n{0}.png", "n{0}"])
def test_a_code_that_holds_the_class_is_no_entity(form):
    table = customers(name="z")
    spelt = [form.format(code, row) for row, code in enumerate(table["z"])]
    table = table.assign(z=spelt, y=table["z"].map("c{}".format))
    assert not inferred(table).findings
    assert inferred(table, test=0.25).data.group is None


def test_ids_too_long_for_a_float():
    table = customers()
    assert whole(inferred(table.assign(customer=table["customer"] + 10**18)).plan, table["customer"])


def test_a_blank_id_is_no_id():
    table = customers()
    spelt = table["customer"].map("C{}".format).mask(table.index < 10, " ")
    assert inferred(table.assign(customer=spelt)).data.group.codes.max() == 49


ENCODINGS = {
    "one-hot": lambda z, y: pd.get_dummies(z),
    "first dropped, scaled": lambda z, y: pd.get_dummies(z, drop_first=True) * 6.2 - 0.1,
    "commonest only": lambda z, y: pd.get_dummies(z)[z.value_counts().index[:25]],
    "binary": lambda z, y: pd.DataFrame(pd.factorize(z)[0][:, None] >> np.arange(6) & 1),
    "renumbered": lambda z, y: pd.DataFrame(pd.factorize(z)[0]),
    "size": lambda z, y: y.groupby(z).transform("size").to_frame(),
    "mean target": lambda z, y: y.groupby(z).transform("mean").to_frame(),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_code_beside_its_own_encoding_is_a_category(name):
    table = with_levels("z", "k{}".format, smooth=False)
    assert not inferred(table.join(ENCODINGS[name](table["z"], table["y"]).add_prefix("e"))).findings


def test_a_states_own_numbers_are_not_reported_apart_from_the_state():
    table = with_levels("state", "k{}".format, smooth=False)
    means = table.groupby("state")["y"].transform("mean")
    found = audited(table.assign(mean=means, area=table.groupby("state")["b"].transform("first")))
    assert [(each.columns, each.leak) for each in found] == [(("state",), False)]


def test_a_one_hot_block_neither_makes_an_entity_nor_hides_one():
    table = with_levels("z", lambda level, _: level, smooth=False).sort_values("z")
    assert not audited(table.join(pd.get_dummies(table["z"], prefix="z")))
    table = customers(name="z")
    spelt = table["z"].map("k{}".format)
    assert whole(inferred(table.assign(z=spelt).join(pd.get_dummies(spelt))).plan, spelt)
