"""Where row weights go: to the estimators that make the prediction, and to no preprocessing step."""

from functools import lru_cache
from inspect import signature
from typing import Any

from foldwise.errors import InputError
from foldwise.fitting.parts import children, is_a, is_frozen, is_search, name_of, predicts

# These take weights, but hand them on to their estimator as they are.
_RELAYS = ("CalibratedClassifierCV", "MultiOutputClassifier", "MultiOutputRegressor")


def weighted_children(part: Any, *, grids: bool = False) -> list[Any]:
    """The estimators inside a part that are fitted with its weights."""
    if is_a(part, "Pipeline"):
        return [part.steps[-1][1]]
    if _arguments(part.__class__)[0] and not is_a(part, *_RELAYS):
        return []
    return [child for child in children(part, grids=grids) if predicts(child)]


def takes_weights(part: Any) -> bool:
    """Whether the part's own `fit` is to be given `sample_weight`."""
    named, open_ended = _arguments(part.__class__)
    return named or is_search(part) or is_frozen(part) or (open_ended and not weighted_children(part))


def require_weighable(part: Any) -> None:
    """Refuse a model in which the weights would be lost."""
    if is_a(part, "Pipeline"):
        for _, step in part.steps[:-1]:
            if hasattr(step, "fit_resample") and not _picks_rows(step):
                raise InputError(
                    f"The study has weights, and {name_of(step)} makes up rows that have none. Use a sampler "
                    "that picks among the rows, such as RandomOverSampler, or leave out weight."
                )
    inner = [child for child in weighted_children(part, grids=True) if hasattr(child, "fit")]
    if not inner and not takes_weights(part) and not is_a(part, "Pipeline"):
        raise InputError(
            f"The study has weights, and {name_of(part)} cannot be fitted with them. "
            "Use a model whose fit takes sample_weight, or leave out weight."
        )
    for child in inner:
        require_weighable(child)


def _picks_rows(sampler: Any) -> bool:
    """False for those of imbalanced-learn's samplers that will have no `sample_indices_`."""
    makers = ("BaseOverSampler", "ClusterCentroids", "SMOTEENN", "SMOTETomek", "FunctionSampler")
    return is_a(sampler, "RandomOverSampler") or not is_a(sampler, *makers)


@lru_cache(maxsize=256)
def _arguments(kind: Any) -> tuple[bool, bool]:
    """Whether a class's `fit` names `sample_weight`, and whether it takes any keyword."""
    arguments = signature(kind.fit).parameters
    open_ended = any(each.kind is each.VAR_KEYWORD for each in arguments.values())
    # scikit-learn's own take other keywords only to route them.
    routing = kind.fit.__module__.startswith(("sklearn.", "imblearn."))
    return "sample_weight" in arguments, open_ended and not routing
