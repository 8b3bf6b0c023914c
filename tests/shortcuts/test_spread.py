"""Sharing work among threads."""

from threading import Barrier, get_ident

import pytest

from foldwise import threads
from foldwise.shortcuts.spread import spread


def test_the_caller_and_a_helper_share_the_items_and_keep_their_order():
    both = Barrier(2, timeout=60)

    def meet(item):
        both.wait()
        return item, get_ident(), threads.granted()

    with threads.grant(2):
        items, workers, budgets = zip(*spread(meet, range(6), 1e9), strict=True)
    assert (items, set(budgets)) == (tuple(range(6)), {1})
    assert len(set(workers) - {get_ident()}) == 1


def test_a_helpers_error_reaches_the_caller():
    both, caller = Barrier(2, timeout=60), get_ident()

    def fail_in_helper(item):
        both.wait()
        return 1 / (get_ident() == caller)

    with threads.grant(2), pytest.raises(ZeroDivisionError):
        spread(fail_in_helper, range(2), 1e9)
