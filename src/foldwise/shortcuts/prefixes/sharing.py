"""When one fit of a step can stand for the fits of several candidates."""

import random
from collections.abc import Hashable, Iterable
from copy import copy
from typing import Any

import numpy as np

from foldwise.candidate import Step, library, parts
from foldwise.fitting.parts import is_a
from foldwise.fitting.steering.folds import shuffles_unseeded
from foldwise.request import Request

# Their transformers never read the target, but for TargetEncoder.
_UNSUPERVISED = tuple(
    f"sklearn.{module}"
    for module in ("compose", "decomposition", "feature_extraction", "impute", "pipeline", "preprocessing")
)


def alike(request: Request, positions: Iterable[int], depth: int) -> list[list[int]]:
    """These candidates, grouped so that one fit of the step at `depth` serves each group."""
    traits: dict[Hashable, tuple[bool, bool]] = {}
    groups: dict[Hashable, list[int]] = {}
    for position in positions:
        candidate = request.candidates[position]
        key = candidate.steps[depth].key()
        if key not in traits:
            inside = list(parts(configured(candidate.steps[depth])))
            traits[key] = (
                any(_unseeded(part, request.data.seed) for part in inside),
                any(map(_supervised, inside)),
            )
        unseeded, supervised = traits[key]
        group = key, position if unseeded else None, id(candidate.shuffle) if supervised else None
        groups.setdefault(group, []).append(position)
    return list(groups.values())


def draws(step: Step) -> Hashable | None:
    """A value that changes across a fit in which the step draws from a global generator.

    None for a step that cannot, since other threads draw from the same generators.
    """
    if not any(map(_may_draw, parts(configured(step)))):
        return None
    _, words, *position = np.random.get_state()  # noqa: NPY002
    return np.asarray(words).tobytes(), *position, random.getstate()


def configured(step: Step) -> Any:
    """The step's estimator with its changes, to be read and never fitted. A clone costs far more."""
    if not step.changes:
        return step.template
    if any("__" in name for name in step.changes) or not step.changes.keys() <= vars(step.template).keys():
        return step.build()
    model = copy(step.template)
    vars(model).update(step.changes)
    return model


def _unseeded(part: Any, seed: int | None) -> bool:
    if shuffles_unseeded(part):
        return seed is None  # a study seeds its folds at each fit
    # PCA and splitters draw under some settings only, which `draws` finds out.
    return getattr(part, "random_state", 0) is None and not is_a(part, "PCA", "BaseCrossValidator")


def _may_draw(part: Any) -> bool:
    function = callable(part) and not isinstance(part, type)
    foreign = library(part) not in ("builtins", "numpy", "sklearn")
    return function or foreign or getattr(part, "random_state", 0) is None


def _supervised(part: Any) -> bool:
    blind = type(part).__module__.startswith(_UNSUPERVISED) and not is_a(part, "TargetEncoder")
    return hasattr(part, "fit") and not blind
