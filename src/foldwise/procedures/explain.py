"""Asking the shortcuts what they would do, without fitting."""

from collections import Counter

from foldwise.engine import Engine
from foldwise.procedures.entry import Entry
from foldwise.procedures.limits import require_nestable
from foldwise.procedures.tuning.search import tuning_plan
from foldwise.request import Request
from foldwise.results import Explanation
from foldwise.shortcuts import Refit, claims


def explain(engine: Engine, entry: Entry) -> Explanation:
    require_nestable(entry)
    requests = [entry.request()]
    if entry.tuned:
        # Which candidate wins is not known yet, so the first stands for them all.
        inner = Request(
            entry.data, entry.candidates, tuning_plan(entry.data, entry.plan), entry.primary_outputs
        )
        requests = [inner, Request(entry.data, entry.candidates[:1], entry.plan, requests[0].outputs)]
    fits: Counter[str] = Counter()
    declined: set[str] = set()
    for request in requests:
        for claim in claims(request, request.whole, engine.shortcuts, declined):
            fits[claim.shortcut.name] += len(claim.tile.candidates) * len(claim.tile.splits)
    shortcuts = {name: count for name, count in fits.items() if name != Refit.name}
    return Explanation(fits.total(), shortcuts, tuple(sorted(declined)))
