"""Sharing metadata out among the splitter, the model and the scorers, once for a whole call."""

import inspect
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import sklearn
from sklearn.utils import indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from foldwise.model_selection.arguments.scorers import Scorers, is_plain


class Routed(NamedTuple):
    split: Mapping[str, Any]
    fit: Mapping[str, Any]
    score: Mapping[str, Mapping[str, Any]]  # by scorer, for those that take any


def routing_enabled() -> bool:
    return bool(sklearn.get_config()["enable_metadata_routing"])


def route(estimator: Any, splitter: Any, scorers: Scorers, params: Mapping[str, Any], groups: Any) -> Routed:
    params = {name: _sliceable(value) for name, value in params.items()}
    if not routing_enabled():
        return Routed({"groups": groups}, params, {})
    if not params:
        return Routed({}, {}, {})
    router = MetadataRouter(owner="foldwise.model_selection")
    router.add(splitter=splitter, method_mapping=_calls("split"))
    router.add(estimator=estimator, method_mapping=_calls("fit"))
    for name, scorer in scorers.each.items():
        router.add(**{f"scorer_{name}": scorer}, method_mapping=_calls("score"))
    routed = process_routing(router, "fit", **params)
    score = {name: dict(taken) for name in scorers.each if (taken := routed[f"scorer_{name}"].score)}
    return Routed(dict(routed.splitter.split), dict(routed.estimator.fit), score)


def weigh_scorers(search: Any, scorers: Scorers, routed: Routed) -> Routed:
    """Without metadata routing, a search hands its `sample_weight` to each scorer that takes one."""
    weight = routed.fit.get("sample_weight")
    if weight is None or routing_enabled():
        return routed
    score = {}
    for name, scorer in scorers.each.items():
        if _takes_weight(search.estimator.score if scorers.asked[name] is None else scorer):
            score[name] = {"sample_weight": weight}
        else:
            warnings.warn(
                f"The scoring {f'{name}=' * scorers.several}{scorer} does not support sample_weight, which "
                f"may lead to statistically incorrect results when fitting {search} with sample_weight. ",
                stacklevel=2,
            )
    return routed._replace(score=score)


def _takes_weight(scorer: Any) -> bool:
    if is_plain(scorer):
        return "sample_weight" in scorer.get_metadata_routing().score.requests
    return "sample_weight" in inspect.signature(scorer).parameters


def _calls(method: str) -> Any:
    return MethodMapping().add(caller="fit", callee=method)


def _sliceable(value: Any) -> Any:
    return indexable(value)[0] if hasattr(value, "__array__") and not hasattr(value, "__getitem__") else value
