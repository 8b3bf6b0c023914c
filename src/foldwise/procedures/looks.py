"""Counting the looks at the test set."""

from dataclasses import replace
from hashlib import sha256

from foldwise.results import Result


class Looks:
    """Models are told apart by their predictions: one that answers as before reveals nothing new."""

    def __init__(self) -> None:
        self.answers: list[str] = []

    def count(self, result: Result) -> Result:
        outputs = result.evidence.batch.outputs
        self.answers.append(sha256(outputs.get("predict_proba", outputs["predict"]).tobytes()).hexdigest())
        looks, models = len(self.answers), len(set(self.answers))
        spent = (
            f"This is look {looks} at the test set, which has now scored {models} different models: "
            "the score is no longer a clean final measurement. Choose models by cross-validation."
        )
        return replace(result, looks=looks, notes=(spent, *result.notes) if models > 1 else result.notes)
