"""Candidates that share their moments, and what they ask of the data."""

import warnings
from collections.abc import Hashable
from functools import lru_cache

import numpy as np
from joblib import parallel_config
from scipy.sparse import issparse
from sklearn import get_config

from foldwise.candidate import Candidate, Step
from foldwise.data import Array, take
from foldwise.request import Request
from foldwise.shortcuts.base import Declined, Shortcut
from foldwise.shortcuts.moments.fits import room
from foldwise.shortcuts.moments.models import MODELS
from foldwise.shortcuts.moments.models.base import Model
from foldwise.shortcuts.moments.sums.measure import Measurer, block_size
from foldwise.shortcuts.moments.table.columns import require_table
from foldwise.shortcuts.moments.table.derived import with_derived
from foldwise.shortcuts.moments.table.recipe import Recipe, read_recipe
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.rules import require

_SHUFFLED_COLUMNS = 256  # of targets measured at once; with more, a piece of rows outgrows the cache
_TRIAL_ROWS = 256
_FEW_COLUMNS = 64  # cost next to nothing, however few the rows
_COLUMNS_A_FIT = 200  # whose products cost as much as one real fit of a cheap model
_ROWS_A_COLUMN = 8  # at which such a fit costs as much as summing and factoring one training set's products


class FamilyShortcut(Shortcut):
    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        if not candidate.steps or candidate.steps[-1].label not in MODELS:
            return None
        # The true target comes first in a permutation test, and joins the shuffled ones.
        return _key(candidate.steps, bool(candidate.shuffle or request.candidates[-1].shuffle))

    def threadsafe(self, request: Request) -> bool:
        return True


@lru_cache(maxsize=1)  # a thousand shuffles share their steps
def _key(steps: tuple[Step, ...], shuffled: bool) -> Hashable:
    """A family varies either the parameters or the shuffle, so that no fit is made in vain."""
    *before, last = steps
    model = MODELS[last.label]
    require(last, model.kinds[last.label])
    return *(step.key() for step in before), last.key(*(() if shuffled else model.varied)), shuffled


class Family:
    """A request whose candidates all have one key."""

    def __init__(self, request: Request) -> None:
        assert request.data.truth is not None
        self.request, self.truth = request, request.data.truth
        *self.steps, self.last = request.candidates[0].steps
        self.kind = MODELS[self.last.label]
        self.shuffled = any(candidate.shuffle for candidate in request.candidates)
        # The columns of the target, or its classes.
        self.outputs = self.truth.values[:1].size if self.truth.classes is None else len(self.truth.classes)

    @property
    def shuffles(self) -> int:
        """How many to measure at once."""
        many = self.shuffled and not self.kind.classifies
        return max(_SHUFFLED_COLUMNS // self.outputs, 1) if many else 1

    def is_tall(self, width: int) -> bool:
        """Whether the cross-products of so many columns fit in memory, and cost less than they save."""
        request, kind = self.request, self.kind
        targets, classes = (0, self.outputs) if kind.classifies else (self.outputs * self.shuffles, 1)
        if not room(request, block_size(width, targets, classes, kind.diagonal)):
            return False
        if kind.diagonal or width <= _FEW_COLUMNS:
            return True
        rows, candidates = request.plan.train_sizes[request.splits].max(), len(request.candidates)
        repaid = min(_COLUMNS_A_FIT * len(request.splits), rows / _ROWS_A_COLUMN) * candidates
        return bool(width <= (min(rows, repaid) if kind.cheap else rows))

    def recipe(self) -> Recipe:
        data, kind = self.request.data, self.kind
        if self.truth.task != ("classification" if kind.classifies else "regression"):
            raise Declined(f"the task is {self.truth.task}")
        if not set(self.request.outputs) <= set(kind.outputs):
            raise Declined("the model lacks an output that is asked for")
        if kind.classifies and getattr(data.y, "ndim", 1) != 1:
            raise Declined("the classes come as a column, which the model warns of")
        if data.weight is not None and not kind.weighs:
            raise Declined("the model takes no weights")
        require_table(data.X)
        return read_recipe(self.steps, data.X)

    def table(self) -> Table:
        recipe = self.recipe()
        if any(map(_needs_trial, self.steps)):
            self._try_steps()
        table = Table(*with_derived(recipe, self.request.data.X))
        table.require_digits(self.last.params.get("fit_intercept", True))
        return table

    def model(self) -> Model:
        candidates = self.request.candidates
        if self.shuffled:
            return self.kind([self.last.params], len(candidates))
        return self.kind([candidate.steps[-1].params for candidate in candidates], 1)

    def weights(self) -> Array | None:
        weight = self.request.data.weight
        if weight is not None and not np.min(weight) >= 0:
            raise Declined("some weights are negative")
        return None if weight is None else np.asarray(weight, float)

    def targets(self) -> Array:
        """Rows x columns: the target, or each candidate's shuffle of it."""
        values = self.truth.values.reshape(len(self.truth.values), -1)
        if not self.shuffled:
            return values
        columns, candidates = np.ascontiguousarray(values.T), self.request.candidates
        targets = np.empty((len(candidates), *columns.shape), values.dtype)
        for candidate, own in zip(candidates, targets, strict=True):
            if candidate.shuffle:
                columns.take(candidate.shuffle(), axis=1, out=own, mode="wrap")  # which needs no buffer
            else:
                own[:] = columns
        return targets.reshape(-1, len(values)).T

    def measurer(self, table: Table) -> Measurer:
        weights, targets = self.weights(), self.targets()
        if self.kind.classifies:
            return Measurer(table, self.kind.diagonal, weights, labels=targets[:, 0], classes=self.outputs)
        return Measurer(table, self.kind.diagonal, weights, targets)

    def _try_steps(self) -> None:
        """Run the real steps on a few rows. Their error declines the family, and refitting then shows it."""
        request = self.request
        train = request.plan.train(request.splits[0])
        rows = take(request.data.X, train[:: len(train) // _TRIAL_ROWS + 1])
        with warnings.catch_warnings(action="ignore"), parallel_config(backend="sequential"):
            tried = request.candidates[0].build()[:-1].fit_transform(rows)
        if issparse(tried) and not self.kind.sparse:
            raise Declined("the one-hot output is sparse, which the model refuses or solves another way")


def _needs_trial(step: Step) -> bool:
    """Whether a step can fail though its parameters are valid: it picks or encodes columns, or it has a
    setting that is no parameter, such as `set_output`.
    """
    return (
        step.label in ("sklearn.ColumnTransformer", "sklearn.OneHotEncoder")
        or vars(step.template).keys() != step.params.keys()
        or get_config()["transform_output"] != "default"
    )
