"""Scoring from stored predictions, for the scorers that need nothing else of a model."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np
import sklearn

from foldwise.data import Array, Data, take
from foldwise.metrics import Batch, Metric, Replay
from foldwise.model_selection.arguments.scorers import attempt, number
from foldwise.predictions import Failure, Output, Predictions
from foldwise.request import Request

_FEW_SEGMENTS = 32


class ExactBatch(Batch):
    """Sums each fold in the order of `np.sum`, so that a score is scikit-learn's to the last digit."""

    def add(self, values: Array) -> Array:
        if len(self.segments) > _FEW_SEGMENTS or values.dtype.kind != "f":
            return super().add(values)
        sums = np.empty((len(values), len(self.segments), *values.shape[2:]))
        for segment, (start, stop) in enumerate(pairwise(self.segments.bounds.tolist())):
            np.add.reduce(values[:, start:stop], axis=1, dtype=float, out=sums[:, segment])
        return sums


@dataclass(frozen=True, eq=False)
class PredictionScorer:
    scorer: Any
    name: str | None  # where it is one of scikit-learn's ready-made scorers
    output: Output
    params: Mapping[str, Any]
    error_score: Any
    twin: Metric | None  # our equal metric; NaN on the folds that it cannot match
    weight: Array | None

    def score(self, tile: Request, batch: Batch) -> Array:
        """Candidates x splits."""
        failed = batch.failed
        assert failed is not None
        scores = np.full(failed.shape, np.nan)
        if twin := self.twin:
            if batch.weight is not self.weight or len(batch.outputs) > 1:
                batch = replace(batch, weight=self.weight, outputs={self.output: batch.outputs[self.output]})
            scores = twin.sign * twin.folds(twin.tally(batch))
        for candidate, split in np.argwhere(np.isnan(scores) & ~failed).tolist():
            scores[candidate, split] = self._replay(tile, batch, candidate, split)
        return scores

    def _replay(self, tile: Request, batch: Batch, candidate: int, split: int) -> Any:
        data, rows = tile.data_for(tile.candidates[candidate]), batch.segments[split]
        truth, (start, stop) = data.truth, batch.segments.bounds[split : split + 2]
        assert truth is not None
        classes = None
        labels: dict[str, Array] = {}
        if truth.task == "classification":
            classes, labels = self._classes(
                truth.values[tile.plan.train(tile.splits[split])], truth.values[rows], truth.classes
            )
        model = Replay(truth, {self.output: batch.outputs[self.output][candidate, start:stop]}, classes)
        params = {**data.take_params(self.params, rows), **labels}
        # A scorer passes further arguments on to its function only while routing is on.
        with sklearn.config_context(enable_metadata_routing=True) if labels else nullcontext():
            score = attempt(model.scored_by, (self.scorer, take(data.y, rows)), params, self.error_score)
        return number(score, self.name or self.scorer)

    def _classes(self, trained: Array, scored: Array, names: Any) -> tuple[Array | None, dict[str, Array]]:
        """The classes that the stand-in is to know, and `labels` where the scored rows lack some of them.

        scikit-learn pairs the model's columns with the classes of the scored rows by position alone.
        """
        seen, present = (np.bincount(codes, minlength=len(names)) > 0 for codes in (trained, scored))
        if self.output == "predict":
            return np.flatnonzero(seen), {}
        if present.all() or ", labels=" in repr(self.scorer):
            return None, {}
        known = seen | present
        if known.sum() < 2:
            known = np.ones_like(known)
        takes_labels = "labels" in self.scorer.get_metadata_routing().score.requests
        labels = {"labels": names[known]} if takes_labels and (known != present).any() else {}
        return np.flatnonzero(known), labels


@dataclass(frozen=True, eq=False)
class PredictionScoring:
    """The scorers of a call that predictions can serve, and the data to make those from."""

    data: Data
    scorers: Mapping[str, PredictionScorer]

    @property
    def outputs(self) -> tuple[Output, ...]:
        return tuple(dict.fromkeys(scorer.output for scorer in self.scorers.values()))

    def without_scorers(self) -> "PredictionScoring":
        """With no truth, nothing is predicted and no shortcut runs."""
        return PredictionScoring(replace(self.data, truth=None), {})

    def score(self, tile: Request, part: Predictions) -> Array:
        """Candidates x splits x scorers x (validation, training). The time taken is added to the cells'."""
        sides = [False] if tile.training == "none" else [False, True]
        scores = np.empty((*part.answered.shape, len(self.scorers), len(sides)))
        if not self.scorers:
            return scores
        _refuse_strange_labels(tile, part)
        for side, training in enumerate(sides):
            began, batch = perf_counter(), ExactBatch.of(tile, part, training)
            for position, scorer in enumerate(self.scorers.values()):
                scores[..., position, side] = scorer.score(tile, batch)
            if not training:
                part.seconds[..., 1] += part.succeeded * (perf_counter() - began) / part.answered.size
        return scores


def _refuse_strange_labels(tile: Request, part: Predictions) -> None:
    """A label outside the target's classes is not kept among the predictions, so its cell has none."""
    truth, labels = tile.data.truth, part.values.get("predict")
    if truth and truth.task == "classification" and labels is not None and labels.min() < 0:
        failure = Failure(ValueError("The model predicted a label that is not a class."), "", "predict")
        candidates, entries = np.nonzero(labels < 0)
        splits = tile.scored.owners[entries] % len(tile.splits)
        for cell in zip(candidates.tolist(), splits.tolist(), strict=True):
            part.failures.setdefault(cell, failure)
