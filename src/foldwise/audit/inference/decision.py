"""Who decides: which of the things that were found the split obeys, and which are only reported."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from foldwise.audit.inference import structure
from foldwise.audit.suspect import Suspect
from foldwise.audit.table.view import TableView
from foldwise.data import Data
from foldwise.data.groups import link
from foldwise.data.rows import has_rows
from foldwise.errors import InputError
from foldwise.plan import Plan
from foldwise.results import Finding
from foldwise.splits import Splitter, make_plan, purged, set_aside, walk_forward, with_plan_roles
from foldwise.splits.splitters import is_own_cv

_UNTOUCHED = "The folds that were given ignore this."
_SPLITS = 10  # whose training rows are checked for a second class


class Inferred(NamedTuple):
    data: Data
    plan: Plan
    findings: tuple[Finding, ...]


class _Choice(NamedTuple):
    data: Data
    plan: Plan
    obeyed: tuple[Suspect, ...] = ()
    obstacle: str = ""  # why strong evidence is not obeyed


def infer_plan(data: Data, cv: Any = None, test: Any = None) -> Inferred:
    """The data with the roles that were inferred, the plan that obeys them, and what the user should know."""
    # Only evidence that needs no target may shape a test set, and a plan from elsewhere may mark one.
    early = test is not None or not is_own_cv(cv)
    suspects = structure.find(TableView(data, data.unlabelled, blind=early))
    choice = _choose(data, cv, test, suspects)
    seen = {}  # with the training rows' targets
    if early and data.truth:
        strong = [each for each in suspects if each.grade == "strong"]
        seen = {each.key: each for each in structure.find(TableView(data, choice.plan.test_rows))}
        later = [each for each in seen.values() if all(each.key != known.key for known in strong)]
        suspects = [*strong, *later]
        choice = _reconsider(data, cv, test, choice, [*strong, *(each for each in later if each.by_target)])
    findings = []
    for each in suspects:
        obeyed = each in choice.obeyed
        if obeyed or (each.grade != "faint" and gets_through(each, choice.data, choice.plan)):
            told = replace(each, evidence=seen.get(each.key, each).evidence)
            findings.append(told.finding(obeyed, _obstacle(each, data, choice)))
    return Inferred(choice.data, choice.plan, tuple(findings))


def gets_through(suspect: Suspect, data: Data, plan: Plan) -> bool:
    if suspect.time and data.declared_time:
        return False  # the user has said what the order in time is
    return suspect.crosses_folds(plan) or suspect.crosses_test(plan, data.unlabelled)


def _obstacle(suspect: Suspect, data: Data, choice: _Choice) -> str:
    if suspect.grade != "strong":
        return ""
    return "The declared groups cut across this." if suspect.group and data.group else choice.obstacle


def _obeyable(data: Data, cv: Any, suspects: list[Suspect]) -> list[Suspect]:
    """Inference never weakens a declaration, and groups go before time."""
    strong = [each for each in suspects if each.grade == "strong" and not data.structured]
    entity, time, copies = (
        [s for s in strong if s.code == code][:1] for code in ("group", "time", "duplicates")
    )
    if isinstance(cv, walk_forward | purged):
        return time
    if time and not entity and not isinstance(cv, Splitter):
        return time
    return entity + copies


def _choose(data: Data, cv: Any, test: Any, suspects: list[Suspect]) -> _Choice:
    wanted = _obeyable(data, cv, suspects)
    if not is_own_cv(cv):
        return _leave_untouched(data, cv, test, wanted)
    obstacle = ""
    while wanted:
        try:
            inferred = with_plan_roles(_with_roles(data, wanted), cv)
            plan = make_plan(inferred, cv, test)
            _require_usable(inferred, plan)
            return _Choice(inferred, plan, tuple(wanted), obstacle)
        except InputError as error:
            obstacle = f"The split cannot obey this. {str(error).partition('. ')[0].rstrip('.')}."
            wanted = wanted[:-1]
    data = with_plan_roles(data, cv)
    return _Choice(data, make_plan(data, cv, test), obstacle=obstacle)


def _leave_untouched(data: Data, cv: Any, test: Any, wanted: list[Suspect]) -> _Choice:
    """Folds from elsewhere stay as they are. If they obey what was found, so do the splits inside them."""
    inferred = _with_roles(data, wanted)
    if wanted and test is not None and not has_rows(test) and hasattr(cv, "get_n_splits"):
        test = test if isinstance(cv, Plan) else set_aside(inferred, test)
    plan = make_plan(data, cv, test)
    if any(gets_through(each, data, plan) for each in wanted):
        return _Choice(data, plan, obstacle=_UNTOUCHED)
    return _Choice(inferred, plan, tuple(wanted))


def _reconsider(data: Data, cv: Any, test: Any, choice: _Choice, suspects: list[Suspect]) -> _Choice:
    """Obey evidence from the training rows' targets, with the test set as it was drawn."""
    wanted = _obeyable(data, cv, suspects)
    if not (news := next((each for each in wanted if each.by_target), None)):
        return choice
    if test is not None and news.crosses_test(choice.plan, data.unlabelled):
        raise InputError(
            f"The test set would leak. {news.evidence} That shows only in the target, which may not shape a "
            f"test set. {news.confirmation} To ignore it, use infer=False."
        )
    if is_own_cv(cv):
        return _choose(data, cv, choice.plan.test_rows, wanted)
    if any(gets_through(each, data, choice.plan) for each in wanted):
        return choice._replace(obstacle=_UNTOUCHED)
    return _Choice(_with_roles(data, wanted), choice.plan, tuple(wanted))


def _with_roles(data: Data, suspects: list[Suspect]) -> Data:
    if not suspects:
        return data
    group = suspects[0].group
    if group and len(suspects) > 1:
        group = replace(group, codes=link([each.group.codes for each in suspects if each.group]))
    return replace(data, group=group, time=suspects[0].time)


def _require_usable(data: Data, plan: Plan) -> None:
    if len(plan.gap_rows) > len(plan.test_rows):
        raise InputError("The test rows that were given would rule out too many others.")
    if data.group and np.bincount(data.group.codes).max() > len(data) / 2:
        raise InputError("One group would hold most of the rows.")
    if data.truth and data.truth.task == "classification":
        for split in range(min(len(plan), _SPLITS)):
            if not np.ptp(data.truth.values[plan.train(split)]):
                raise InputError("A fold would have one class to train on.")
        if not np.isin(data.truth.values[plan.validation(0)], data.truth.values[plan.train(0)]).any():
            raise InputError("A fold would be scored only on classes that it was not trained on.")
