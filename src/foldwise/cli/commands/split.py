"""`foldwise split`."""

from pathlib import Path

from foldwise.cli.opening import open_study
from foldwise.cli.options import Folds, Roles, Source
from foldwise.cli.remedies import as_options
from foldwise.cli.writing import require_csv, require_writable
from foldwise.text import quote


def split(source: Source, roles: Roles, folding: Folds, out: Path, id: str | None) -> None:
    require_writable([out], [source.table])
    require_csv(out)
    study = open_study(source, roles, folding, scored=False)
    study.plan.save(out, id=id)
    print(f"{as_options(str(study))}\nWritten to {quote(out)}.")
