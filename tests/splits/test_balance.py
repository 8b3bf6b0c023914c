from functools import partial
from itertools import product

import numpy as np
import pytest

from foldwise.splits import kfold, make_plan, set_aside
from foldwise.splits.balance.integer_program import cover_by_program
from foldwise.splits.balance.random_walk import cover_by_walk
from foldwise.splits.rows import Rows
from tests.splits.tables import as_lists, class_counts, from_counts, partition, refusal, rows


def judged(tables):
    """The classes absent from a fold, and the error of the class shares, for tables of folds x classes."""
    shares = tables / tables.sum(axis=-2, keepdims=True)
    return (tables == 0).sum(axis=(-2, -1)), np.square(shares - 1 / tables.shape[-2]).sum(axis=(-2, -1))


def best_by_search(counts, k):
    members = np.eye(k)[np.array(list(product([0], *[range(k)] * (len(counts) - 1))))]
    absent, errors = judged(members[members.any(axis=1).all(axis=1)].transpose(0, 2, 1) @ counts)
    return absent.min(), errors[absent == absent.min()].min()


def small_cases(count):
    rng = np.random.default_rng(0)
    while count:
        shape = rng.integers(4, 9), rng.integers(2, 6)
        counts = rng.integers(1, 6, shape) * (rng.random(shape) < 0.5)
        if counts.any(axis=0).all() and counts.any(axis=1).all():
            count -= 1
            yield counts, int(rng.integers(2, 4))


def test_small_cases_match_exhaustive_search():
    found, best = [], []
    for counts, k in small_cases(150):
        data = from_counts(counts)
        table = class_counts(data, make_plan(data, kfold(k, repeats=1)))
        assert table.any(axis=1).all()
        found.append(judged(table))
        best.append(best_by_search(counts, k))
    found, best = np.array(found), np.array(best)
    assert found[:, 0].tolist() == best[:, 0].tolist()
    assert found[:, 1].sum() <= 1.01 * best[:, 1].sum()


@pytest.mark.parametrize("repair", [cover_by_program, partial(cover_by_walk, rng=np.random.default_rng(0))])
def test_each_repair_alone_puts_classes_in_as_many_folds_as_search_does(repair):
    for counts, k in small_cases(15):
        census = Rows.of(from_counts(counts)).census
        table = census.summed(repair(census, np.zeros(len(counts), int), k), k)[:, :-1]
        scarce = census.holders < k * census.width  # the others are left to exchanges
        assert (table[:, scarce] == 0).sum() == best_by_search(counts, k)[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_hidden_split_with_every_class_in_every_fold_is_found(seed):
    rng = np.random.default_rng(seed)
    counts = np.concatenate([np.eye(6, dtype=int)[rng.integers(6, size=15)].T for _ in range(5)])
    data = from_counts(counts[counts.any(axis=1)] * rng.integers(1, 5, 15), seed)
    assert class_counts(data, make_plan(data, kfold(5, repeats=1))).all()


def test_hundreds_of_rare_labels_are_in_as_many_folds_as_they_can_be():
    labels = np.random.default_rng(0).random((2000, 300)) < (8 + 600 / np.arange(1, 301) ** 1.2) / 2000
    folds = np.sum([labels[held].any(axis=0) for _, held in make_plan(rows(labels=labels), 10)], axis=0)
    assert folds.tolist() == np.minimum(labels.sum(axis=0), 10).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_cases_that_greedy_folds_get_wrong(seed):
    data = from_counts([[0, 1], [1, 1], [1, 0]], seed)
    assert class_counts(data, make_plan(data, 2)).tolist() == [[1, 1]] * 6

    data = from_counts([[0, 1], [2, 0], [1, 2], [1, 2], [3, 2], [2, 3], [0, 3], [0, 1]], seed)
    assert [len(set(data.group.codes[held])) for _, held in make_plan(data, 8)] == [1] * 8

    assert make_plan(from_counts([3, 3, 2, 2, 2], seed), 2).validation_sizes.tolist() == [6] * 6
    assert make_plan(from_counts([50, 50, 1, 1], seed), 2).validation_sizes.tolist() == [51] * 6


@pytest.mark.parametrize("groups", [10, 12, 30, 300])
def test_seeds_and_repeats_give_different_partitions_of_unequal_groups(groups):
    sizes = np.random.default_rng(1).integers(5, 40, groups)
    assert len(set(map(partition, make_plan(from_counts(sizes), kfold(repeats=3)).rounds))) == 3
    assert len({partition(make_plan(from_counts(sizes, seed), kfold(repeats=1))) for seed in range(6)}) >= 3


@pytest.mark.parametrize(
    ("sizes", "k"), [([100, 101, 103, 107, 108, 115], 3), ([20, 21, 22, 23, 24, 25, 26, 28], 4)]
)
def test_seeds_give_different_partitions_of_a_few_groups(sizes, k):
    plans = [make_plan(from_counts(sizes, seed), kfold(k, repeats=1)) for seed in range(12)]
    assert len(set(map(partition, plans))) >= 3
    assert all(np.allclose(plan.validation_sizes, sum(sizes) / k, rtol=0.06) for plan in plans)


def test_many_groups_balance_around_a_giant_and_a_rare_class():
    counts = np.random.default_rng(0).integers(1, 4, (3000, 3)) * [1, 1, 0]
    counts[0, :2], counts[1:6, 2] = 9000, 1
    data = from_counts(counts)
    table = class_counts(data, make_plan(data))
    assert table[:, 2].tolist() == [1] * 5
    others = np.sort(table[:, :2], axis=0)[:4]
    assert np.ptp(others, axis=0).max() < 0.01 * others.mean()


@pytest.mark.parametrize("count", [60, 600, 6000])
def test_labels_are_spread_evenly(count):
    labels = np.random.default_rng(0).random((count, 5)) < [0.5, 0.3, 0.2, 0.1, 0.9]
    plan = make_plan(rows(labels=labels), kfold(repeats=1))
    assert np.ptp([labels[held].sum(axis=0) for _, held in plan], axis=0).max() <= 2
    assert np.ptp(plan.validation_sizes) <= 2


@pytest.mark.parametrize("count", [23, 1000, 200_003])
def test_classes_and_sizes_differ_by_one_row_at_most(count):
    data = rows(classes=np.random.default_rng(0).choice(4, count, p=[0.6, 0.2, 0.1, 0.1]))
    plan = make_plan(data, 5)
    assert np.ptp(class_counts(data, plan), axis=0).max() <= 1
    assert np.ptp(plan.validation_sizes) <= 1
    assert plan.rounds[0].labels.nbytes == count


@pytest.mark.parametrize("offset", [0, -50, 1.7e9])
@pytest.mark.parametrize("count", [100, 20_000])
def test_a_numeric_target_is_stratified_by_rank(count, offset):
    values = offset + np.random.default_rng(0).permutation(count) / 7
    labels = make_plan(rows(numbers=values)).rounds[0].labels
    assert (np.sort(labels[np.argsort(values)].reshape(-1, 5)) == np.arange(5)).all()


def test_a_few_whole_numbers_give_one_plan_for_both_tasks():
    values = np.random.default_rng(0).integers(3, 9, 300)
    plans = (make_plan(data, test=0.2) for data in (rows(numbers=values), rows(classes=values)))
    assert len({plan.fingerprint for plan in plans}) == 1


def test_unshuffled_folds_are_runs():
    splitter = kfold(3, repeats=1, shuffle=False, stratify=False)
    runs = [held for _, held in as_lists(make_plan(rows(numbers=range(10)), splitter))]
    assert runs == [[0, 1, 2], [3, 4, 5], [6, 7, 8, 9]]
    runs = [held for _, held in as_lists(make_plan(rows(group=list("zzbbaa")), splitter))]
    assert runs == [[0, 1], [2, 3], [4, 5]]


def test_a_rare_class_makes_fewer_folds_unless_they_were_asked_for():
    data = rows(classes=["yes"] * 3 + ["no"] * 17)
    plan = make_plan(data)
    assert class_counts(data, plan)[:, 1].tolist() == [1] * 9
    assert plan.notes == (
        'Made 3 folds instead of 5: class "yes" has only 3 rows, and each fold should hold every class.',
    )
    assert make_plan(data, kfold(5)).folds == 5
    lone = make_plan(rows(classes=[*"abc" * 10, "d"]))
    assert (lone.folds, lone.notes) == (5, ('1 class cannot be in every fold: "d" (1 row).',))


def test_few_groups_make_fewer_folds_or_an_error():
    data = from_counts([4, 4, 4])
    assert make_plan(data).notes == ('Made 3 folds instead of 5: there are only 3 groups in "patient".',)
    assert (
        refusal(make_plan, data, 5)
        == 'Cannot make 5 folds from 3 groups in "patient". Use cv=3, or cv=fw.leave_one_out().'
    )
    assert refusal(make_plan, from_counts([4])).endswith("Name a column that has several groups.")


def test_test_groups_are_random_and_of_the_right_size():
    plans = [make_plan(from_counts([60, 10, 10, 10, 10], seed), test="20%") for seed in range(30)]
    assert {len(plan.test_rows) for plan in plans} == {20}
    assert len({tuple(plan.test_rows) for plan in plans}) == 6
    assert plans[0].notes[0] == 'Too large to be drawn for a test set of 20 rows: patient "0" (60 rows).'


def test_the_test_set_takes_a_large_group_where_small_ones_cannot_fill_it():
    assert len(set_aside(from_counts([30, 69, 1]), 0.2)) in (30, 31)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_test_set_leaves_every_class_on_both_sides(seed, grouped):
    classes = np.repeat(range(8), [87, 2, 2, 2, 2, 2, 2, 1])
    held = set_aside(rows(classes=classes, group=range(100) if grouped else None, seed=seed), 0.2)
    assert len(held) == 20
    assert np.bincount(classes[held], minlength=8).tolist() == [14, 1, 1, 1, 1, 1, 1, 0]
