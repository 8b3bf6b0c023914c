"""`foldwise score`."""

from pathlib import Path

from foldwise.cli.opening import open_study, read_source
from foldwise.cli.options import Folds, Output, Roles, Scored, Source
from foldwise.cli.outcome import Outcome, check_output, show
from foldwise.errors import InputError
from foldwise.results import Comparison
from foldwise.text import quote


def score(source: Source, roles: Roles, scored: Scored, output: Output) -> None:
    study = open_study(source, roles, Folds(cv=scored.cv), interval=output.interval)
    check_output(output, study, [source.table, scored.cv, *scored.files])
    stems = [Path(file).stem for file in scored.files]
    results = {}
    for file, stem in zip(scored.files, stems, strict=True):
        predictions = read_source(Source(file))
        name = stem if stems.count(stem) == 1 else file
        try:
            results[name] = study.score(predictions, output.metric or None, name=name)
        except InputError as error:
            raise InputError(f"In {quote(file)}: {error}") from error
    comparison = Comparison.of(results) if len(results) > 1 else None
    show(Outcome(results[comparison.best if comparison else name], comparison), output)
