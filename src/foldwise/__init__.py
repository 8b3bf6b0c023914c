"""Cross-validation that gives the honest score by default, at a fraction of the cost."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from foldwise.errors import FitError, FoldwiseError, InputError, StoreWarning

if TYPE_CHECKING:
    from foldwise.metrics import metric
    from foldwise.plan import Plan
    from foldwise.procedures.tuning.grid import tune
    from foldwise.results import Comparison, Finding, Result
    from foldwise.results.saved import Unfinished, load
    from foldwise.splits import holdout, kfold, leave_one_out, purged, spatial, walk_forward
    from foldwise.stats import Score
    from foldwise.study import Study
    from foldwise.tables import read_table

__all__ = [
    "Comparison",
    "Finding",
    "FitError",
    "FoldwiseError",
    "InputError",
    "Plan",
    "Result",
    "Score",
    "StoreWarning",
    "Study",
    "Unfinished",
    "holdout",
    "kfold",
    "leave_one_out",
    "load",
    "metric",
    "purged",
    "read_table",
    "spatial",
    "tune",
    "walk_forward",
]

# Each name is imported when first used: scikit-learn alone takes a second.
_HOMES = {
    "metrics": ["metric"],
    "plan": ["Plan"],
    "procedures.tuning.grid": ["tune"],
    "results": ["Comparison", "Finding", "Result"],
    "results.saved": ["Unfinished", "load"],
    "splits": ["holdout", "kfold", "leave_one_out", "purged", "spatial", "walk_forward"],
    "stats": ["Score"],
    "study": ["Study"],
    "tables": ["read_table"],
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
