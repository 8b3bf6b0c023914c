"""The audit: every check, and the price of what they find."""

from collections.abc import Iterable
from dataclasses import replace

from foldwise.audit import structure, thresholds
from foldwise.audit.pricing import FULL, QUICK, Scales
from foldwise.audit.settling import gets_through
from foldwise.audit.sheet import Sheet
from foldwise.audit.suspect import Suspect
from foldwise.data import Data
from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.plan import Plan
from foldwise.results import Finding
from foldwise.results.audit import Audit


def audit(
    engine: Engine, data: Data, plan: Plan, findings: Iterable[Finding] = (), *, quick: bool = False
) -> Audit:
    """The `findings` of `settle` with their prices, and all else that the training rows show."""
    if data.truth is None:
        raise InputError("An audit needs a target. Name one with target=.")
    sheet = Sheet(data, plan.test_rows)
    settled = {(each.code, each.columns): each for each in findings}
    suspects = _suspects(sheet)
    leaking = frozenset(at for each in suspects if each.code == "target-leak" for at in each.drop)
    scales = Scales(replace(engine, progress=None), sheet, data, leaking, QUICK if quick else FULL)
    found = []
    for suspect in suspects:
        known = settled.pop((suspect.code, suspect.columns), None) if suspect.group or suspect.time else None
        if known or not (suspect.group or suspect.time) or gets_through(suspect, data, plan):
            found.append(_priced(known or suspect.finding(), suspect, scales))
    everything = [*filter(None, found), *settled.values()]
    return Audit(sorted(everything, key=lambda each: (not each.leads, not each.leak)))


def _suspects(sheet: Sheet) -> list[Suspect]:
    return structure.find(sheet)


def _priced(finding: Finding, suspect: Suspect, scales: Scales) -> Finding | None:
    scores = scales.weigh(suspect, finding.obeyed) if suspect.honest else None
    if scores is None:
        return None if suspect.grade == "hunch" else finding
    leaky, honest = scores
    least = thresholds.NOTICEABLE if suspect.grade == "strong" else thresholds.COSTLY
    leak = suspect.grade != "remark" and (leaky - honest >= least or suspect.code == "target-leak")
    if suspect.grade == "hunch" and not leak:
        return None
    ignored = "on folds that ignore this" if suspect.group or suspect.time else "as it stands"
    price = f"A quick model's {scales.metric} is {leaky:z.2f} {ignored}, and {honest:z.2f} {suspect.honest}."
    evidence, action = finding.message[: len(suspect.evidence)], finding.message[len(suspect.evidence) :]
    return replace(
        finding,
        message=f"{evidence} {price}{action}"
        if evidence == suspect.evidence
        else f"{finding.message} {price}",
        leak=leak,
        leads=leak and not finding.obeyed and (suspect.grade == "strong"),
        metric=scales.metric,
        with_leak=leaky,
        without_leak=honest,
    )
