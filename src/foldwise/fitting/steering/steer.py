"""Making every split inside a fit obey the study.

A `SteeredFit` is the fit of one part on rows whose groups, times and weights are known. It gives the part
folds or stopping rows, and hooks the parts inside it, whose fits are then steered on their own rows. So one
rule serves at any depth, however often a search or an ensemble clones and refits.
"""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn import config_context, get_config

from foldwise.data import Data, take
from foldwise.errors import InputError
from foldwise.fitting.parts import children, is_a, is_frozen, name_of, predicts, walk
from foldwise.fitting.steering import folds, stopping
from foldwise.fitting.steering.hooks import ROWS, hook, release
from foldwise.fitting.steering.labels import allow_labels
from foldwise.fitting.steering.needs import may_need_steering, splits_internally
from foldwise.fitting.steering.notes import ROWS_CHANGED, TOO_FEW, Notes
from foldwise.fitting.steering.rows import (
    follow_roles,
    needs_routing,
    slices_fit_params,
    transformed_stopping_rows,
    without_roles,
)
from foldwise.fitting.steering.settings import explicit_settings, overridden, weighing_scorer
from foldwise.fitting.steering.weights import takes_weights, weighted_children
from foldwise.splits import stopping_split


def steer(model: Any, data: Data) -> tuple[str, ...]:
    """Fit a model on all of these rows, and say where a split inside it could not obey them."""
    notes = Notes(data)
    roles = replace(data, X=np.arange(len(data)), fit_params={})
    SteeredFit(model, data.X, data.y, roles, notes).run("fit", dict(data.fit_params))
    # A clone that was made but never fitted still has its hook, and through that the training rows.
    for part in walk(model, fitted=True) if children(model) else ():
        release(part)
    return tuple(sorted(notes.found))


@dataclass(eq=False)
class SteeredFit:
    part: Any
    X: Any
    y: Any
    data: Data  # the roles of these rows, with the weights that this part is to use
    notes: Notes
    stop: stopping.StoppingRows | None = None  # withheld from X and y, for the model at the end of this part
    lost: bool = False  # a step has changed the rows, and `data` has no groups or times for them
    settings: dict[str, Any] = field(default_factory=dict)  # the part's parameters, for this fit alone

    def run(self, method: str, params: dict[str, Any]) -> Any:
        self._withhold_stopping_rows()
        if self.stop is None and splits_internally(self.part, len(self.data)):
            self.notes.internal_split(self.part)
        if folds.has_folds(self.part):
            self._set_folds(partition=folds.needs_partition(self.part))
        try:
            return self._fit(method, params)
        except ValueError as error:
            # Another library's step shows that it predicts every row only by refusing other folds.
            if "cv" not in self.settings or "only works for partitions" not in str(error):
                raise
            self._set_folds(partition=True)
            return self._fit(method, params)

    def _withhold_stopping_rows(self) -> None:
        """Set stopping rows aside as early as can be, so that no preprocessing is fitted on them."""
        model = stopping.last_model(self.part)
        if self.stop is not None or (share := stopping.stopping_share(model, self.data)) is None:
            return
        kept, held = stopping_split(self.data, share)
        if self.lost or not folds.obeys(self.data, kept, held):
            self.notes.about_stopping(model, ROWS_CHANGED if self.lost else TOO_FEW)
        self.stop = stopping.StoppingRows(
            take(self.X, held), take(self.y, held), take(self.data.weight, held)
        )
        self.X, self.y, self.data = take(self.X, kept), take(self.y, kept), self.data.take_roles(kept)

    def _set_folds(self, *, partition: bool) -> None:
        part, data = self.part, self.data
        if self.lost:
            self.notes.about_folds(part, ROWS_CHANGED)
        if not data.structured:
            if folds.shuffles_unseeded(part):
                self.settings["cv"] = folds.seeded_folds(part, self.y, data.seed)
            return
        cv = folds.steered_folds(part, data, self.X, self.y, partition=partition)
        if cv is not None:
            self.settings |= folds.fold_settings(part, cv)
            if folds.is_plain_kfold(part.cv):
                self.notes.splitter_replaced(part)
        if obstacle := folds.obstacle(part, data):
            self.notes.about_folds(part, obstacle)
        elif cv and not all(folds.obeys(data, *pair, forward=not partition) for pair in cv.pairs):
            self.notes.about_folds(part, TOO_FEW)

    def _fit(self, method: str, params: dict[str, Any]) -> Any:
        part = self.part
        allow_labels(part, self.y)
        if self.data.weight is not None and takes_weights(part):
            params = params | {"sample_weight": self.data.weight}
        if self.stop is not None and stopping.last_model(part) is part:
            self.settings |= stopping.stopping_settings(part)
            params = params | stopping.stopping_params(part, self.stop, self.y)
        with overridden(part, explicit_settings(part) | self.settings), ExitStack() as stack:
            hooked = self._hook_children(stack)
            # Weights and rows reach the parts through hooks, whatever routing the user has set up.
            routing = hooked and needs_routing(part)
            if routing != get_config()["enable_metadata_routing"]:
                stack.enter_context(config_context(enable_metadata_routing=routing))
            if hooked and slices_fit_params(part):
                params = params | self._row_params(stack, routing)
            if hooked and getattr(part, "n_jobs", None) not in (None, 1):
                stack.enter_context(parallel_config(backend="threading"))  # processes would lose the notes
            return getattr(part, method)(self.X, self.y, **params)

    def _row_params(self, stack: ExitStack, routing: bool) -> dict[str, Any]:
        """The arguments of `fit` that the part is to slice along with its rows."""
        params = {ROWS: np.arange(len(self.data))}
        if routing and self.data.weight is not None and (scorer := weighing_scorer(self.part)):
            stack.enter_context(overridden(self.part, {"scoring": scorer}))
            return params | {"sample_weight": self.data.weight}
        return params

    def _hook_children(self, stack: ExitStack) -> bool:
        part, study = self.part, self.notes.study
        inside = [child for child in children(part) if hasattr(child, "fit") and not is_frozen(child)]
        weighted = {id(child) for child in weighted_children(part)} if self.data.weight is not None else set()
        # A search may put any of its grid's estimators into any of its children.
        steered = any(may_need_steering(child, study) for child in children(part, grids=True))
        if takes_weights(part) and not any(map(children, inside)) and not steered:
            return False  # it weights its plain parts by itself
        chosen = [
            child
            for child in inside
            if id(child) in weighted or (steered and may_need_steering(child, study))
        ]
        if slices_fit_params(part) and (chosen or steered):
            chosen = inside
        for child in chosen:
            handler = partial(self._fit_child, _position(part, child), id(child) in weighted)
            hook(child, handler, weighted=id(child) in weighted)
            stack.callback(release, child)
        return bool(chosen)

    def _fit_child(
        self, position: int, weighted: bool, child: Any, method: str, X: Any, y: Any, params: dict[str, Any]
    ) -> Any:
        """A child's fit has been called: find its rows, and steer it."""
        before = [step for _, step in self.part.steps[:position]] if position else []
        rows, weight = params.pop(ROWS, None), params.pop("sample_weight", None)
        known = (
            follow_roles(self.data, before, (self.X, self.y), X, y)
            if rows is None
            else self.data.take_roles(rows)
        )
        if weighted and weight is None:
            if known is None:
                raise InputError(
                    f"The study has weights, and {name_of(self.part)} changes the rows before it fits "
                    f"{name_of(child)}, so the weights cannot follow. Keep the rows, or leave out weight."
                )
            weight = known.weight
        data = without_roles(X, y, self.data.seed) if known is None else known
        data = replace(data, weight=None if weight is None else np.asarray(weight))
        stop = None
        if self.stop is not None and predicts(child) and _is_last(self.part, position):
            stop = transformed_stopping_rows(self.stop, self.part, before)
        return SteeredFit(child, X, y, data, self.notes, stop, self.lost or known is None).run(method, params)


def _position(parent: Any, child: Any) -> int:
    return [step is child for _, step in parent.steps].index(True) if is_a(parent, "Pipeline") else 0


def _is_last(parent: Any, position: int) -> bool:
    return not is_a(parent, "Pipeline") or position == len(parent.steps) - 1
