from types import SimpleNamespace

import pytest

from foldwise.tables import read_table


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Reads text or bytes as the file "table.csv"."""
    monkeypatch.chdir(tmp_path)

    def reading(content, **options):
        (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        frame = read_table("table.csv", **options)
        return SimpleNamespace(frame=frame, account=frame.attrs["account"])

    return reading
