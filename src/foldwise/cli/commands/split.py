"""`foldwise split`."""

from foldwise.cli.opening import open_study
from foldwise.cli.options import FoldFile, Folds, Roles, Source
from foldwise.cli.remedies import as_options
from foldwise.cli.writing import require_csv, require_writable
from foldwise.text import quote


def split(source: Source, roles: Roles, folding: Folds, file: FoldFile) -> None:
    require_writable([file.out], [source.table])
    require_csv(file.out)
    study = open_study(source, roles, folding, scored=False)
    study.plan.save(file.out, id=file.id)
    print(f"{as_options(str(study))}\nWritten to {quote(file.out)}.")
