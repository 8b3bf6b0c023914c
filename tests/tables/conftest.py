import pytest

from foldwise.tables import read


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Reads text or bytes as the file "table.csv"."""
    monkeypatch.chdir(tmp_path)

    def reading(content, **options):
        (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read("table.csv", **options)

    return reading
