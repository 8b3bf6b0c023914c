"""Every splitter, on every mix of roles, against checks that share no code with it."""

import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import KFold

from foldwise.plan import Listed, Plan
from foldwise.splits import (
    final_plan,
    holdout,
    inner_plan,
    inner_round,
    kfold,
    leave_one_out,
    make_plan,
    purged,
    spatial,
    stopping_split,
    walk_forward,
    with_plan_roles,
)
from tests.splits.tables import as_lists, rows

HORIZON = pd.Timedelta(days=3)
ANY = [None, 3, kfold(4, repeats=2), kfold(3, shuffle=False), kfold(stratify=False), holdout(0.25, repeats=2)]
TIMED = [walk_forward(3, window="60d"), walk_forward(2, period="1mo"), purged(4, embargo="2d")]
SPACE = spatial("x", "y", size=2, k=3, buffer=0.3)
CASES = [
    *product(["", "group"], [*ANY, leave_one_out()]),
    *product(["time", "group time"], ANY + TIMED),
    *product(["", "time"], [SPACE]),
]


def made_up(roles, seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(250, 400))
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(200, size=count), unit="D")
    table = pd.DataFrame({"x": rng.uniform(-5, 5, count), "y": rng.uniform(-5, 5, count)})
    targets = [
        {"classes": rng.choice(3, count, p=[0.7, 0.2, 0.1])},
        {"numbers": rng.normal(size=count)},
        {"labels": rng.random((count, 3)) < 0.3},
        {},
    ]
    declared = {}
    if "group" in roles:
        table["group"] = declared["group"] = (30 * rng.random(count) ** 1.5).astype(int)
    if "time" in roles:
        table["day"] = days
        declared |= {"time": days, "horizon": "3d"}
    data = rows(table=table, seed=seed, **targets[seed % 4], **declared)
    return replace(data, unlabelled=np.arange(0, count, 50) if seed % 3 == 1 else data.unlabelled)


def assert_apart(table, train, held, *, both_sides=False, buffer=None):
    assert len(train)
    assert len(held)
    assert not set(train) & set(held)
    if "group" in table:
        groups = table["group"].to_numpy()
        assert not set(groups[train]) & set(groups[held])
    if "day" in table:
        days = table["day"].to_numpy()
        before, after = days[train] + HORIZON <= days[held].min(), days[train] >= days[held].max() + HORIZON
        assert (before | after if both_sides else before).all()
    if buffer:
        points = table[["x", "y"]].to_numpy()
        assert not set(map(tuple, points[train] // 2)) & set(map(tuple, points[held] // 2))
        assert cdist(points[train], points[held]).min() > buffer


def assert_contract(data, plan, buffer=None):
    for folds in plan.rounds:
        validated = np.concatenate([held for _, held in folds])
        assert len(set(validated)) == len(validated)
    for train, held in plan:
        assert_apart(data.table, train, held, both_sides=plan.kind == "purged", buffer=buffer)
        assert not np.isin([*train, *held], [*plan.test_rows, *data.unlabelled]).any()
    if len(plan.test_rows):
        ((train, held),) = final_plan(data, plan)
        assert_apart(data.table, train, held, buffer=buffer)
        assert held.tolist() == plan.test_rows.tolist()
        assert not np.isin([*train, *held], data.unlabelled).any()
        assert all(np.isin(side, train).all() for side in plan[-1])


@pytest.mark.parametrize(("roles", "cv"), CASES, ids=str)
def test_every_splitter_keeps_the_contract(roles, cv):
    for seed in range(4):
        data, test = made_up(roles, seed), [0.2, "10%", None][(seed + len(roles)) % 3]
        plan = make_plan(data, cv, test)
        assert_contract(data, plan, SPACE.buffer if cv is SPACE else None)
        assert make_plan(made_up(roles, seed), cv, test).fingerprint == plan.fingerprint
        assert ": scores " in plan.description
        if plan.kind in ("kfold", "leave_one_out"):
            used = len(data) - len(plan.test_rows) - len(data.unlabelled)
            assert (plan.train_sizes + plan.validation_sizes == used).all()
            assert plan.validation_sizes.sum() == used * plan.repeats


@pytest.mark.parametrize("leak", ["row", "group", "time", "horizon", "test"])
def test_the_contract_fails_on_a_leaky_splitter(leak):
    data = made_up({"horizon": "time"}.get(leak, leak), 0)
    honest = make_plan(data, test=0.2 if leak == "test" else None)
    assert_contract(data, honest)
    train, held = honest[0]
    pairs = {
        "row": [(np.append(train, held[0]), held)],
        "test": [(np.append(train, honest.test_rows[:1]), held)],
    }
    if leak == "horizon":
        pairs[leak] = list(make_plan(replace(data, time=replace(data.time, horizon=None))))
    leaky = Listed(tuple(pairs.get(leak) or KFold().split(data.X)))
    with pytest.raises(AssertionError):
        assert_contract(data, Plan((leaky,), len(data), test_rows=honest.test_rows))


@pytest.mark.parametrize(
    ("roles", "cv"), [*product(["", "group", "time", "group time"], [3, 5]), ("", SPACE)], ids=str
)
def test_splits_inside_a_fit_keep_the_contract(roles, cv):
    data = with_plan_roles(made_up(roles, 0), cv)
    plan, buffer = make_plan(data, cv, 0.1), 1e-9 if cv is SPACE else None
    for (outer, _), inner in zip(plan, inner_plan(data, plan).rounds, strict=True):
        own = data.take_roles(outer)
        local = [(outer[train], outer[held]) for train, held in [*inner_round(own), stopping_split(own, 0.2)]]
        for train, held in [*inner, *local]:
            assert_apart(data.table, train, held, buffer=buffer)
            assert np.isin([*train, *held], outer).all()
        whole = list(inner_round(own, partition=True))
        assert sorted(np.concatenate([held for _, held in whole])) == list(range(len(outer)))
        for train, held in whole:
            assert len(train) + len(held) == len(outer)
            assert_apart(data.table.drop(columns="day", errors="ignore"), outer[train], outer[held])


def test_nested_folds_share_training_sets():
    data = made_up("group", 0)
    inner = inner_plan(data, make_plan(data, kfold(5, repeats=1)))
    assert not inner.notes
    assert (len(inner), len({train.tobytes() for train, _ in inner})) == (20, 10)


def test_a_partition_inside_a_fit_is_runs_of_whole_moments():
    folds = inner_round(rows(time=[3, 3, 1, 1, 2, 2]), partition=True)
    assert folds.labels.tolist() == [2, 2, 0, 0, 1, 1]


def test_a_fit_on_one_moment_or_one_group_can_still_be_split():
    for data in (rows(time=[7] * 10), rows(group=["a"] * 10)):
        assert inner_round(data).validation_sizes().tolist() == [2] * 5
        assert len(stopping_split(data, 0.2)[1]) == 2


@pytest.mark.parametrize(
    ("data", "where"),
    [
        (rows(group=[0, 1] * 10), "the groups in 2 of 2"),
        (rows(time=range(40), horizon=10), "the horizon in 1 of 5"),
        (rows(time=np.repeat(range(6), 5)), "the time order in 1 of 5"),
    ],
)
def test_tuning_folds_say_which_role_they_let_go(data, where):
    (note,) = inner_plan(data, make_plan(data)).notes
    assert note.startswith(f"The tuning folds ignore {where} outer folds, whose training rows have too few")


def test_the_seed_moves_the_folds_and_the_folds_do_not_move_the_test_set():
    one, other = (replace(made_up("group", 0), seed=seed) for seed in (1, 2))
    assert make_plan(one).fingerprint != make_plan(other).fingerprint
    assert make_plan(one, 3, 0.2).test_rows.tolist() == make_plan(one, holdout(), 0.2).test_rows.tolist()


def test_a_plan_describes_itself_and_travels_without_its_table():
    plan = make_plan(made_up("group", 0))
    words = "5 folds x 3 repeats, stratified, each patient in one fold: scores a new patient"
    assert repr(plan) == f"<Plan for {plan.rows} rows: {words}>"
    first = plan.first_repeat()
    assert (first.description, as_lists(first)) == (words.replace(" x 3 repeats", ""), as_lists(plan)[:5])
    copy = pickle.loads(pickle.dumps(plan))
    assert (copy.table, copy.fingerprint) == (None, plan.fingerprint)
