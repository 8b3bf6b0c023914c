"""What travels back from any worker: its answers, its errors and its warnings."""

import pickle
import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import cloudpickle

from foldwise.predictions import Predictions

Warned: TypeAlias = tuple[Warning, type[Warning], str, int]


def portable(part: Predictions) -> Predictions:
    """An error that cannot be pickled travels as its text, so that it costs no other answer."""
    for cell, failure in part.failures.items():
        if not _survives(failure.error):
            text = f"{type(failure.error).__name__}: {failure.error}"
            part.failures[cell] = replace(failure, error=RuntimeError(text))
    return part


def recorded(caught: Iterable[warnings.WarningMessage]) -> list[Warned]:
    held: list[Any] = [
        (w.message if _survives(w.message) else UserWarning(str(w.message)), w) for w in caught
    ]
    return [(message, type(message), w.filename, w.lineno) for message, w in held]


def replay(caught: Iterable[Warned]) -> None:
    for warning in caught:
        warnings.warn_explicit(*warning)


def _survives(value: Any) -> bool:
    try:
        pickle.loads(cloudpickle.dumps(value))
    except Exception:
        return False
    return True
