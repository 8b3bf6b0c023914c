"""Candidates that share their moments, and what they ask of the data."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from joblib import parallel_config
from scipy.sparse import issparse

from foldwise.candidate import Candidate, Step
from foldwise.data import Array, Truth, take
from foldwise.request import Request
from foldwise.shortcuts.base import Declined, Shortcut
from foldwise.shortcuts.moments.fits import room
from foldwise.shortcuts.moments.models import MODELS
from foldwise.shortcuts.moments.models.base import Model
from foldwise.shortcuts.moments.sums.measure import Measurer, block_size
from foldwise.shortcuts.moments.table.columns import require_table
from foldwise.shortcuts.moments.table.recipe import Recipe, read_recipe
from foldwise.shortcuts.moments.table.table import Table
from foldwise.shortcuts.rules import require

_SHUFFLED_COLUMNS = 72  # of targets measured at once; their products with each other go to waste
_TRIAL_ROWS = 256
_FEW_COLUMNS = 64  # cost next to nothing, however few the rows
_COLUMNS_A_FIT = 200  # whose products cost as much as one real fit of a cheap model
_ROWS_A_COLUMN = 8  # at which such a fit costs as much as summing and factoring one training set's products


class FamilyShortcut(Shortcut):
    def family(self, candidate: Candidate, request: Request) -> Hashable | None:
        if not candidate.steps or candidate.steps[-1].label not in MODELS:
            return None
        return _key(candidate.steps, candidate.shuffle is not None)

    def threadsafe(self, request: Request) -> bool:
        return True


@lru_cache(maxsize=1)  # a thousand shuffles share their steps
def _key(steps: tuple[Step, ...], shuffled: bool) -> Hashable:
    """A family varies either the parameters or the shuffle, so that no fit is made in vain."""
    *before, last = steps
    model = MODELS[last.label]
    require(last, model.kinds[last.label])
    return *(step.key() for step in before), last.key(*(() if shuffled else model.varied)), shuffled


@dataclass(frozen=True, eq=False)
class Family:
    request: Request
    member: Candidate

    @classmethod
    def of(cls, request: Request) -> "Family":
        return cls(request, request.candidates[0])

    @property
    def kind(self) -> type[Model]:
        return MODELS[self.member.steps[-1].label]

    @property
    def truth(self) -> Truth:
        assert self.request.data.truth is not None
        return self.request.data.truth

    @property
    def outputs(self) -> int:
        """Or classes."""
        return self.truth.values[:1].size if self.truth.classes is None else len(self.truth.classes)

    @property
    def shuffles(self) -> int:
        """How many to measure at once."""
        many = self.member.shuffle is not None and not self.kind.classifies
        return max(_SHUFFLED_COLUMNS // self.outputs, 1) if many else 1

    def is_tall(self, width: int) -> bool:
        """Whether the cross-products of so many columns fit in memory, and cost less than they save."""
        request, kind = self.request, self.kind
        if kind.classifies:
            size = block_size(width, self.outputs, kind.diagonal)
        else:
            size = block_size(width + self.outputs * self.shuffles, 1, kind.diagonal)
        if not room(request, size):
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
        return read_recipe(self.member.steps[:-1], data.X)

    def table(self) -> Table:
        request, X = self.request, self.request.data.X
        table = Table(self.recipe(), X)
        if table.encoded or self.member.steps[0].label == "sklearn.ColumnTransformer":
            # Steps that pick and encode columns can be wrong in many ways, which a few rows bring out.
            train = request.plan.train(request.splits[0])
            with warnings.catch_warnings(action="ignore"), parallel_config(backend="sequential"):
                tried = self.member.build()[:-1].fit_transform(
                    take(X, train[:: len(train) // _TRIAL_ROWS + 1])
                )
            if issparse(tried) and not self.kind.sparse:
                raise Declined("the one-hot output is sparse, which the model refuses or solves another way")
        return table

    def model(self) -> Model:
        candidates = self.request.candidates
        if self.member.shuffle:
            return self.kind([self.member.steps[-1].params], len(candidates))
        return self.kind([candidate.steps[-1].params for candidate in candidates], 1)

    def weights(self) -> Array | None:
        weight = self.request.data.weight
        if weight is not None and not np.min(weight) >= 0:
            raise Declined("some weights are negative")
        return None if weight is None else np.asarray(weight, float)

    def targets(self) -> Array:
        """Rows x columns: the target, or each candidate's shuffle of it."""
        values = self.truth.values.reshape(len(self.truth.values), -1)
        shuffles = [each.shuffle for each in self.request.candidates if each.shuffle]
        if not shuffles:
            return values
        targets = np.empty((len(values), len(shuffles), values.shape[1]), values.dtype)
        for at, shuffle in enumerate(shuffles):
            targets[:, at] = values.take(shuffle(), axis=0)
        return targets.reshape(len(values), -1)

    def measurer(self, table: Table) -> Measurer:
        weights, targets = self.weights(), self.targets()
        if self.kind.classifies:
            return Measurer(table, self.kind.diagonal, weights, labels=targets[:, 0], classes=self.outputs)
        return Measurer(table, self.kind.diagonal, weights, targets)
