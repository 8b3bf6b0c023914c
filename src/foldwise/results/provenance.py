"""What is needed to repeat a run."""

import platform
import re
import sys
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from hashlib import sha256
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator

from foldwise.candidate import library, parts
from foldwise.data import Data, take
from foldwise.data.positions import spaced
from foldwise.fitting import Function
from foldwise.plan import Plan
from foldwise.store.libraries import CORE_LIBRARIES

STAMPED_ROWS = 20_000  # of the features, evenly spaced
ELSEWHERE = "predictions made elsewhere"  # in place of a model
_FRAMEWORKS = ("torch", "tensorflow", "keras", "jax", "lightgbm", "xgboost", "catboost", "statsmodels")
_PUBLISHED_AS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}
_LONGEST = 5_000  # characters of a model's description


@dataclass(frozen=True)
class Provenance:
    """Plain values, which `dataclasses.asdict` turns into JSON and `Provenance(**fields)` reads back."""

    model: str
    seed: int | None
    plan: str  # the fingerprint of the splits
    data: str  # that of every row's target, group, time and weight, and of `STAMPED_ROWS` rows' features
    versions: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Origin:
    """What a provenance is read from. Few runs are asked for one, so the reading waits."""

    model: Any  # None where the predictions were made elsewhere
    data: Data
    plan: Plan
    search: Mapping[str, Any] | None = None  # the arguments of `fw.tune`, after the model

    def read(self) -> Provenance:
        seed = None if self.data.seed is None else int(self.data.seed)
        model = ELSEWHERE if self.model is None else _description(self.model)
        if self.search:
            model = f"tune({model}, {_arguments(self.search)})"
        return Provenance(model, seed, self.plan.fingerprint, _stamp(self.data), _versions(self.model))

    def __reduce__(self) -> tuple[Any, ...]:
        # A result can be pickled even where its model cannot.
        return Provenance, astuple(self.read())


def _description(value: Any) -> str:
    """As it would be typed, and the same in every run."""
    if isinstance(value, Function):
        params = value.get_params()
        return f"{value!r}({_arguments(params)})" if params else repr(value)
    if type(value) is dict:
        return "{" + ", ".join(f"{name!r}: {_description(each)}" for name, each in value.items()) + "}"
    if type(value) is list:
        return f"[{', '.join(map(_description, value))}]"
    if hasattr(value, "rvs") and hasattr(value, "dist"):
        return (
            f"{value.dist.name}({', '.join(filter(None, [*map(repr, value.args), _arguments(value.kwds)]))})"
        )
    with config_context(print_changed_only=True):
        whole = type(value).__repr__ is BaseEstimator.__repr__
        text = value.__repr__(N_CHAR_MAX=_LONGEST) if whole else repr(value)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(text.split()))


def _arguments(named: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_description(value)}" for name, value in named.items())


def _stamp(data: Data) -> str:
    from foldwise.plan.stamps import stamps

    assert data.truth is not None
    rows = spaced(len(data), STAMPED_ROWS)
    digest = sha256(" ".join(stamp.digest for stamp in stamps(take(data.X, rows)).values()).encode())
    roles = data.truth.values, data.weight, data.group and data.group.codes, data.time and data.time.ticks
    for values in roles:
        digest.update(b"|" if values is None else np.ascontiguousarray(values, "<f8").data)
    return digest.hexdigest()[:16]


def _versions(model: Any) -> dict[str, str]:
    """Of the libraries that every run uses, and of those that the model is, or a function may be, made of."""
    own = _FRAMEWORKS if isinstance(model, Function) else map(library, parts(model))
    used = (name for name in dict.fromkeys([*CORE_LIBRARIES, *own]) if name in sys.modules)
    found = {_PUBLISHED_AS.get(name, name): getattr(sys.modules[name], "__version__", None) for name in used}
    return {"Python": platform.python_version(), **{name: str(v) for name, v in found.items() if v}}
