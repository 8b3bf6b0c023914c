from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public tables beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public tables are not beside this checkout")
    return folder


@pytest.fixture(autouse=True)
def unwrapped(monkeypatch):
    """Text is wrapped to COLUMNS, which the shell or the test runner may have set."""
    monkeypatch.delenv("COLUMNS", raising=False)
