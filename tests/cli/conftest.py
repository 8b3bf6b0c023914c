import json

import pytest

from tests.cli.runner import invoke
from tests.samples import panel


@pytest.fixture
def foldwise(tmp_path, monkeypatch):
    """Runs the command in a folder that holds `shops.csv`. With --json it returns the parsed object."""
    monkeypatch.chdir(tmp_path)
    panel().drop(columns="row").to_csv("shops.csv", index=False)

    def run(line, *more, status=0):
        done = invoke([*line.split(), *map(str, more)])
        assert done.exit_code == status, done.output
        return json.loads(done.stdout) if "--json" in line else done

    return run
