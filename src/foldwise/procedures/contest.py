"""Entering several models so that they can be compared: one task, one plan, one primary metric."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from foldwise import fitting
from foldwise.data import Data
from foldwise.errors import InputError
from foldwise.plan import Plan
from foldwise.procedures.entry import Entry, decided, enter
from foldwise.procedures.tuning.grid import untuned
from foldwise.text import counted


def enter_all(models: Mapping[str, Any], data: Data, plan: Plan, metrics: Any) -> dict[str, Entry]:
    if not isinstance(models, Mapping) or len(models) < 2:
        given = counted(len(models), "model") if isinstance(models, Mapping) else f"a {type(models).__name__}"
        raise InputError(f'Cannot compare {given}. Pass two or more by name, as in {{"a": one, "b": other}}.')
    for model in models.values():
        data = decided(data, model)
    if any(fitting.is_function(untuned(model)) for model in models.values()):
        plan = plan.first_repeat()
    entries = {name: enter(model, data, plan, metrics, str(name)) for name, model in models.items()}
    first, *others = ([metric.name for metric in entry.chosen[0]] for entry in entries.values())
    shared = next((name for name in first if all(name in other for other in others)), None)
    return {name: replace(entry, lead=shared) for name, entry in entries.items()}
