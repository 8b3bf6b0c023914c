"""What a model needs of a fit beyond a plain call, as far as can be told beforehand."""

from typing import Any

from foldwise.data import Data
from foldwise.fitting.parts import is_search, walk
from foldwise.fitting.steering.folds import has_folds, shuffles_unseeded
from foldwise.fitting.steering.stopping import draws_own_rows, is_booster, stopping_share


def steers(model: Any, data: Data) -> bool:
    """Whether a fit of this model is given folds or stopping rows, or a note that it cannot be."""
    if data.seed is None:
        return False
    parts = list(walk(model))
    # A search may switch stopping on.
    searched = any(map(is_search, parts)) and any(map(is_booster, parts))
    return searched or any(_splits(part, data) for part in parts)


def may_need_steering(model: Any, data: Data) -> bool:
    """Whether any part of the model is of a kind that may need steering, whatever a search sets in it."""
    if data.structured:
        return any(is_booster(part) or _may_split(part) for part in walk(model))
    return any(is_booster(part) or shuffles_unseeded(part) for part in walk(model))


def splits_internally(part: Any, rows: int) -> bool:
    """Whether the part makes a random split of its own: to stop on, or for an SVM's probabilities."""
    return draws_own_rows(part, rows) or getattr(part, "probability", None) is True


def _splits(part: Any, data: Data) -> bool:
    if data.structured and (has_folds(part) or splits_internally(part, len(data))):
        return True
    return shuffles_unseeded(part) or stopping_share(part, data) is not None


def _may_split(part: Any) -> bool:
    return not getattr(part, "__dict__", {}).keys().isdisjoint(("cv", "validation_fraction", "probability"))
