"""Splitters' arguments, and folds that were made elsewhere."""

import io
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as sk
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeRegressor

from foldwise.plan import Partition
from foldwise.splits import (
    final_plan,
    holdout,
    kfold,
    make_plan,
    purged,
    set_aside,
    spatial,
    walk_forward,
    with_plan_roles,
)
from tests.splits.tables import as_lists, refusal, rows

CLASSES, GROUPS = np.arange(30) % 2, np.array(list("zyxwvutsrq")).repeat(3)


@pytest.mark.parametrize(
    "splitter",
    [
        sk.KFold(),
        sk.RepeatedKFold(n_repeats=2, random_state=1),
        sk.StratifiedShuffleSplit(3, random_state=1),
        sk.LeaveOneOut(),
        sk.TimeSeriesSplit(),
        sk.PredefinedSplit(np.arange(30) % 4 - 1),
    ],
    ids=lambda splitter: type(splitter).__name__,
)
def test_a_scikit_learn_splitter_is_used_untouched(splitter):
    data = rows(classes=CLASSES)
    assert as_lists(make_plan(data, splitter)) == as_lists(splitter.split(data.X, CLASSES))


def test_it_gets_the_groups_and_no_test_row():
    data = rows(classes=CLASSES, group=GROUPS)
    plan = make_plan(data, sk.GroupKFold(4), 0.2)
    rest = np.setdiff1d(range(30), plan.test_rows)
    expected = sk.GroupKFold(4).split(rest, groups=GROUPS[rest])
    assert as_lists(plan) == as_lists((rest[train], rest[held]) for train, held in expected)


def test_repeats_become_rounds_and_the_kind_is_recognised():
    plan = make_plan(rows(30), sk.RepeatedKFold(n_repeats=3))
    assert [(type(folds), len(folds)) for folds in plan.rounds] == [(Partition, 5)] * 3
    kinds = [make_plan(rows(30), cv).kind for cv in (sk.KFold(), sk.LeaveOneOut(), sk.TimeSeriesSplit())]
    assert kinds == ["custom", "leave_one_out", "walk_forward"]


@pytest.mark.parametrize("state", [None, np.random.RandomState(0)])
def test_a_random_splitter_gives_one_plan(state):
    splitter = sk.KFold(shuffle=True, random_state=state)
    assert make_plan(rows(30), splitter).fingerprint == make_plan(rows(30), splitter).fingerprint
    assert splitter.random_state is state


def test_pairs_keep_their_order_and_repeats_and_a_spent_generator_is_named():
    pairs = [([3, 1, 1], [2, 0]), ([0, 2], [3])]
    generator = iter(pairs)
    plan = make_plan(rows(4), generator)
    assert as_lists(plan) == as_lists(plan) == pairs
    assert "it was used up before" in refusal(make_plan, rows(4), generator)


def test_rows_with_no_target_leave_a_finished_plan():
    plan = make_plan(rows(6), kfold(3, shuffle=False))
    data = replace(rows(6), unlabelled=np.array([0, 1, 2]))
    assert as_lists(make_plan(data, plan)) == [([4, 5], [3]), ([3], [4, 5])]


def test_folds_that_break_a_declaration_are_refused_but_not_an_inference():
    data = rows(group=GROUPS)
    assert refusal(make_plan, data, sk.KFold(4)) == (
        'Fold 0 has patient "x" on both sides, which would flatter the score. '
        "Give cv as a number, or as a foldwise splitter: they keep the declared groups whole."
    )
    assert len(make_plan(replace(data, group=replace(data.group, inferred=True)), sk.KFold(4))) == 4
    for time, horizon, fault in [
        (range(12, 0, -1), None, "the future: on 12, to predict from 5."),
        (np.arange(12) // 3, None, "the same time: on 1, to predict from 1."),
        (range(12), 2, "labels not yet known: on 3, to predict from 4, with a horizon of 2."),
    ]:
        message = refusal(make_plan, rows(time=time, horizon=horizon), sk.TimeSeriesSplit(2))
        assert message.startswith(f"Fold 0 trains on {fault}")


def test_a_refused_fold_is_named_as_in_tables_and_files():
    halves = [([0, 1], [2, 3]), ([2, 3], [0, 1])]
    message = refusal(make_plan, rows(group=list("aabb")), [*halves, ([1], [0])])
    assert message.startswith('Fold 0 of repeat 1 has patient "a" on both sides')


def test_the_test_rows_may_be_given_as_positions_or_as_a_mask():
    table = pd.DataFrame({"x": range(6)}, index=[5, 4, 3, 2, 1, 0])
    data, mask = rows(table=table), table["x"] > 3
    for given in ([5, 4], range(4, 6), mask, mask.astype(int), mask.tolist()):
        assert set_aside(data, given).tolist() == [4, 5]
    for given, message in [
        ([[1], [2, 3]], "The rows of test are not a list of whole numbers."),
        (mask.sort_index(), "The index of the test mask does not match the table's"),
        (table.index[mask], "test is an Index, and this table's labels are not its row positions."),
    ]:
        assert refusal(set_aside, data, given).startswith(message)


def test_a_plan_keeps_its_test_set_and_may_not_hold_another():
    data = rows(30)
    marked = make_plan(data, test=0.2)
    assert (
        make_plan(data, marked).fingerprint
        == make_plan(data, marked, "20%").fingerprint
        == marked.fingerprint
    )
    assert refusal(make_plan, data, marked, 0.5).startswith("The plan already marks a test set of 6 rows")
    for cv in (make_plan(data), list(sk.KFold().split(data.X))):
        assert refusal(make_plan, data, cv, 0.2).startswith("The folds hold 6 rows of the test set")
    assert refusal(make_plan, rows(31), marked).startswith("This plan was made for 30 rows")
    assert refusal(final_plan, data, make_plan(data)).startswith("No rows were set aside")


@pytest.mark.parametrize(
    ("cv", "message"),
    [
        (1, "The number of folds is 1. Give a whole number of 2 or more."),
        (0.2, "use fw.holdout(0.2)."),
        (True, "The number of folds is True."),
        (11, "Cannot make 11 folds from 10 rows. Use cv=10, or cv=fw.leave_one_out()."),
        (kfold, "cv is kfold itself, not a splitter. Call it: cv=kfold(...)."),
        (len, "Give a number of folds, a splitter, a Plan"),
        (b"a", "cv is a bytes. Give a number of folds"),
        (io.StringIO(), "cv is a StringIO. Give a number of folds"),
        (np.array(3), "Give a number of folds, a splitter, a Plan"),
        (SimpleNamespace(split=lambda X: []), "SimpleNamespace cannot split these rows"),
        ([([0, [1]], [2])], "The rows of split 0 are not a list of whole numbers."),
        ([0, 1] * 5, "Item 0 of cv is not a pair"),
        ([([0, 1], [1])], "Split 0 both trains and validates on row 1."),
        ([([0], [10])], "The rows of split 0 include 10, and there are 10 rows."),
        ([([0], [])], "Split 0 has no validation rows."),
        ([([0.5], [1])], "not a list of whole numbers"),
        (sk.GroupKFold(), "Declare them with group=."),
    ],
)
def test_a_bad_cv_is_explained(cv, message):
    assert message in refusal(make_plan, rows(10), cv)


def test_splitters_check_their_arguments_at_once():
    assert refusal(kfold, repeats=2, shuffle=False).startswith(
        "repeats is 2, but unshuffled folds are the same"
    )
    assert (
        refusal(holdout, 20)
        == 'The holdout share is "20". Give a share between 0 and 1, such as 0.2 or "20%".'
    )
    assert refusal(set_aside, rows(10), "half").startswith('test is "half".')
    assert refusal(walk_forward, window=0) == 'window is "0". Give a length above 0, or leave it out.'
    assert refusal(purged, embargo="a while").startswith('embargo is "a while", which is no length of time.')
    assert refusal(spatial, "x", "y", size=0) == "size is 0. Give a block's side as a number above 0."
    assert refusal(spatial, "x", "y", size=1, buffer=-1) == "buffer is -1. Give a distance of 0 or more."


def test_blocks_of_space():
    table = pd.DataFrame({"x": [-0.05, 0.05, 0.25, 0.3, 0.35], "y": 0, "town": "Ulm"})
    data, by_name = rows(table=table), spatial("x", "y", size=0.1, k=2)
    assert with_plan_roles(data, by_name).group.codes.tolist() == [0, 1, 2, 3, 3]
    assert with_plan_roles(rows(table=table, group=list("abbcd")), by_name).group.codes.tolist() == [
        0,
        1,
        1,
        2,
        2,
    ]
    assert as_lists(make_plan(data, spatial(table.x.to_numpy(), [0] * 5, size=0.1, k=2))) == as_lists(
        make_plan(data, by_name)
    )
    for cv, message in [
        (
            spatial("x", "y", size=1),
            'Cannot make 5 folds from 2 blocks in "x" and "y". Use a smaller size, or k=2.',
        ),
        (replace(by_name, buffer=9), "A buffer of 9 leaves nothing to train on."),
        (replace(by_name, y="town"), '"Ulm" is no number, as the y coordinate must be.'),
        (replace(by_name, y=[0]), "The y coordinate has 1 value and the data has 5 rows."),
    ]:
        assert refusal(make_plan, data, cv).startswith(message)


def test_subjects_score_as_chance_and_a_sorted_target_is_shuffled():
    rng = np.random.default_rng(0)
    subjects = np.repeat(range(40), 5)
    X, y = (
        rng.normal(size=(40, 8))[subjects] + rng.normal(0, 0.01, (200, 8)),
        rng.integers(2, size=40)[subjects],
    )
    grouped, plain = (
        sk.cross_val_score(KNeighborsClassifier(1), X, y, cv=make_plan(rows(classes=y, group=group))).mean()
        for group in (subjects, None)
    )
    assert (0.3 < grouped < 0.7, plain) == (True, 1)
    line = rows(numbers=range(100))
    assert sk.cross_val_score(DecisionTreeRegressor(), line.X, line.y, cv=make_plan(line)).min() > 0.99
