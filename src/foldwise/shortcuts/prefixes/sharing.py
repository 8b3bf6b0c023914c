"""When one fit of a step can stand for the fits of several candidates."""

import random
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from foldwise.candidate import Candidate, Step, library, parts

# Their transformers never read the target, but for TargetEncoder.
_UNSUPERVISED = tuple(
    f"sklearn.{module}"
    for module in ("compose", "decomposition", "feature_extraction", "impute", "pipeline", "preprocessing")
)


def alike(candidates: Iterable[tuple[int, Candidate]], depth: int) -> list[list[int]]:
    """The candidates' positions, grouped so that one fit of the step at `depth` serves each group."""
    traits: dict[Hashable, tuple[bool, bool]] = {}
    groups: dict[Hashable, list[int]] = {}
    for position, candidate in candidates:
        step = candidate.steps[depth]
        key = step.key()
        if key not in traits:
            inside = _inside(step)
            traits[key] = any(map(_unseeded, inside)), any(map(_supervised, inside))
        unseeded, supervised = traits[key]
        group = key, position if unseeded else None, id(candidate.shuffle) if supervised else None
        groups.setdefault(group, []).append(position)
    return list(groups.values())


def draws(step: Step) -> Hashable:
    """Changes across a fit in which the step draws from a global generator without a parameter saying so."""
    if not any(map(_may_draw, _inside(step))):
        return None
    _, words, *position = np.random.get_state()  # noqa: NPY002
    return np.asarray(words).tobytes(), *position, random.getstate()


def _inside(step: Step) -> list[Any]:
    return list(parts(step.build() if step.changes else step.template))


def _unseeded(part: Any) -> bool:
    # PCA draws only for some shapes of data, which `draws` finds out.
    return getattr(part, "random_state", 0) is None and not _is(part, "PCA")


def _may_draw(part: Any) -> bool:
    function = callable(part) and not isinstance(part, type)
    return function or _is(part, "PCA") or library(part) not in ("builtins", "numpy", "sklearn")


def _supervised(part: Any) -> bool:
    blind = type(part).__module__.startswith(_UNSUPERVISED) and not _is(part, "TargetEncoder")
    return hasattr(part, "fit") and not blind


def _is(part: Any, name: str) -> bool:
    return library(part) == "sklearn" and type(part).__name__ == name
