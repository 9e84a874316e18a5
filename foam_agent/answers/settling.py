"""How far a history still is from its final value, be it a steady solve's or an unsteady flow's."""

import math
import statistics
from dataclasses import dataclass, replace

import numpy as np

from foam_agent.openfoam.arrays import Floats

_SAMPLES = 256
_SLOWEST_DECAY, _SLOWEST_HIDDEN = 0.9, 0.99
"""From one window to the next. A history that shows no decay at all is taken to have this much."""
_LEAST_CYCLES = 4
_LOOKS = (1.0, 0.96, 0.92, 0.88, 0.84)
"""The shares of a steady solve's history on which it is judged."""


@dataclass(frozen=True)
class Settling:
    value: float
    error: float
    """What going on could still change."""
    window: tuple[float, float]
    swing: float = 0.0
    """Half the range of an oscillation in the last window. Zero for a history that only creeps."""
    growth: float = 1.0
    """Of that range, from the window before."""
    fluctuation: float | None = None
    hidden: float = 0.0
    """The error at worst, with a slow creep behind a quick one: a reason to go on, not an estimate."""


def settling(times: Floats, values: Floats, *, steady: bool) -> Settling:
    """A steady solve is judged by the median of several looks at its history.

    One that turns round looks settled for a moment, and the noise of a settled one may look like a creep.
    """
    now = _look(times, values, steady=steady)
    if not steady:
        return now
    counts = (math.ceil(share * len(times)) for share in _LOOKS[1:])
    looks = [now, *(_look(times[:count], values[:count], steady=True) for count in counts)]
    errors = [look.error + abs(look.value - now.value) for look in looks]
    worst = [max(look.error, look.hidden) + abs(look.value - now.value) for look in looks]
    return replace(now, error=statistics.median(errors), hidden=statistics.median(worst))


def _look(times: Floats, values: Floats, *, steady: bool) -> Settling:
    """Compares the last three windows. What remains of a creep is the sum of a geometric series."""
    end = float(times[-1])
    length = (end - float(times[0])) / (6 if steady else 4)
    if not length:
        return Settling(float(values[-1]), np.inf, (end, end))
    windows = [
        np.interp(np.linspace(end - n * length, end - (n - 1) * length, _SAMPLES), times, values)
        for n in (1, 2, 3)
    ]
    # A tapered mean hardly feels the part of a cycle that a window cuts off.
    last, before, first = (float(np.average(each, weights=np.hanning(_SAMPLES))) for each in windows)
    step, earlier_step = last - before, before - first
    ripple, earlier_ripple = (_ripple(each) for each in windows[:2])
    growth = float(np.ptp(ripple) / (np.ptp(earlier_ripple) or np.inf))
    creep = _creep(step, earlier_step, _SLOWEST_DECAY)
    rises = len(_rises(np.arange(_SAMPLES, dtype=float), ripple))
    if rises < 2 or np.ptp(ripple) < abs(windows[0][-1] - windows[0][0]) / 4:
        # A slow creep can hide behind a quick one, which has died away by the last window.
        early, middle, late = (float(part.mean()) for part in np.array_split(windows[0][1:], 3))
        hidden = (
            _creep(late - middle, middle - early, _SLOWEST_HIDDEN)
            if (late - middle) * (middle - early) > 0
            else 0
        )
        error = max(
            creep if step * earlier_step > 0 else abs(step),
            float(np.ptp(windows[0][_SAMPLES // 2 :])),
        )
        return Settling(float(values[-1]), error, (end, end), growth=growth, hidden=hidden * steady)
    swing = float(np.ptp(ripple)) / 2
    error = max(abs(step), abs(earlier_step) / 2, min(creep, 3 * abs(step)) if step * earlier_step > 0 else 0)
    # The mean of a steady solver's wandering is no solution of the steady equations.
    return Settling(last, error + steady * swing, (end - length, end), swing, growth, float(ripple.std()))


def period_of(times: Floats, values: Floats, share: float = 0.5) -> Settling | None:
    """Of the history's last `share`. None until that holds a few cycles."""
    even = np.linspace(times[-1] - share * (times[-1] - times[0]), times[-1], 4 * len(times))
    starts = _rises(even, _ripple(np.interp(even, times, values)))
    if len(starts) < _LEAST_CYCLES:
        return None
    periods = np.diff(starts)
    earlier, later = periods[: len(periods) // 2], periods[len(periods) // 2 :]
    error = abs(later.mean() - earlier.mean()) + periods.std() / np.sqrt(len(periods))
    return Settling(float(periods.mean()), float(error), (float(starts[0]), float(starts[-1])))


def _creep(step: float, earlier_step: float, slowest: float) -> float:
    decay = min(abs(step / earlier_step), slowest) if earlier_step else 0.0
    return abs(step) * decay / (1 - decay)


def _ripple(values: Floats) -> Floats:
    """What is left without the trend. The fit is tapered, so that a part of a cycle does not tilt it."""
    places = np.linspace(-1, 1, len(values))
    line = np.polyfit(places, values - values[-1], 1, w=np.sqrt(np.hanning(len(values))))
    return np.asarray(values - values[-1] - np.polyval(line, places))


def _rises(times: Floats, ripple: Floats) -> Floats:
    """When the signal crosses zero on its way from clearly under it to clearly over it."""
    clear = np.flatnonzero(np.abs(ripple) > ripple.std() / 2)
    tops = clear[1:][(ripple[clear[:-1]] < 0) & (ripple[clear[1:]] > 0)]
    crossings = np.flatnonzero((ripple[:-1] <= 0) & (ripple[1:] > 0))
    before = crossings[np.searchsorted(crossings, tops) - 1]
    share = ripple[before] / (ripple[before] - ripple[before + 1])
    return np.asarray(times[before] + share * (times[before + 1] - times[before]))
