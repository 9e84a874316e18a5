"""Charts as SVG images. A page holds each as data, so no label in one can act on the page."""

import base64
import io
import math
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Point = tuple[float, float]

INK, SOFT, ACCENT = "#17212e", "#5b6777", "#0072b2"
_COLOURS = (ACCENT, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#444444", "#8c510a")
_STYLE: dict[Any, Any] = {
    "font.size": 10, "text.color": INK, "text.parse_math": False, "axes.edgecolor": SOFT,
    "axes.labelcolor": SOFT, "xtick.color": SOFT, "ytick.color": SOFT, "axes.spines.top": False,
    "axes.spines.right": False, "axes.formatter.useoffset": False, "grid.color": "#e1e6ec",
    "legend.frameon": False, "legend.fontsize": 9, "svg.fonttype": "none", "svg.hashsalt": "chart",
}  # fmt: skip
_LONGEST_LABEL = 60
_DRAWING = threading.Lock()
"""Matplotlib's settings belong to the process, and the dashboard and studies draw from several threads."""


@dataclass(frozen=True)
class Chart:
    title: str
    source: str
    """A `data:` address."""


@contextmanager
def new_axes(size: tuple[float, float] = (5.2, 3.0)) -> Iterator["Axes"]:
    """Call `chart_of` within the block."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with _DRAWING, rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the letters, from its own fonts.
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        axes = Figure(figsize=size, layout="constrained").add_subplot()
        axes.set_prop_cycle(color=_COLOURS)
        yield axes


def chart_of(title: str, axes: "Axes") -> Chart:
    figure, svg = axes.get_figure(root=True), io.BytesIO()
    assert figure
    figure.savefig(svg, format="svg", dpi=160, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return Chart(title, f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}")


def label(text: str) -> str:
    """One control character would spoil the whole image, and a leading underscore hides a legend's entry."""
    return "".join(filter(str.isprintable, text))[:_LONGEST_LABEL].lstrip("_")


def line_chart(
    title: str,
    x_label: str,
    series: Mapping[str, Sequence[Point]],
    *,
    logarithmic: bool = False,
    x_ticks: Mapping[int, str] | None = None,
) -> Chart | None:
    """None if nothing can be plotted. With `x_ticks` the points are separate things, and each is marked."""
    kept = {name: found for name, points in series.items() if (found := _plottable(points, logarithmic))}
    if not kept:
        return None
    with new_axes() as axes:
        for name, points in kept.items():
            marker = "o" if x_ticks or len(points) == 1 else ""
            axes.plot(*zip(*points, strict=True), marker=marker, linewidth=1.4, label=label(name))
        if logarithmic:
            axes.yaxis.get_major_locator().set_params(integer=True, steps=[1, 2, 5, 10])  # type: ignore[call-arg]
            axes.yaxis.set_major_formatter(
                lambda power, _: f"{10.0 ** min(power, 300):.0e}".replace("e-0", "e-")
            )
        if x_ticks:
            axes.set_xticks(list(x_ticks), list(x_ticks.values()))
        if len(kept) > 1 or x_ticks:
            axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=1 if x_ticks else 4, borderaxespad=0)
        axes.set_xlabel(label(x_label))
        axes.grid()
        return chart_of(title, axes)


def _plottable(points: Sequence[Point], logarithmic: bool) -> list[Point]:
    # A diverged solver prints numbers whose differences overflow.
    finite = [(x, y) for x, y in points if abs(x) < 1e300 and abs(y) < 1e300]
    return [(x, math.log10(y)) for x, y in finite if y > 0] if logarithmic else finite
