import numpy as np
from sklearn.model_selection import TimeSeriesSplit

from foldwise.plan import Blocks, Listed, Partition, Plan


def test_a_plan_walks_forward_when_each_fold_trains_on_earlier_rows():
    forward = list(TimeSeriesSplit(3, gap=1).split(np.zeros(20)))
    one_late_row = [(np.append(forward[0][0], 19), forward[0][1]), *forward[1:]]
    for pairs, walks in [(forward, True), (one_late_row, False), (forward[:1], False)]:
        assert Plan((Listed(tuple(pairs)),), 22).walks_forward is walks
        assert Plan((Blocks.of(pairs, 22),), 22).walks_forward is walks
    assert not Plan((Partition(np.arange(20) // 10, 2),), 20).walks_forward


def test_the_kind_of_a_plan_tells_whether_it_walks_forward_whatever_the_order_of_the_rows():
    backward = Listed(((np.array([2]), np.array([1])), (np.array([1, 2]), np.array([0]))))
    assert Plan((backward,), 3, "walk_forward").walks_forward
    assert not Plan((backward,), 3).walks_forward
