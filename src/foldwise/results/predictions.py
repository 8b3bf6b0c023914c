"""Out-of-fold predictions as a table."""

import numpy as np
import pandas as pd

from foldwise.data import Array, Truth
from foldwise.metrics import Batch
from foldwise.plan import Plan


def prediction_table(batch: Batch, plan: Plan) -> pd.DataFrame:
    truth, rows = batch.truth, batch.segments.rows
    repeat, fold = plan.locate(batch.segments.owners)
    columns = {"row": rows, "repeat": repeat, "fold": fold}
    columns |= _target_columns("truth", truth.values[rows], truth)
    columns |= _target_columns("prediction", batch.outputs["predict"][0], truth)
    if "predict_proba" in batch.outputs:
        columns |= zip(probability_names(truth), batch.outputs["predict_proba"][0].T, strict=True)
    return pd.DataFrame(columns).take(np.lexsort((rows, repeat))).reset_index(drop=True)


def target_names(truth: Truth) -> list[str]:
    """Of several targets: their columns' names, or else their positions."""
    return list(truth.names or map(str, range(truth.values.shape[1])))


def probability_names(truth: Truth) -> list[str]:
    """The column for each class, or for each of several labels."""
    return [
        f"p_{name}" for name in (target_names(truth) if truth.classes is None else truth.classes.tolist())
    ]


def _target_columns(stem: str, values: Array, truth: Truth) -> dict[str, Array]:
    if values.ndim == 2:
        return {f"{stem}_{name}": column for name, column in zip(target_names(truth), values.T, strict=True)}
    if truth.classes is None:
        return {stem: values}
    # A model may answer with a label that is not a class. It scores as wrong, and shows as missing.
    return {stem: pd.api.extensions.take(truth.classes, values, allow_fill=True)}
