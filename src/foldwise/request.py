"""The one kind of work that the engine knows: candidates x splits -> predictions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import numpy as np

from foldwise.candidate import Candidate
from foldwise.data import Array, Data
from foldwise.plan import Partition, Plan, Segments
from foldwise.predictions import Output, Predictions, Tile


class Fold(NamedTuple):
    """One training set, and all that a model fitted on it is to predict."""

    splits: Array  # positions in the request; several where their training rows are equal
    train: Array
    rows: Array  # to predict
    at: Array  # where those go in the predictions


class Fit(NamedTuple):
    """What `Request.watch` is shown after each real fit."""

    model: Any
    candidate: Candidate
    data: Data  # with the candidate's shuffle applied
    split: int  # in the plan
    train: Array
    validation: Array
    seconds: float


@dataclass(frozen=True, eq=False)
class Request:
    data: Data
    candidates: tuple[Candidate, ...]
    plan: Plan
    outputs: tuple[Output, ...] = ("predict",)
    training: Literal["none", "sample", "all"] = "none"  # the training rows to predict as well
    # For work that needs the fitted model itself, and so rules out every shortcut.
    watch: Callable[[Fit], Any] | None = None
    only: Array | None = None  # the plan's splits that are meant, where not all

    @cached_property
    def splits(self) -> Array:
        return np.arange(len(self.plan)) if self.only is None else self.only

    @property
    def whole(self) -> Tile:
        return Tile(np.arange(len(self.candidates)), np.arange(len(self.splits)))

    def _is_whole(self, tile: Tile) -> bool:
        return all(map(np.array_equal, tile, self.whole))

    def slice(self, tile: Tile) -> "Request":
        if self._is_whole(tile):
            return self
        candidates = tuple(self.candidates[c] for c in tile.candidates.tolist())
        return replace(self, candidates=candidates, only=self.splits[tile.splits])

    def recast(self, candidates: tuple[Candidate, ...], data: Data | None = None) -> "Request":
        """Other candidates or targets on the same splits, whose rows need not be listed anew."""
        other = replace(self, candidates=candidates, data=self.data if data is None else data)
        vars(other)["scored"] = self.scored
        return other

    def data_for(self, candidate: Candidate) -> Data:
        return self.data if candidate.shuffle is None else self.data.shuffled(candidate.shuffle())

    @cached_property
    def scored(self) -> Segments:
        """The rows to predict: a segment for each split's validation rows and then, where training
        rows are predicted too, a segment for each split's training rows.
        """
        runs = list(self.plan.by_round(self.splits))
        parts = [each.validations(folds) for each, folds in runs]
        if self.training == "sample":
            parts += [
                r.training_samples(f, self._sampled(p.sizes)) for (r, f), p in zip(runs, parts, strict=True)
            ]
        elif self.training == "all":
            parts += [Segments.of([self.plan.train(split) for split in self.splits.tolist()])]
        return Segments.join(parts)

    @property
    def scored_sizes(self) -> Array:
        """At most how many rows each split predicts, without listing them."""
        validated: Array = self.plan.validation_sizes[self.splits]
        if self.training == "none":
            return validated
        return validated + (
            self._sampled(validated) if self.training == "sample" else self.plan.train_sizes[self.splits]
        )

    def _sampled(self, validated: Array) -> Array:
        """How many training rows to predict. Groups get as many as are validated, since the interval
        reads them group by group.
        """
        return validated if self.data.group else np.clip(validated // 5, np.minimum(validated, 500), None)

    def segments(self, splits: Array) -> Array:
        """The segments of `scored` that belong to the splits at these positions."""
        return splits if self.training == "none" else np.concatenate([splits, splits + len(self.splits)])

    def folds(self) -> Iterator[Fold]:
        rows, alone = self.scored.rows, len(self.twins) == 1
        for splits in self.twins:
            at = np.arange(len(rows)) if alone else self.scored.positions(self.segments(splits))
            yield Fold(splits, self.plan.train(self.splits[splits[0]]), rows if alone else rows[at], at)

    @cached_property
    def twins(self) -> list[Array]:
        """The splits' positions, grouped by equal training rows, so that each set is fitted once."""
        alone = list(np.arange(len(self.splits))[:, None])
        partition = len(self.plan.rounds) == 1 and isinstance(self.plan.rounds[0], Partition)
        # Without a seed, two fits of a random model on the same rows are two different draws.
        if len(alone) == 1 or partition or self.watch or self.data.seed is None:
            return alone
        equal: dict[bytes, list[int]] = {}
        for position, split in enumerate(self.splits.tolist()):
            equal.setdefault(sha256(self.plan.train(split).tobytes()).digest(), []).append(position)
        return [np.array(positions) for positions in equal.values()]

    def blank(self) -> Predictions:
        return Predictions.blank(len(self.candidates), len(self.splits), len(self.scored.rows))

    def paste(self, whole: Predictions, tile: Tile, part: Predictions) -> None:
        """Put a tile's answers, values included, in their place among this request's."""
        whole.absorb(tile, part)
        if not whole.values and self._is_whole(tile) and part.succeeded.all():
            whole.values = dict(part.values)
            return
        segments = self.segments(tile.splits)
        everywhere = self.scored.positions(segments)
        for position, succeeded in enumerate(part.succeeded):
            kept: Any = slice(None)
            if not succeeded.all():
                kept = np.repeat(np.resize(succeeded, len(segments)), self.scored.sizes[segments])
            for output, values in part.values.items():
                whole.write(output, tile.candidates[position], everywhere[kept], values[position, kept])
