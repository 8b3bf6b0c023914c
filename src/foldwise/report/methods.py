"""A paragraph for the methods section of a paper."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from foldwise.data.roles import COPIES
from foldwise.report import phrases
from foldwise.report.subject import Subject
from foldwise.results.provenance import ELSEWHERE
from foldwise.splits.draw import shares_held
from foldwise.text import counted, listed, plain, quote

if TYPE_CHECKING:
    from foldwise.plan import Plan


def methods(subject: Subject) -> str:
    parts = _design, _roles, _fitting, _scoring, _uncertainty, _chance, _doubts, _software
    return " ".join(sentence for part in parts for sentence in part(subject))


def _design(subject: Subject) -> Iterator[str]:
    plan, data = subject.result.plan, subject.result.data
    rows = len(data) - len(data.unlabelled)
    yield f"The task was {phrases.task(data)}, with {counted(rows, 'row')}."
    if len(data.unlabelled):
        yield f"Rows with no target ({len(data.unlabelled):,}) were left out beforehand."
    if len(plan.test_rows):
        yield f"A test set of {counted(len(plan.test_rows), 'row')} was set aside before any fit."
    if gap := len(plan.gap_rows):
        yield f"To keep it apart, {counted(gap, 'more row')} took no part in any fit."
        if data.group and data.time:
            tested = len(plan.test_rows)
            yield f"The test set is thus {shares_held(rows - tested - gap, tested, rows)}."
    who = listed(subject.models, most=len(subject.models))
    if plan.kind == "test":
        yield f"We fitted {who} on {counted(int(plan.train_sizes[0]), 'row')} and scored it on the test set."
    else:
        same = ", all on the same splits" if subject.comparison else ""
        yield f"We evaluated {who} by {_scheme(plan)}{same}."


def _scheme(plan: "Plan") -> str:
    how = phrases.described(plan)[0]
    if plan.kind == "kfold" and how.startswith(f"{plan.folds:,} folds") and " from " not in how:
        repeated = f", repeated {plan.repeats:,} times" if plan.repeats > 1 else ""
        kind = ("stratified " if plan.stratified else "") + ("unshuffled " if "not shuffled" in how else "")
        return f"{kind}{plan.folds:,}-fold cross-validation{repeated}"
    return f"{'holdout validation' if plan.folds == 1 else 'cross-validation'} ({how})"


def _roles(subject: Subject) -> Iterator[str]:
    plan, data = subject.result.plan, subject.result.data
    group, time = data.group, data.time
    asked = phrases.described(plan)[1]  # given folds need not obey what was only inferred
    if group and asked.startswith(f"a new {COPIES}"):
        yield "Copies of a row were kept on one side of every split."
    elif group and asked.startswith("a new "):
        yield f"No {group.noun} had rows on both sides of a split{_inferred(group.inferred, 'grouping')}."
    if time and "later" in asked and plan.kind != "purged":
        gap = f", by at least {time.horizon}" if time.horizon else ""
        yield f"Training rows preceded the rows that were scored{gap}{_inferred(time.inferred, 'order')}."
    if data.weight is not None:
        yield "Rows were weighted in fitting and in scoring."


def _inferred(inferred: bool, noun: str) -> str:
    return f"; this {noun} was inferred from the data" if inferred else ""


def _fitting(subject: Subject) -> Iterator[str]:
    if subject.result.provenance.model == ELSEWHERE:
        yield "The predictions were made outside foldwise, which checked that they match the splits."
    else:
        which = "each" if subject.comparison else "the"
        yield f"Every step of {which} model was fitted on training rows alone."
    for name, result in subject.models.items():
        if tuned := result.tuning:
            among = counted(len(tuned.candidates), "candidate")
            inner = f"{tuned.plan.folds:,} inner folds" if tuned.plan.folds > 1 else "an inner split"
            yield (
                f"The settings of {plain(name)} were chosen among {among} by {plain(tuned.metric)}, "
                f"on {inner} of each training set (nested validation)."
            )


def _scoring(subject: Subject) -> Iterator[str]:
    plan, test = subject.result.plan, subject.test
    how = ""
    if len(plan) > 1 and subject.metric.pools(plan):
        how = ", computed over the pooled out-of-fold predictions"
        how += " of each repeat and averaged" if plan.repeats > 1 else ""
    elif len(plan) > 1:
        how = ", computed in each fold and averaged"
    yield f"The primary metric was {plain(subject.score.name)}{how}."
    if np.isfinite(subject.reference.value):
        yield f"The baseline {phrases.baseline(subject.truth)}."
    if test:
        rows = counted(int(test.plan.train_sizes[0]), "row")
        yield f"Finally, {plain(subject.tested_name)} was fitted on {rows} and scored on the test set."
    if (looks := (test or subject.result).looks) > 1:
        yield f"This was look {looks} at the test set."


def _uncertainty(subject: Subject) -> Iterator[str]:
    result = subject.result
    if result.evidence.interval == "corrected_t" and subject.score.sd > 0:
        yield "The 95% intervals are corrected resampled t intervals (Nadeau and Bengio, 2003)."
    elif np.isfinite(subject.score.low):
        units = "groups" if result.data.group else "rows"
        units += " or stretches of time" if result.data.time else ""
        units = "periods" if len(result.plan) > 1 and result.plan.walks_forward else units
        yield (
            "The 95% intervals are for the fitted model's score on new data. They come from the default "
            f"method of foldwise, which is calibrated by simulation and takes {units} as its units."
        )
    if subject.comparison:
        holm = (
            ", with p-values corrected for all pairs by Holm's method" if len(subject.comparison) > 2 else ""
        )
        yield f"Models were compared through their paired differences{holm}."


def _chance(subject: Subject) -> Iterator[str]:
    if test := subject.permutation:
        runs = counted(len(test.null), "run")
        yield f"A permutation test compared the score with {runs} with the target {test.shuffled}."


def _doubts(subject: Subject) -> Iterator[str]:
    """The paragraph is copied without the findings, so it must not read clean where the run was not."""
    findings = (subject.comparison or subject.result).findings
    if any(finding.code == "prepared-outside" for finding in findings):
        yield "The table shows signs of having been prepared as a whole before it was split."
    if leaks := [finding for finding in findings if finding.leak and finding.leads]:
        columns = dict.fromkeys(column for finding in leaks for column in finding.columns)
        where = f", through {listed(map(quote, columns))}" if columns else ""
        yield f"A check for leakage found that the scores may be too good{where}; this was not corrected."


def _software(subject: Subject) -> Iterator[str]:
    made = subject.result.provenance
    used = [f"{name} {made.versions[name]}" for name in ("foldwise", "scikit-learn") if name in made.versions]
    seed = "" if made.seed is None else f", with seed {made.seed}"
    yield f"The analysis used {listed(used)}{seed}."
