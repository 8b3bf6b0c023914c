"""The models by name, and the grid that tunes each."""

from importlib import import_module
from typing import Any

from scipy import sparse
from sklearn.dummy import DummyClassifier, DummyRegressor

from foldwise.data import Data
from foldwise.errors import InputError
from foldwise.models.kinds import Columns, identifiers
from foldwise.text import quote, suggestion

NAMES = ("baseline", "linear", "trees")

# Each list runs from the simplest model, which is the one that pick="one_se" prefers.
_GRIDS: dict[str, list[float]] = {
    "alpha": [1e4, 1e3, 100.0, 10.0, 1.0, 0.1, 0.01, 0.001],
    "C": [0.001, 0.01, 0.1, 1.0, 10.0, 100.0],
    "max_leaf_nodes": [4, 12, 31],
    "max_iter": [30, 100, 300],
}
_TUNED = {"baseline": (), "linear": ("alpha", "C"), "trees": ("max_leaf_nodes", "max_iter")}


def builtin(name: str, data: Data) -> Any:
    """An unfitted estimator for this table and task. With no column to learn from, it is the baseline."""
    _check(name)
    assert data.truth is not None
    baseline = DummyRegressor() if data.truth.task == "regression" else DummyClassifier()
    if name == "baseline":
        return baseline
    # Each needs parts of scikit-learn that are slow to import.
    module = import_module(f"foldwise.models.{name}")
    if sparse.issparse(data.X):
        return module.on_sparse(data)
    columns = Columns.of(data)
    return module.on_table(columns, data) if columns.used else baseline


def left_out(data: Data) -> list[Any]:
    """The names of the identifiers that `linear` and `trees` do not read."""
    if sparse.issparse(data.X):
        return []
    columns = Columns.of(data)
    return identifiers(
        columns.frame.iloc[:, [at for at in range(columns.frame.shape[1]) if at not in columns.used]]
    )


def grid(name: str, model: Any) -> dict[str, list[float]]:
    """The candidates for `fw.tune`, under the names that `builtin(name, ...)` gives its parameters."""
    _check(name)
    paths = [path for path in model.get_params() if path.startswith("model__")]
    return {path: list(_GRIDS[key]) for key in _TUNED[name] for path in paths if path.endswith(f"__{key}")}


def _check(name: str) -> None:
    if name not in NAMES:
        raise InputError(f"There is no built-in model {quote(name)}. {suggestion(name, NAMES)}")
