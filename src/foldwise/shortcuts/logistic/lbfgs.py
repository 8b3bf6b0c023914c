"""The steps that SciPy's L-BFGS-B takes without bounds, for many problems in lockstep.

Each problem starts from zero and sees only its own loss. All that they share is the call to `loss`.

A long path can magnify rounding until it ends somewhere else, in SciPy as here. So a long one is walked
twice, once with a nudge, and given up where the two part.
"""

from collections.abc import Callable, Generator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np

from foldwise.data import Array
from foldwise.shortcuts.logistic.line_search import Point, acceptable, retries

MEMORY = 10  # steps remembered
_LEAST_GAIN = 64 * np.finfo(float).eps  # scikit-learn's `ftol`
_FLATTEST = 1e-7  # about the gradient at which gains fall below that
_TRUSTED = 40  # steps, before which rounding has not grown enough to matter
_NUDGE = 1e-9  # of the gradient, relative
_APART = 3e-4  # in any unknown; rounding alone has then moved the path far less

# From some problems' positions and a point for each, to their values and their gradients.
Loss: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]


class _State(NamedTuple):
    problems: Array
    x: Array
    value: Array
    gradient: Array


class _Move(NamedTuple):
    step: Array
    change: Array  # in the gradient
    curvature: Array  # their product


def minimise(loss: Loss, width: int, tolerance: Array, most_steps: Array) -> tuple[Array, Array]:
    """Each problem's solution, and whether it was found within `most_steps` on a repeatable path."""
    problems, solutions = np.arange(len(tolerance)), np.zeros((len(tolerance), width))
    now = _State(problems, solutions.copy(), *loss(problems, solutions))
    first = np.abs(now.gradient).max(axis=1)
    solved, flattest = first <= tolerance, first.copy()
    going, steps = ~solved & (most_steps > 0), 0
    moves: list[_Move] = []
    while going.any():
        if not going.all():
            now, moves = _select(now, moves, going)
        if steps == _TRUSTED:
            now, moves = _shadowed(now, moves)
        before, (now, sound), steps = now, _advance(loss, now, moves), steps + 1
        step, change = now.x - before.x, now.gradient - before.gradient
        moves = [*moves[1 - MEMORY :], _Move(step, change, np.vecdot(step, change))]
        steepness = np.abs(now.gradient).max(axis=1)
        stalled = before.value - now.value <= _LEAST_GAIN * np.maximum(before.value, 1)
        done = stalled | (steepness <= tolerance[now.problems])
        if steps > _TRUSTED:
            sound = _agreed(now.x, sound, done)
        # A problem comes before its shadow.
        ended, at = np.unique(now.problems[sound & done], return_index=True)
        solutions[ended], solved[ended] = now.x[sound & done][at], True
        np.minimum.at(flattest, now.problems, steepness)
        going = sound & ~done & _on_pace(steps / most_steps, first, flattest, tolerance)[now.problems]
    return solutions, solved


def _select(now: _State, moves: list[_Move], rows: Array) -> tuple[_State, list[_Move]]:
    return _State(*(part[rows] for part in now)), [_Move(*(part[rows] for part in move)) for move in moves]


def _shadowed(now: _State, moves: list[_Move]) -> tuple[_State, list[_Move]]:
    """Follow the problems with a copy of each, nudged by far more than rounding has moved it."""
    count, width = now.x.shape
    now, moves = _select(now, moves, np.tile(np.arange(count), 2))
    now.gradient[count:] *= 1 + _NUDGE * np.random.default_rng(0).normal(size=width)
    return now, moves


def _agreed(x: Array, sound: Array, done: Array) -> Array:
    """Whether each problem and its shadow are still on one path."""
    count = len(x) // 2
    close = np.abs(x[:count] - x[count:]).max(axis=1) <= _APART
    return np.tile(close & sound[:count] & sound[count:] & (done[:count] == done[count:]), 2)


def _on_pace(spent: Array, first: Array, flattest: Array, tolerance: Array) -> Array:
    """Progress slows as it goes, so a problem that is behind an even pace past halfway will not arrive."""
    expected = first * (np.maximum(tolerance, _FLATTEST) / first) ** spent
    return (spent < 0.5) | ((spent < 1) & (flattest <= expected))


def _direction(gradient: Array, moves: list[_Move]) -> Array:
    """Downhill, by the inverse Hessian that the remembered moves imply (the two-loop recursion)."""
    direction, shares = -gradient, []
    for step, change, curvature in reversed(moves):
        shares.append(np.vecdot(step, direction) / curvature)
        direction -= shares[-1][:, None] * change
    if moves:
        direction *= (moves[-1].curvature / np.vecdot(moves[-1].change, moves[-1].change))[:, None]
    for step, change, curvature in moves:
        direction += (shares.pop() - np.vecdot(change, direction) / curvature)[:, None] * step
    return direction


def _advance(loss: Loss, now: _State, moves: list[_Move]) -> tuple[_State, Array]:
    """One line search for each problem, and whether it came to a proper end."""
    direction = _direction(now.gradient, moves)
    start = Point(np.zeros(len(now.x)), now.value, np.vecdot(now.gradient, direction))
    lengths = np.ones(len(now.x)) if moves else 1 / np.linalg.norm(direction, axis=1)
    x = now.x + lengths[:, None] * direction
    value, gradient = loss(now.problems, x)
    searches: dict[int, Generator[float, Point, None]] = {}
    open_ = np.arange(len(x))
    while True:
        trial = Point(lengths, value, np.vecdot(gradient, direction))
        sound, again = acceptable(start, trial), []
        for at in open_[~sound[open_]].tolist():
            with suppress(StopIteration):
                if at in searches:
                    lengths[at] = searches[at].send(_one(trial, at))
                else:
                    searches[at] = retries(_one(start, at), _one(trial, at))
                    lengths[at] = next(searches[at])
                again.append(at)
        if not again:
            return _State(now.problems, x, value, gradient), sound & (start.slope < 0)
        open_ = np.array(again)
        x[open_] = now.x[open_] + lengths[open_, None] * direction[open_]
        value[open_], gradient[open_] = loss(now.problems[open_], x[open_])


def _one(points: Point, at: int) -> Point:
    return Point(*(float(part[at]) for part in points))
