"""Parameters that a part has for one fit alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from sklearn.base import is_classifier

from foldwise.fitting.parts import is_a


@contextmanager
def overridden(part: Any, settings: dict[str, Any]) -> Iterator[None]:
    own = {name: getattr(part, name) for name in settings}
    vars(part).update(settings)
    try:
        yield
    finally:
        vars(part).update(own)


def explicit_settings(part: Any) -> dict[str, Any]:
    """Defaults that a fit would fill in out of reach, and options that only metadata routing allows."""
    if is_a(part, "Pipeline") and part.transform_input is not None:
        return {"transform_input": None}
    if is_a(part, "StackingClassifier", "StackingRegressor") and part.final_estimator is None:
        from sklearn.linear_model import LogisticRegression, RidgeCV

        return {"final_estimator": LogisticRegression() if is_classifier(part) else RidgeCV()}
    return {}


def weighing_scorer(part: Any) -> Any:
    """The part's scorer, asking metadata routing for weights; None if it has none that can."""
    from sklearn.metrics import get_scorer

    if not hasattr(part, "scoring"):
        return None
    scorer = deepcopy(get_scorer(part.scoring or ("accuracy" if is_classifier(part) else "r2")))
    return scorer.set_score_request(sample_weight=True) if hasattr(scorer, "set_score_request") else None
