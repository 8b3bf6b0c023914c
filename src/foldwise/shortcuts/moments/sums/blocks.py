"""The moments of every training set of a request, from as few passes over the rows as memory allows."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from operator import add
from typing import NamedTuple, TypeAlias

import numpy as np

from foldwise.data import Array
from foldwise.plan import Blocks, Partition, Round, Segments
from foldwise.request import Request
from foldwise.shortcuts.moments.pieces import runs
from foldwise.shortcuts.moments.sums.moments import Moments

Measure: TypeAlias = Callable[[Segments], Moments]

MOST_BLOCKS = 48  # every training set costs a sum over them all
_LISTED = 2**18  # rows at once, since on few columns a list of all rows is large beside the data


class Sets(NamedTuple):
    """Training sets that are ready together."""

    splits: Array  # positions in the request
    moments: Callable[[slice], Moments]  # of any run of them


class _Layout(NamedTuple):
    """Blocks of rows that some splits treat alike."""

    splits: Array
    labels: Array  # each row's block
    counts: Array  # splits x blocks: how often a block's rows are trained on


def training_sets(request: Request, measure: Measure, room: int) -> Iterator[Sets]:
    """`room` is the number of blocks whose moments may be held at once."""
    most, done = min(room, MOST_BLOCKS), 0
    held: _Layout | None = None
    for each, folds in request.plan.by_round(request.splits):
        splits, done = done + np.arange(len(folds)), done + len(folds)
        if isinstance(each, Partition) and len(folds) > most:
            yield from leaving_out(splits, each.validations(folds), each, folds, measure, room)
            continue
        for layout in _layouts(each, folds, splits, request.plan.rows, most):
            joined = held and _joined(held, layout, most)
            if held and not joined:
                yield _summed(held, measure)
            held = joined or layout
    if held:
        yield _summed(held, measure)


def leaving_out(
    splits: Array, left_out: Segments, each: Partition, folds: Array, measure: Measure, room: int
) -> Iterator[Sets]:
    """The round's rows less each segment in turn. Together the segments hold the rows of these folds."""
    shared = np.ones(each.count + 1, bool)
    shared[folds] = shared[-1] = False
    listed = (run.start + np.flatnonzero(shared[each.labels[run]]) for run in runs(len(each.labels), _LISTED))
    base = reduce(add, (measure(Segments.of([rows])) for rows in listed))
    return _leaving_out(splits, left_out, base, measure, room)


def _layouts(each: Round, folds: Array, splits: Array, rows: int, most: int) -> Iterator[_Layout]:
    if isinstance(each, Partition):
        counts = 1 - np.eye(len(folds), len(folds) + 2)
        counts[:, -1] = 0
        yield _Layout(splits, _relabelled(each, folds), counts)
    elif isinstance(each, Blocks) and each.trains.shape[1] <= most:
        yield _Layout(splits, each.labels + np.int16(1), np.pad(each.trains[folds] * 1.0, ((0, 0), (1, 0))))
    else:
        for fold, split in zip(folds.tolist(), splits[:, None], strict=True):
            times = np.bincount(each.train(fold), minlength=rows)
            yield _Layout(split, times, np.arange(times.max() + 1.0)[None])


def _relabelled(each: Partition, folds: Array) -> Array:
    """Number these folds from 0. Then come the rows that all of them train on, and last the unused rows."""
    labels = np.full(each.count + 1, len(folds), np.min_scalar_type(len(folds) + 1))
    labels[folds], labels[-1] = np.arange(len(folds)), len(folds) + 1
    return labels.take(each.labels)


def _joined(first: _Layout, second: _Layout, most: int) -> _Layout | None:
    """Blocks fine enough for both, unless that takes more than `most`."""
    width = second.counts.shape[1]
    pairs = np.multiply(first.labels, width, dtype=np.intp)
    pairs += second.labels
    found = np.bincount(pairs) > 0
    if found.sum() > most:
        return None
    left, right = np.divmod(np.flatnonzero(found), width)
    labels = (np.cumsum(found) - 1).astype(np.uint8).take(pairs)
    counts = np.vstack([first.counts[:, left], second.counts[:, right]])
    return _Layout(np.concatenate([first.splits, second.splits]), labels, counts)


def _summed(layout: _Layout, measure: Measure) -> Sets:
    blocks = layout.counts.shape[1]
    sizes = np.bincount(layout.labels, minlength=blocks)
    used = np.flatnonzero(layout.counts.any(axis=0) & (sizes > 0))
    labels = layout.labels.astype(np.min_scalar_type(blocks), copy=False)  # few bits sort in linear time
    every = Segments.sized(np.argsort(labels, kind="stable"), sizes)
    moments = measure(Segments.of([every[block] for block in used.tolist()]))
    return Sets(layout.splits, lambda run: moments.pool(layout.counts[run, used]))


def _leaving_out(
    splits: Array, folds: Segments, base: Moments, measure: Measure, room: int
) -> Iterator[Sets]:
    """Each split trains on `base` and on all folds but its own. Too many folds are taken part by part."""
    if len(folds) <= room:
        yield Sets(splits, partial(_run_of, measure(folds).others(base)))
        return
    parts = runs(len(folds), max(room, -(-len(folds) // room)))
    outside = measure(Segments(folds.rows, folds.bounds[[0, *(part.stop for part in parts)]])).others(base)
    for number, part in enumerate(parts):
        inside = folds.select(np.arange(part.start, part.stop))
        yield from _leaving_out(splits[part], inside, outside[:, [number]], measure, room)


def _run_of(moments: Moments, run: slice) -> Moments:
    return moments[:, run]
