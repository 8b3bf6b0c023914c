"""`fw.tune`: a model and the settings to choose among."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from numbers import Integral
from typing import Any, Literal

import numpy as np

from foldwise.errors import InputError
from foldwise.fitting import Function, is_function
from foldwise.text import plain, quote, suggestion

MOST_CANDIDATES = 100_000

Grid = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Tuned:
    model: Any
    grids: tuple[Grid, ...]
    trials: int | None
    pick: Literal["best", "one_se"]
    race: bool

    def settings(self, seed: int | None) -> list[dict[str, Any]]:
        """Each candidate's parameters. In a grid the last name varies fastest."""
        if self.trials is None or self.trials >= _size(self.grids):
            return [
                dict(zip(grid, values, strict=True))
                for grid in self.grids
                for values in product(*grid.values())
            ]
        from sklearn.model_selection import ParameterSampler

        drawn = list(ParameterSampler(list(self.grids), self.trials, random_state=seed))
        return sorted(drawn, key=self._place) if self.pick == "one_se" else drawn

    def _place(self, drawn: dict[str, Any]) -> list[int]:
        """Where a draw stands in the order given. Distributions give no order."""
        number, grid = next(pair for pair in enumerate(self.grids) if pair[1].keys() == drawn.keys())
        lists = {name: values for name, values in grid.items() if isinstance(values, list)}
        return [
            number,
            *(next((i for i, v in enumerate(lists[name]) if v is drawn[name]), 0) for name in lists),
        ]


def untuned(model: Any) -> Any:
    return model.model if isinstance(model, Tuned) else model


def predictors(model: Any) -> list[Any]:
    """The model or, where a grid swaps the last step of its pipeline, whatever takes that place."""
    own = untuned(model)
    if own is model or not getattr(own, "steps", None):
        return [own]
    swaps = (grid.get(own.steps[-1][0]) for grid in model.grids)
    return [each for swap in swaps for each in (swap if isinstance(swap, list) else [own])]


def tune(
    model: Any,
    grid: Grid | Sequence[Grid],
    *,
    trials: int | None = None,
    pick: Literal["best", "one_se"] = "best",
    race: bool = False,
) -> Tuned:
    """A model that chooses its own settings inside each training fold.

    Every combination in `grid` is tried, or `trials` random draws from its lists and SciPy distributions.
    `pick="one_se"` takes the first candidate, in the order given, within one standard error of the best.
    `race=True` drops the candidates that trail after the first inner folds.

    >>> from sklearn.linear_model import Ridge
    >>> tune(Ridge(), {"alpha": [10, 1]}).settings(seed=0)
    [{'alpha': 10}, {'alpha': 1}]
    """
    if isinstance(model, Tuned):
        raise InputError(
            "The model is already tuned. Pass the one inside, with all its parameters in one grid."
        )
    if is_function(model) and not isinstance(model, Function):
        model = Function(model)
    if not hasattr(model, "set_params") or isinstance(model, type):
        raise InputError(
            f"Cannot tune {plain(repr(model))}. Pass an estimator, such as Ridge(), or a function."
        )
    if pick not in ("best", "one_se"):
        raise InputError(f'There is no pick={quote(pick)}. Use "best" or "one_se".')
    if trials is not None and not (isinstance(trials, Integral) and trials >= 1):
        raise InputError(f"trials is {plain(repr(trials))}. Use a whole number, 1 or more.")
    given: Sequence[Any] = grid if isinstance(grid, list | tuple) else [grid]
    if not given or not all(
        isinstance(each, Mapping) and all(isinstance(name, str) for name in each) for each in given
    ):
        raise InputError(
            f'The grid is {plain(repr(grid))}. Map names to values, as in {{"alpha": [0.1, 1]}}.'
        )
    grids = tuple({name: _values(name, values, trials) for name, values in each.items()} for each in given)
    if (count := min(_size(grids), trials or np.inf)) > MOST_CANDIDATES:
        raise InputError(
            f"The search has {count:,} candidates, and the limit is {MOST_CANDIDATES:,}. "
            "Draw some of them, say with trials=100."
        )
    for each in grids:
        _require_parameters(model, each)
    return Tuned(model, grids, trials, pick, race)


def _values(name: str, values: Any, trials: int | None) -> Any:
    if hasattr(values, "rvs"):
        if trials is None:
            raise InputError(
                f"{quote(name)} is given a distribution. Say how many draws to try, with trials=."
            )
        return values
    if isinstance(values, str | Mapping) or not np.iterable(values):
        raise InputError(f"{quote(name)} is given the one value {plain(repr(values))}. Put it in a list.")
    if isinstance(values, set | frozenset):
        raise InputError(f"{quote(name)} is given a set, which has no order to settle ties. Use a list.")
    if isinstance(values, range) and values[MOST_CANDIDATES:]:
        raise InputError(
            f"{quote(name)} is given {values}, and the limit is {MOST_CANDIDATES:,} candidates. "
            "Draw from scipy.stats.randint instead, with trials=."
        )
    listed = values.tolist() if isinstance(values, np.ndarray) and values.ndim == 1 else list(values)
    if not listed:
        raise InputError(f"{quote(name)} is given no values. List at least one.")
    for kind in listed:
        if isinstance(kind, type) and hasattr(kind, "fit"):
            raise InputError(
                f"{quote(name)} is given the class {kind.__name__}. List an instance: {kind.__name__}()."
            )
    return listed


def _size(grids: tuple[Grid, ...]) -> float:
    return sum(prod(len(v) if isinstance(v, list) else np.inf for v in grid.values()) for grid in grids)


def _require_parameters(model: Any, grid: Grid) -> None:
    """A name below a step that the grid itself replaces is checked once the candidates are built."""
    known = model.get_params()
    for name in grid:
        owner = known.get(name.rpartition("__")[0], None if "__" in name else model)
        replaced = any(name.startswith(f"{other}__") for other in grid)
        # These two pass any further name on to their native libraries.
        lenient = type(owner).__module__.startswith(("lightgbm", "xgboost"))
        if name not in known and not replaced and not lenient:
            below = [other for other in known if other.endswith(f"__{name}")]
            remedy = (
                f"Did you mean {quote(below[0])}?" if len(below) == 1 else suggestion(name, below or known)
            )
            raise InputError(f"{type(model).__name__} has no parameter {quote(name)}. {remedy}")
