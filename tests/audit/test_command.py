"""`foldwise audit`."""

import json

import pytest

from tests.audit.tables import customers, plain
from tests.cli.runner import invoke


@pytest.fixture
def audit(tmp_path):
    def run(table, *options):
        table.to_csv(tmp_path / "table.csv", index=False)
        return invoke(["audit", str(tmp_path / "table.csv"), "--target", "y", *options])

    return run


def test_a_leak_fails_only_when_asked_and_not_once_it_is_declared(audit):
    shown = audit(customers())
    assert shown.exit_code == 0
    assert "To declare it, use --group customer. To ignore it, use --no-infer." in shown.stdout
    failed = audit(customers(), "--fail-on", "leak", "--json")
    (finding,) = json.loads(failed.stdout)["findings"]
    assert failed.exit_code == 1 and finding["with_leak"] > finding["without_leak"]
    assert audit(customers(), "--fail-on", "leak", "--group", "customer").exit_code == 0


def test_a_remark_is_no_leak(audit):
    shown = audit(plain().assign(id=range(300)), "--fail-on", "leak")
    assert shown.exit_code == 0 and "[identifier]" in shown.stdout


def test_an_unknown_kind_of_failure(audit):
    refused = audit(plain(), "--fail-on", "all")
    assert refused.exit_code == 2
    assert '--fail-on is "all". Use --fail-on leak, or leave it out.' in refused.stderr
