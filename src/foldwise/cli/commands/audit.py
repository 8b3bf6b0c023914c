"""`foldwise audit`."""

from foldwise.cli import outcome
from foldwise.cli.opening import open_study
from foldwise.cli.options import Findings, Folds, Roles, Source
from foldwise.cli.remedies import as_options
from foldwise.errors import InputError
from foldwise.report import phrases, terminal
from foldwise.text import quote


def audit(source: Source, roles: Roles, folding: Folds, findings: Findings) -> int:
    if findings.fail_on not in (None, "leak"):
        raise InputError(f"--fail-on is {quote(findings.fail_on)}. Use --fail-on leak, or leave it out.")
    study = open_study(source, roles, folding)
    found = study.audit()
    if findings.json:
        print(outcome.as_json(outcome.study_fields(study.data, study.plan, found)))
    else:
        setting = terminal.paragraph(phrases.setting(study.data, study.plan))
        print(terminal.join(setting, found.text(as_options)))
    return 1 if findings.fail_on and found.leaks else 0
