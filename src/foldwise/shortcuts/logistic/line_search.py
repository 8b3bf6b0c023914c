"""The line search of Moré and Thuente (1994), with the constants of L-BFGS-B, for a convex loss."""

from collections.abc import Generator
from math import sqrt
from typing import Any, NamedTuple

_DECREASE, _CURVATURE = 1e-3, 0.9
_NARROWEST = 0.1  # of a bracket, relative to its far end
_LONGEST = 1e10
_MOST_TRIALS = 20


class Point(NamedTuple):
    """The loss and its slope at some step along a line; of one line, or of many as arrays."""

    step: Any
    value: Any
    slope: Any

    def tilted(self, slope: float) -> "Point":
        return Point(self.step, self.value - self.step * slope, self.slope - slope)


def acceptable(start: Point, trial: Point) -> Any:
    """The strong Wolfe conditions."""
    return _lower(start, trial) & (abs(trial.slope) <= -_CURVATURE * start.slope)


def retries(start: Point, trial: Point) -> Generator[float, Point, None]:
    """Yield a step to try after each unacceptable trial. Ends where rounding, not the loss, would lead."""
    best, bound = start, None  # with a bound, a minimum lies between the two
    widths = 2 * _LONGEST, _LONGEST
    reach, early = (0.0, 5 * trial.step), True
    for _ in range(_MOST_TRIALS):
        early = early and not (_lower(start, trial) and trial.slope >= 0)
        # A step that gains too little is judged by its gain over the least that would do.
        tilt = (
            _DECREASE * start.slope if early and trial.value <= best.value and not _lower(start, trial) else 0
        )
        old, new = best.tilted(tilt), trial.tilted(tilt)
        try:
            if new.value > old.value:
                step, bound = _back_from_rise(old, new), trial
            elif new.slope * old.slope < 0:
                step, best, bound = _between(old, new), trial, best
            else:
                step, best = _onward(old, new, bound, reach), trial
        except (ArithmeticError, ValueError):
            return
        if bound is None:
            reach = step + 1.1 * (step - best.step), step + 4 * (step - best.step)
        else:
            low, high = sorted((best.step, bound.step))
            step = (low + high) / 2 if high - low >= 0.66 * widths[0] else step
            widths = widths[1], high - low
            if not low < step < high or high - low <= _NARROWEST * high:
                return
        if not 0 < step < _LONGEST:
            return
        trial = yield step


def _lower(start: Point, trial: Point) -> Any:
    return trial.value <= start.value + trial.step * _DECREASE * start.slope


def _back_from_rise(best: Point, trial: Point) -> float:
    span = trial.step - best.step
    parabola = best.step + span * best.slope / (2 * (best.slope - (trial.value - best.value) / span))
    cubic = _cubic(best, trial)
    return cubic if abs(cubic - best.step) < abs(parabola - best.step) else float(cubic + parabola) / 2


def _between(best: Point, trial: Point) -> float:
    return max(_secant(best, trial), _cubic(best, trial), key=lambda step: abs(step - trial.step))


def _onward(best: Point, trial: Point, bound: Point | None, reach: tuple[float, float]) -> float:
    """Still downhill, and less steeply, as it must be on a convex loss."""
    if not abs(trial.slope) < abs(best.slope):
        raise ValueError
    limit = reach[1] if bound is None else bound.step
    try:
        cubic = _cubic(best, trial)
    except (ArithmeticError, ValueError):
        cubic = limit
    if (cubic - trial.step) * (trial.step - best.step) <= 0:
        cubic = limit
    near, far = sorted((_secant(best, trial), cubic), key=lambda step: abs(step - trial.step))
    if bound is None:
        return min(max(far, reach[0]), reach[1])
    return min(near, float(trial.step + 0.66 * (limit - trial.step)), key=lambda step: abs(step - trial.step))


def _secant(a: Point, b: Point) -> float:
    return float(b.step + (a.step - b.step) * b.slope / (b.slope - a.slope))


def _cubic(a: Point, b: Point) -> float:
    """The local minimum of the cubic that has the value and the slope of both points."""
    span = b.step - a.step
    bend = a.slope + b.slope - 3 * (b.value - a.value) / span
    root = sqrt(bend**2 - a.slope * b.slope) * (1 if span > 0 else -1)
    return float(b.step - span * (b.slope + root - bend) / (b.slope - a.slope + 2 * root))
