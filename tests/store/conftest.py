import pytest

import foldwise as fw
from tests.samples import numbers


@pytest.fixture
def log(tmp_path):
    return str(tmp_path / "fits.log")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def study(store):
    """Makes a new study each time, all on one store."""

    def make(X=None, y=None, **options):
        features, target = numbers()
        options = {"cv": fw.kfold(5, repeats=1), "n_jobs": 1, "store": store, "infer": False} | options
        return fw.Study(features if X is None else X, target if y is None else y, **options)

    return make
