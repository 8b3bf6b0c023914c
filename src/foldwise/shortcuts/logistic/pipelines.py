"""Whether a pipeline is no more than its steps in order."""

from sklearn.pipeline import Pipeline

from foldwise.candidate import Candidate, Step
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.moments.rules import Rules, among, optional, require

RULES: Rules = {
    "steps": lambda steps: len({name for name, _ in steps if "__" not in name}) == len(steps),
    "memory": optional(lambda memory: isinstance(memory, str) or hasattr(memory, "cache")),
    "transform_input": among(None),
    "verbose": among(False),
}


def require_plain(candidates: tuple[Candidate, ...]) -> None:
    """Decline what `Candidate.steps` does not show. The candidates are all of one model."""
    pipeline = candidates[0].model
    if type(pipeline) is not Pipeline:
        return
    require(Step("", pipeline), RULES)
    for candidate in candidates:
        if not RULES.keys().isdisjoint(candidate.params):
            raise Declined("the search changes the pipeline's own parameters")
        *before, last = (candidate.params.get(name, step) for name, step in pipeline.steps)
        skipped = [step for step in before if not hasattr(step, "fit")]
        if not hasattr(last, "fit") or not all(map(among(None, "passthrough"), skipped)):
            raise Declined("a step of the pipeline has no fit method")
