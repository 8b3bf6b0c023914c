"""Which values of a parameter a shortcut serves. Any other, valid or not, is left to the real model."""

from collections.abc import Callable, Mapping
from math import inf
from typing import Any, TypeAlias

import numpy as np

from foldwise.candidate import Step
from foldwise.shortcuts.base import Declined, require_known

Rule: TypeAlias = Callable[[Any], bool]
Rules: TypeAlias = Mapping[str, Rule]
Params: TypeAlias = Mapping[str, Any]


def require(step: Step, rules: Rules) -> Params:
    require_known(step, rules)
    for name, value in step.params.items():
        if not rules[name](value):
            raise Declined(f"{step.kind.__name__} has {name}={value!r:.60}")
    return step.params


def flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and bool(-inf < value < inf)


def amount(value: Any) -> bool:
    return number(value) and bool(value >= 0)


def share(value: Any) -> bool:
    return amount(value) and bool(value <= 1)


def whole(value: Any) -> bool:
    return isinstance(value, int | np.integer)


def count(value: Any) -> bool:
    return whole(value) and bool(value >= 1)


def seed(value: Any) -> bool:
    return value is None or isinstance(value, np.random.RandomState) or (whole(value) and 0 <= value < 2**32)


def shares(value: Any) -> bool:
    """A positive share for each class."""
    listed = isinstance(value, list | tuple | np.ndarray) and all(share(each) and each > 0 for each in value)
    return listed and bool(abs(sum(value) - 1) < 1e-6)


def interval(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and all(map(number, value)) and value[0] < value[1]


def among(*choices: Any) -> Rule:
    return lambda value: any(type(value) is type(choice) and value == choice for choice in choices)


def optional(rule: Rule) -> Rule:
    return lambda value: value is None or rule(value)


STANDARD_SCALER: Rules = {"copy": flag, "with_mean": flag, "with_std": flag}
