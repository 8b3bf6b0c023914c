"""What a metric reads: targets and predictions, with no features and no model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foldwise.data import Array, Truth
from foldwise.plan import Segments
from foldwise.predictions import Output, Predictions
from foldwise.request import Request


@dataclass(frozen=True, eq=False)
class Batch:
    """Predictions for segments of rows. An entry is one row in one segment."""

    truth: Truth  # of the whole table
    segments: Segments
    outputs: Mapping[Output, Array]  # candidates x entries x ...
    weight: Array | None = None  # of the whole table
    targets: Array | None = None  # candidates (or 1) x entries x ..., in place of those in `truth`
    failed: Array | None = None  # bool, candidates x segments: cells that hold no predictions

    @classmethod
    def of(cls, request: Request, predictions: Predictions, training: bool = False) -> "Batch":
        """A view of the request's validation segments, or of its training segments."""
        truth, scored, count = request.data.truth, request.scored, len(request.splits)
        assert truth is not None
        bounds = scored.bounds[count:] if training else scored.bounds[: count + 1]
        span = slice(bounds[0], bounds[-1])
        rows, targets = scored.rows[span], None
        if any(candidate.shuffle for candidate in request.candidates):
            targets = np.empty(
                (len(request.candidates), len(rows), *truth.values.shape[1:]), truth.values.dtype
            )
            for each, own in zip(request.candidates, targets, strict=True):
                own[:] = truth.values.take(each.shuffle().take(rows) if each.shuffle else rows, axis=0)
        outputs = {output: values[:, span] for output, values in predictions.values.items()}
        segments = Segments(rows, bounds - bounds[0])
        return cls(truth, segments, outputs, request.data.weight, targets, ~predictions.succeeded)

    @cached_property
    def y(self) -> Array:
        """The entries' targets: candidates (or 1, where all share them) x entries x ..."""
        if self.targets is not None:
            return self.targets
        return self.truth.values.take(self.segments.rows, axis=0)[None]

    @cached_property
    def w(self) -> Array | None:
        """The entries' weights."""
        return None if self.weight is None else self.weight.take(self.segments.rows).astype(float, copy=False)

    @cached_property
    def sizes(self) -> Array:
        return self.segments.sizes

    @cached_property
    def totals(self) -> Array:
        """Each segment's weight."""
        return self.sizes.astype(float) if self.w is None else self.add(self.w[None])[0]

    def add(self, values: Array) -> Array:
        """Sum candidates x entries x ... within each segment."""
        starts = self.segments.bounds[:-1]
        if self.sizes.all():
            return np.add.reduceat(values, starts, axis=1, dtype=float)
        sums, filled = np.zeros((len(values), len(starts), *values.shape[2:])), self.sizes > 0
        sums[:, filled] = np.add.reduceat(values, starts[filled], axis=1, dtype=float)
        return sums

    def weigh(self, values: Array) -> Array:
        """Multiply candidates x entries x ... by the weights."""
        return values if self.w is None else values * self.w.reshape(-1, *[1] * (values.ndim - 2))

    def spread(self, values: Array) -> Array:
        """Candidates x segments x ..., in a shape that broadcasts against the entries."""
        return values if len(self.segments) == 1 else values.repeat(self.sizes, axis=1)

    def joined(self, starts: Array) -> "Batch":
        """The same entries, with segments `starts[i]` up to `starts[i + 1]` as one."""
        segments = Segments(self.segments.rows, self.segments.bounds[starts])
        return replace(self, segments=segments, targets=self.y, failed=None)

    def head(self, count: int) -> "Batch":
        """The first `count` segments."""
        bounds = self.segments.bounds[: count + 1]
        return self.regrouped(Segments(np.arange(bounds[-1]), bounds))

    def take(self, entries: Array) -> "Batch":
        """These entries, in rising order, each in the segment where it was."""
        return self.regrouped(Segments(entries, entries.searchsorted(self.segments.bounds)))

    def regrouped(self, entries: Segments) -> "Batch":
        """New segments, which list the entries that they are made of."""
        outputs = {output: values.take(entries.rows, axis=1) for output, values in self.outputs.items()}
        segments = Segments(self.segments.rows.take(entries.rows), entries.bounds)
        return Batch(self.truth, segments, outputs, self.weight, self.y.take(entries.rows, axis=1))


def columns(values: Array) -> Array:
    """Candidates x entries x columns, whether the target has one column or several."""
    return values if values.ndim == 3 else values[..., None]
