from functools import cache

import pytest
from matplotlib.figure import Figure

from tests.report.cases import CASES


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """The path of a case's report, which is written once."""
    folder = tmp_path_factory.mktemp("reports")

    @cache
    def write(name):
        shown, options = CASES[name]()
        return shown.report(folder / f"{name}.html", **options)

    return write


@pytest.fixture
def ax():
    return Figure().subplots()
