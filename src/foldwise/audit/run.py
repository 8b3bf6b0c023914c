"""The audit: every check, and the quick model's scores for what they find."""

from collections.abc import Iterable
from dataclasses import replace

from foldwise.audit import thresholds
from foldwise.audit.checks import identifier, near_copies, prepared, rare_class, space, target_leaks
from foldwise.audit.checks.neighbourhood import Neighbourhood
from foldwise.audit.inference import structure
from foldwise.audit.inference.decision import gets_through
from foldwise.audit.quick_model import FULL, QUICK, QuickModel
from foldwise.audit.suspect import Suspect
from foldwise.audit.table import names, statistics
from foldwise.audit.table.view import TableView
from foldwise.data import Data
from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.plan import Plan
from foldwise.results import Finding
from foldwise.results.audit import Audit

_QUICK_FAINT = 2  # faint signs that a quick audit tries


def audit(
    engine: Engine, data: Data, plan: Plan, findings: Iterable[Finding] = (), *, quick: bool = False
) -> Audit:
    """The `findings` of `infer_plan` with their prices, and all else that the training rows show."""
    if data.truth is None:
        raise InputError("An audit needs a target. Name one with target=.")
    view = TableView(data, plan.test_rows, thorough=True)
    inferred = {(each.code, each.columns): each for each in findings}
    suspects = _suspects(view)
    faint = [each for each in suspects if each.grade == "faint"]
    untried = sorted(faint, key=lambda each: each.code == "group")[_QUICK_FAINT:] if quick else []
    suspects = [each for each in suspects if each not in untried]
    leaking = frozenset(at for each in suspects if each.code == "target-leak" for at in each.drop)
    model = QuickModel(replace(engine, progress=None), view, data, leaking, QUICK if quick else FULL)
    found = []
    for suspect in suspects:
        finding = inferred.pop(suspect.key, None) or _if_news(suspect, data, plan)
        if finding:
            unpriced = quick and suspect.grade == "remark" and not suspect.group
            found.append(finding if unpriced else _priced(finding, suspect, model))
    everything = [*filter(None, found), *inferred.values()]
    return Audit(sorted(everything, key=lambda each: (not each.leads, not each.leak)))


def _suspects(view: TableView) -> list[Suspect]:
    found = structure.find(view)
    copied = next((each for each in found if each.code == "duplicates"), None)
    if near := Neighbourhood.of(view, structure.originals(view, copied)):
        if made_up := prepared.interpolated(view, near):
            found.append(made_up)
        elif not copied and (jittered := near_copies.find(view, near)) and not _is_explained(jittered, found):
            found.append(prepared.oversampled(view, jittered) or jittered)
    named = [
        each for each in found if each.grade == "strong" or any(map(names.marks_identifier, each.columns))
    ]
    if leak := target_leaks.find(view, structure.entity(view, named)):
        found = [leak, *(each for each in found if not each.columns or set(each.columns) - {*leak.columns})]
    others = [
        copied and prepared.oversampled(view, copied),
        space.find(view),
        prepared.standardised(view),
        rare_class.find(view),
    ]
    found += filter(None, others)
    return [*found, *identifier.find(view, {name for each in found for name in each.columns})]


def _if_news(suspect: Suspect, data: Data, plan: Plan) -> Finding | None:
    """What the split already keeps out is no news, unless there is more to mend than the split."""
    if not (suspect.group or suspect.time) or gets_through(suspect, data, plan):
        return suspect.finding()
    return (
        replace(suspect.finding(), leads=False, obeyed=True) if suspect.code == "prepared-outside" else None
    )


def _is_explained(jittered: Suspect, found: list[Suspect]) -> bool:
    """Whether a column already says what the near-copies have in common."""
    assert jittered.group is not None
    sets, rows = jittered.group.codes[jittered.rows], jittered.rows
    groups = (each.group for each in found if each.code == "group" and each.grade != "faint")
    return any(group and statistics.nested(sets, group.codes[rows]) for group in groups)


def _priced(finding: Finding, suspect: Suspect, model: QuickModel) -> Finding | None:
    scores = model.scores(suspect, finding.obeyed) if suspect.honest else None
    if scores is None:
        return None if suspect.grade == "faint" else finding
    leaky, honest = scores
    blind = 0.5 if model.metric == "roc_auc" else 0
    gap = leaky - max(honest, blind)  # a score that is no better than a blind guess flatters nobody
    least = thresholds.NOTICEABLE if suspect.grade == "strong" else thresholds.COSTLY
    costly = gap >= least or suspect.code == "target-leak"
    leak = costly and suspect.grade != "remark" and not suspect.recurring
    if (suspect.grade == "faint" and not costly) or (suspect.dismissible and gap < thresholds.TRIFLING):
        return None
    ignored = "on folds that ignore this" if suspect.group or suspect.time else "as it stands"
    price = f"A quick model's {model.metric} is {leaky:z.2f} {ignored}, and {honest:z.2f} {suspect.honest}."
    action = finding.message.removeprefix(suspect.evidence)  # the price goes between the two
    return replace(
        finding,
        message=f"{action} {price}" if action == finding.message else f"{suspect.evidence} {price}{action}",
        leak=leak,
        leads=finding.leads and leak,
        metric=model.metric,
        with_leak=leaky,
        without_leak=honest,
    )
