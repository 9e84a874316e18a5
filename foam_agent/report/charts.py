"""Line charts laid out for an SVG template. Importing a plotting library would cost more than the report."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

Point = tuple[float, float]

WIDTH, HEIGHT = 520, 260
LEFT, RIGHT, TOP, BOTTOM = 62, 500, 10, 218
_MOST_TICKS = 6


@dataclass(frozen=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: list[Tick]

    def between(self, start: float, end: float) -> Callable[[float], float]:
        return lambda value: round(start + (value - self.low) / (self.high - self.low) * (end - start), 1)


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    lines: dict[str, list[Point]]
    """In the picture's own coordinates."""
    marked: bool = False

    size = WIDTH, HEIGHT
    frame = LEFT, RIGHT, TOP, BOTTOM


def line_chart(
    title: str,
    x_label: str,
    series: Mapping[str, Sequence[Point]],
    *,
    logarithmic: bool = False,
    x_scale: Scale | None = None,
    y_scale: Scale | None = None,
    marked: bool = False,
) -> Chart | None:
    """None if nothing can be plotted. A logarithmic axis leaves out what is not positive."""
    kept = {name: found for name, points in series.items() if (found := _plottable(points, logarithmic))}
    if not kept:
        return None
    xs, ys = zip(*(point for points in kept.values() for point in points), strict=True)
    x_scale = x_scale or linear_scale(min(xs), max(xs), widened=False)
    y_scale = y_scale or (_decades if logarithmic else linear_scale)(min(ys), max(ys))
    across, up = x_scale.between(LEFT, RIGHT), y_scale.between(BOTTOM, TOP)
    return Chart(
        title,
        x_label,
        [Tick(across(tick.at), tick.label) for tick in x_scale.ticks],
        [Tick(up(tick.at), tick.label) for tick in y_scale.ticks],
        {name: [(across(x), up(y)) for x, y in points] for name, points in kept.items()},
        marked or any(len(points) == 1 for points in kept.values()),
    )


def linear_scale(low: float, high: float, *, widened: bool = True) -> Scale:
    """With ticks at round numbers. `widened` makes the ends round too."""
    if high - low <= 1e-6 * max(abs(low), abs(high), 1e-200):
        low, high = (low - 0.1 * abs(low), high + 0.1 * abs(high)) if abs(low) > 1e-200 else (-1, 1)
    least = (high - low) / _MOST_TICKS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
    if widened:
        low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    counts = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
    return Scale(low, high, [Tick(count * step, f"{count * step:.8g}") for count in counts])


def _decades(low: float, high: float) -> Scale:
    top = math.ceil(high)
    bottom = min(math.floor(low), top - 1)
    powers = range(top, bottom - 1, -math.ceil((top - bottom) / _MOST_TICKS))
    return Scale(bottom, top, [Tick(power, f"1e{power}" if power else "1") for power in powers])


def _plottable(points: Sequence[Point], logarithmic: bool) -> list[Point]:
    # A diverged solver prints numbers whose differences overflow.
    finite = [(x, y) for x, y in points if abs(x) < 1e300 and abs(y) < 1e300]
    return [(x, math.log10(y)) for x, y in finite if y > 0] if logarithmic else finite
