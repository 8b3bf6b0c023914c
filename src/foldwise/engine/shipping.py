"""What travels back from any worker: its answers, its errors and its warnings."""

import pickle
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from time import perf_counter
from typing import Any, TypeAlias

import cloudpickle

from foldwise.predictions import Predictions
from foldwise.shortcuts import Job

Warned: TypeAlias = tuple[Warning, type[Warning], str, int]


def in_time(jobs: Iterable[Job], seconds: float) -> Iterator[Job]:
    """The jobs of a batch until its time is up. It was sized by earlier jobs, perhaps far quicker ones,
    and nothing in it is safe in the store until it comes back.
    """
    deadline = perf_counter() + seconds
    for job in jobs:
        yield job
        if perf_counter() > deadline:
            return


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
