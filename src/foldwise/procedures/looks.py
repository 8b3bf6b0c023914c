"""Counting the looks at the test set."""

from dataclasses import replace
from hashlib import sha256

import numpy as np

from foldwise.results import Result
from foldwise.store import Store


class Looks:
    """Models are told apart by their predictions: one that answers as before reveals nothing new."""

    def __init__(self, store: Store | None) -> None:
        self.store = store
        self.answers: list[str] = []

    def count(self, result: Result) -> Result:
        outputs = result.evidence.batch.outputs
        # In single precision, since threads that sum in another order change the last bits.
        answer = _digest(outputs.get("predict_proba", outputs["predict"]).astype("<f4"))
        self.answers.append(answer)
        if self.store:
            kept = self.store.look(_test_set(result), answer)
            self.answers = max(kept, self.answers, key=len)  # a store that cannot be written knows fewer
        looks, models = len(self.answers), len(set(self.answers))
        spent = (
            f"This is look {looks} at the test set, which has now scored {models} different models: "
            "the score is no longer a clean final measurement. Choose models by cross-validation."
        )
        return replace(result, looks=looks, notes=(spent, *result.notes) if models > 1 else result.notes)


def _test_set(result: Result) -> str:
    """Its rows and their targets alone: new features, folds or libraries do not make it unseen."""
    rows = result.plan.test_rows
    return _digest(np.column_stack([rows, result.evidence.batch.truth.values[rows]]).astype("<f8"))


def _digest(values: np.ndarray) -> str:
    return sha256(values.tobytes()).hexdigest()[:32]
