"""Small made-up tables with their roles declared."""

import numpy as np
import pandas as pd
import pytest

from foldwise.data import Data, Truth
from foldwise.data.groups import read_groups
from foldwise.data.time import read_time
from foldwise.errors import InputError


def rows(
    count=None,
    *,
    classes=None,
    numbers=None,
    labels=None,
    group=None,
    time=None,
    horizon=None,
    seed=0,
    table=None,
):
    truth = None
    if classes is not None:
        names, codes = np.unique(classes, return_inverse=True)
        truth = Truth("classification", codes, names)
    elif numbers is not None:
        truth = Truth("regression", np.asarray(numbers, float))
    elif labels is not None:
        truth = Truth("multilabel", np.asarray(labels))
    given = next((each for each in (classes, numbers, labels, group, time, table) if each is not None), None)
    return Data(
        np.arange(count or len(given))[:, None],
        truth and truth.values,
        truth,
        group=None if group is None else read_groups([pd.Series(group, name="patient")]),
        time=None if time is None else read_time([pd.Series(time, name="day")], horizon),
        seed=seed,
        table=table,
    )


def from_counts(counts, seed=0):
    """Rows from each group's count of each class."""
    counts = np.array(counts).reshape(len(counts), -1)
    group, classes = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape[1])
    return rows(classes=classes if counts.shape[1] > 1 else None, group=group, seed=seed)


def class_counts(data, folds):
    width = len(data.truth.classes)
    return np.array([np.bincount(data.truth.values[held], minlength=width) for _, held in folds])


def as_lists(plan):
    return [(train.tolist(), held.tolist()) for train, held in plan]


def partition(folds):
    return frozenset(frozenset(held.tolist()) for _, held in folds)


def refusal(call, *args, **kwargs):
    """The message of the InputError that the call must raise."""
    with pytest.raises(InputError) as caught:
        call(*args, **kwargs)
    return str(caught.value)
