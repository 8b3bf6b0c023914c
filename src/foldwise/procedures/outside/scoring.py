"""Out-of-fold predictions that were made elsewhere, checked against the plan and scored like any other."""

import re
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from foldwise.data import Array, Data, Truth
from foldwise.data.columns import as_floats, column, column_names
from foldwise.data.declare import read_column
from foldwise.data.target import find_class
from foldwise.errors import InputError
from foldwise.fitting.answers import checked_probabilities
from foldwise.metrics import Batch, choose_metrics
from foldwise.plan import Plan
from foldwise.predictions import Output
from foldwise.procedures.outside.placing import place
from foldwise.results import Result
from foldwise.results.evidence import Evidence
from foldwise.results.predictions import probability_names, target_names
from foldwise.stats import Interval
from foldwise.text import listed, quote


def score_outside(name: str, given: Any, data: Data, plan: Plan, metrics: Any, interval: Interval) -> Result:
    table, plan, segments = place(_as_table(given, data), data, plan)
    data = _decided(data, table)
    assert data.truth is not None
    _require_same_truth(table, data.truth, segments.rows)
    outputs = _outputs(table, data.truth)
    chosen, left_out = choose_metrics(metrics, data, plan, tuple(outputs))
    batch = Batch(
        data.truth, segments, {output: values[None] for output, values in outputs.items()}, data.weight
    )
    return Result.of(name, Evidence(data, plan, chosen, batch, None, interval), left_out)


def _as_table(given: Any, data: Data) -> pd.DataFrame:
    if isinstance(given, str | PathLike):
        raise InputError(f"The predictions are the path {quote(given)}. Read it with fw.read_table first.")
    if names := column_names(given):
        return pd.DataFrame({str(name).strip(): column(given, name, "predictions") for name in names})
    assert data.truth is not None
    classes, shape = data.truth.classes, np.shape(given)
    if classes is not None and shape == (len(data), len(classes)):
        table = pd.DataFrame(given, columns=probability_names(data.truth))
    elif shape in ((len(data),), (len(data), 1)):
        table = read_column(data.table, given, "array of predictions").to_frame("prediction")
    else:
        have = f"have the shape {shape}" if shape else f"are a {type(given).__name__}"
        raise InputError(
            f"The predictions {have}. Pass a table with the columns row and prediction, or an array with a "
            f"prediction for each of the {len(data):,} rows, NaN where no fold validates one."
        )
    return table.dropna(how="all").rename_axis("row").reset_index()


def _decided(data: Data, table: pd.DataFrame) -> Data:
    """Where the target leaves the task open, predictions between its whole numbers are quantities."""
    values = _find(table, "prediction")
    if data.undecided and values is not None and values.dtype.kind == "f" and (values % 1).any():
        return data.as_quantities()
    return data


def _outputs(table: pd.DataFrame, truth: Truth) -> dict[Output, Array]:
    values, probabilities = _targets(table, "prediction", truth), _probabilities(table, truth)
    if probabilities is None:
        if values is None:
            wanted = "prediction" if truth.values.ndim == 1 else f"prediction_{target_names(truth)[0]}"
            raise InputError(
                f"The predictions have no column {quote(wanted)}, only {listed(map(quote, table))}. "
                "Rename the one that holds them."
            )
        return {"predict": values}
    if values is None:
        values = (probabilities > 0.5).astype(int) if truth.classes is None else probabilities.argmax(axis=1)
    return {"predict": values, "predict_proba": probabilities}


def _targets(table: pd.DataFrame, stem: str, truth: Truth) -> Array | None:
    """The column of this name, or one for each of several targets, laid out like the truth."""
    if truth.values.ndim == 2:
        values = _all_or_none(table, [f"{stem}_{name}" for name in target_names(truth)])
        if truth.task == "multilabel" and values is not None and not np.isin(values, (0, 1)).all():
            raise InputError(
                f"The {stem} columns hold more than 0 and 1. Probabilities go in p_LABEL columns."
            )
        return None if values is None else values.astype(truth.values.dtype)
    given = _find(table, stem)
    if given is None or truth.classes is None:
        return None if given is None else _numbers(given)
    codes, labels = pd.factorize(given, use_na_sentinel=False)
    classes = truth.classes.tolist()
    positions = []
    for label in labels.tolist():
        if (position := find_class(label, classes)) is None:
            raise InputError(
                f"The column {quote(given.name)} holds {quote(label)}, where the classes are "
                f"{listed(map(quote, classes))}. Probabilities go in p_LABEL columns."
            )
        positions.append(position)
    return np.asarray(np.array(positions)[codes])


def _probabilities(table: pd.DataFrame, truth: Truth) -> Array | None:
    if truth.task == "regression":
        return None
    names = probability_names(truth)
    found = [given for name in names if (given := _find(table, name)) is not None]
    if truth.classes is not None and len(names) == 2 and len(found) == 1:
        one = _numbers(found[0])
        values: Array | None = np.column_stack(
            [one, 1 - one] if _find(table, names[0]) is not None else [1 - one, one]
        )
    else:
        values = _all_or_none(table, names)
    if values is None:
        return None
    return checked_probabilities(values, "The predictions hold", exclusive=truth.classes is not None)


def _require_same_truth(table: pd.DataFrame, truth: Truth, rows: Array) -> None:
    stated, actual = _targets(table, "truth", truth), truth.values[rows]
    if stated is None:
        return
    # A file may have rounded the numbers.
    slack = 1e-3 * truth.values.std(axis=0) + 1e-6 * np.abs(actual) if truth.task == "regression" else 0
    if len(wrong := np.nonzero(np.abs(stated - actual) > slack)[0]):
        raise InputError(
            f"The truth in the predictions differs from the target in {len(wrong):,} places, first at row "
            f"{rows[wrong[0]]}. Check that they were made for this table, with rows counted from 0."
        )


def _all_or_none(table: pd.DataFrame, names: list[str]) -> Array | None:
    found = {name: given for name in names if (given := _find(table, name)) is not None}
    if found and len(found) < len(names):
        lacking = listed(quote(name) for name in names if name not in found)
        raise InputError(f"The predictions have {quote(next(iter(found)))} but not {lacking}. Add them all.")
    return np.column_stack([_numbers(given) for given in found.values()]) if found else None


def _find(table: pd.DataFrame, name: str) -> pd.Series | None:
    """In any letter case, and as R writes a name, with dots for spaces and signs."""
    alike = [known for known in table if _as_in_r(known) == _as_in_r(name)]
    return table[name] if name in alike else table[alike[0]] if len(alike) == 1 else None


def _as_in_r(name: str) -> str:
    return re.sub(r"\W", ".", name).casefold()


def _numbers(given: pd.Series) -> Array:
    values = as_floats(given)
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        raise InputError(
            f"The column {quote(given.name)} holds {quote(given.iloc[bad[0]])}. "
            "Give a finite number in every row."
        )
    return values
