"""From a history to one value, with its window and what drift remains."""

import numpy as np

from foam_agent.answers.gauge import Signal
from foam_agent.answers.quantity import Quantity
from foam_agent.answers.settling import settling
from foam_agent.openfoam.arrays import Floats

_LAST_SHARE = 0.1
_LEAST_SAMPLES = 12
_RIPPLE = 1e-3
"""A swing smaller than this share of the value is no oscillation."""


def summarise(signal: Signal, *, steady: bool) -> Quantity:
    """The mean of whole cycles if it oscillates. Else a steady run's last tenth, or a transient's end."""
    times, values = signal.times, signal.values
    cycles = _whole_cycles(signal)
    first, last = cycles or (times[-1] - _LAST_SHARE * (times[-1] - times[0]), times[-1])
    first = float(np.floor(first)) if steady and not cycles and first >= times[0] + 1 else first
    averaged = bool(cycles) or (steady and np.count_nonzero(times >= first) > 2)
    value = _mean(times, values, first, last) if averaged else float(values[-1])
    spread = _mean(times, (values - value) ** 2, first, last) ** 0.5 if averaged else None
    if cycles:
        change = _change_over_cycles(signal, first, last)
    else:
        change = float(values[-1] - np.interp(first, times, values))
    size = max(abs(value), signal.size, spread or 0.0)
    return Quantity(
        label=signal.label,
        value=value,
        unit=signal.unit,
        window=(first if averaged else last, last),
        window_unit="iterations" if steady else "s",
        drift=None if len(times) < 2 else change / size if size else 0.0,
        change=None if len(times) < 2 else change,
        fluctuation=spread,
        reference=signal.reference,
        note=signal.note,
    )


def unsettled_part(signal: Signal, quantity: Quantity, *, settles: bool) -> float | None:
    """What going on could still change. Nothing, of a value that is wanted at the end time."""
    is_instant = quantity.window is not None and quantity.window[0] == quantity.window[1]
    if is_instant and not settles:
        return 0.0
    if len(signal.times) < _LEAST_SAMPLES:
        return None
    found = settling(signal.times, signal.values, steady=quantity.window_unit == "iterations")
    return found.error + abs(found.value - (quantity.value or 0.0))


def _mean(times: Floats, values: Floats, first: float, last: float) -> float:
    """Weighted by time, since steps may differ in length."""
    at = np.concatenate([[first], times[(times > first) & (times < last)], [last]])
    heights = np.interp(at, times, values)
    return float(np.diff(at) @ (heights[1:] + heights[:-1]) / 2 / (last - first))


def _rises(times: Floats, offsets: Floats, band: float) -> Floats:
    """When the signal passes from clearly under its mean to clearly over it."""
    clear = np.flatnonzero(np.abs(offsets) > band)
    after = clear[1:][(offsets[clear[:-1]] < 0) & (offsets[clear[1:]] > 0)]
    share = (band - offsets[after - 1]) / (offsets[after] - offsets[after - 1])
    return np.asarray(times[after - 1] + share * (times[after] - times[after - 1]))


def _cycle_starts(signal: Signal) -> Floats:
    late = signal.times >= (signal.times[0] + signal.times[-1]) / 2
    values = signal.values[late]
    band = max(float(values.std()) / 2, _RIPPLE * max(abs(float(values.mean())), signal.size))
    return _rises(signal.times[late], values - values.mean(), band)


def _whole_cycles(signal: Signal) -> tuple[float, float] | None:
    """Two or more in the run's second half, which go on until its end."""
    starts = _cycle_starts(signal)
    if len(starts) < 3 or signal.times[-1] - starts[-1] > 1.5 * np.diff(starts).max():
        return None
    return float(starts[0]), float(starts[-1])


def _change_over_cycles(signal: Signal, first: float, last: float) -> float:
    starts = _cycle_starts(signal)
    middle = float(starts[len(starts) // 2])
    earlier, later = (_mean(signal.times, signal.values, *span) for span in ((first, middle), (middle, last)))
    return 2 * (later - earlier)
